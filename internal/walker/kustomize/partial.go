package kustomize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"runtime"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/parallel/worker"
)

// partial reports a build that fails without the entries that were left out, as it does if a patch is for one of their
// objects. That is no error. What reaches the root through plain lists is kept, and all else is lost with the build.
func (t *tree) partial(ctx context.Context, built response) (manifest.Input, error) {
	in := t.omitted(true)
	in.Objects = t.untransformed()
	in.MayBeEmpty = true
	gap := manifest.Gap{Reason: manifest.GapUnrendered, Location: in.Problems[0].Location, Reported: true, Digest: in.Problems[0].Digest}
	if i := slices.IndexFunc(in.Problems, func(p manifest.Problem) bool { return p.Rule == manifest.RuleNotFetched }); i >= 0 {
		gap.Reason = manifest.GapNotFetched
		gap.Location = in.Problems[i].Location
	} else {
		// No later run has the plugin either, so a mistake that has nothing to do with it shows only here.
		cause := t.explain(built)
		in.Problems[0].Related = []manifest.Related{{
			Message:  "without it the build fails: " + cause.text,
			Location: t.placeOfFault(cmp.Or(cause.at, t.root.file.line(1))),
		}}
	}
	gap.Message = fmt.Sprintf("kustomization %q cannot be built without the entry at %s:%d", path.Dir(t.root.file.name), gap.Location.File, gap.Location.Line)
	kept, err := t.addBranches(ctx, &in)
	for _, namespace := range t.lostNamespaces(kept) {
		if !slices.ContainsFunc(in.Gaps, func(g manifest.Gap) bool { return g.Namespace == namespace && g.Reported }) {
			gap.Namespace = namespace
			in.Gaps = append(in.Gaps, gap)
		}
	}
	return in, err
}

// addBranches builds alone each kustomization that a plain one lists, since nothing above it changes what it gives.
// It returns those that did build.
func (t *tree) addBranches(ctx context.Context, in *manifest.Input) ([]*Kustomization, error) {
	var branches []*tree
	for _, k := range t.plainKustomizations() {
		for _, r := range k.resources {
			if r.dir == nil || r.dir.onlyLists() {
				continue
			}
			if branch := r.dir.tree(); len(branch.charts()) == 0 {
				branch.owners, branch.secrets = t.owners, t.secrets
				branches = append(branches, branch)
			}
		}
	}
	results, errs := make([]response, len(branches)), make([]error, len(branches))
	parallel.For(runtime.GOMAXPROCS(0), len(branches), func(i int) { results[i], errs[i] = branches[i].build(ctx) })
	var kept []*Kustomization
	for i, branch := range branches {
		switch _, wasKilled := errors.AsType[worker.Killed](errs[i]); {
		case wasKilled || results[i].Failure != "" || t.leavesVar(results[i].Objects):
		case errs[i] != nil:
			return nil, errs[i]
		default:
			in.Append(branch.read(results[i].Objects))
			kept = append(kept, branch.root)
		}
	}
	return kept, nil
}

// leavesVar reports whether objects still name one of the tree's vars. Only the whole build fills in another branch's.
func (t *tree) leavesVar(built []manifest.Value) bool {
	for _, k := range t.kustomizations {
		for _, v := range k.spec.Vars { //nolint:staticcheck // Deprecated, and still in use.
			if slices.ContainsFunc(built, func(o manifest.Value) bool { return o.MayContain("$(" + v.Name + ")") }) {
				return true
			}
		}
	}
	return false
}

// lostNamespaces returns where the objects would have gone that are neither in plain lists nor of the branches kept.
func (t *tree) lostNamespaces(kept []*Kustomization) []string {
	lost := map[string]bool{}
	plain := t.plainKustomizations()
	isPlain := func(p placement) bool { return slices.Contains(plain, p.Kustomization) && !p.isSet }
	for _, p := range t.placementsBut(func(p placement, k *Kustomization) bool { return isPlain(p) && slices.Contains(kept, k) }) {
		givesFiles := slices.ContainsFunc(p.resources, func(r reference) bool { return r.file != nil })
		if len(p.generators) > 0 || givesFiles && !isPlain(p) {
			lost[p.outermost] = true
		}
		for _, c := range p.charts {
			lost[c.namespace(p.nearest)] = true
		}
	}
	return slices.Sorted(maps.Keys(lost))
}

// untransformed returns the objects that reach the root through kustomizations which only list resources. They are
// what a build would give, so they are worth auditing when the build fails for the sake of something else.
func (t *tree) untransformed() []*manifest.Object {
	var found []*manifest.Object
	for _, f := range t.resourceFiles(t.plainKustomizations()) {
		for _, n := range objects(f.documents()) {
			if r := (resource{metadata: n.Get("metadata")}); notAnObject(n) == nil && n.Get("apiVersion").Str() != "" && !r.isLocal() {
				o := manifest.NewObject(n.Value, t.origin(&resource{source: n, file: f}, n.Value))
				o.Remote = f.content.IsRemote()
				found = append(found, o)
			}
		}
	}
	return found
}

// plainKustomizations returns the root and those that it lists in turn, as far as they do nothing but list resources.
func (t *tree) plainKustomizations() []*Kustomization {
	var plain []*Kustomization
	var add func(k *Kustomization)
	add = func(k *Kustomization) {
		if k != nil && !slices.Contains(plain, k) && k.onlyLists() {
			plain = append(plain, k)
			for _, r := range k.resources {
				add(r.dir)
			}
		}
	}
	add(t.root)
	return plain
}

func (k *Kustomization) onlyLists() bool {
	rest := k.spec
	rest.Resources, rest.Bases, rest.MetaData, rest.ConfigMapGenerator, rest.SecretGenerator = nil, nil, nil, nil, nil //nolint:staticcheck // Deprecated, and still in use.
	rest.SortOptions = nil
	return !k.unparsed && rest.CheckEmpty() != nil
}
