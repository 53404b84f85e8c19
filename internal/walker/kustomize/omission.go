package kustomize

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// An omission is an entry that a build goes on without: a remote that is not at hand, or a plugin.
type omission struct {
	// problem is reported unless quiet is set and the build works. The gap is.
	problem manifest.Problem
	gap     manifest.Gap
	quiet   bool
	// chart, if set, is what goes unrendered. The gap is then in its namespace, and not in the outermost that applies.
	chart *chart
}

func (k *Kustomization) omitMissing(entry node, missing *remote.Missing) {
	at := entry.locate()
	k.omissions = append(k.omissions, omission{problem: missing.Problem(at), gap: missing.Gap("", at)})
}

// omitPlugin notes a plugin that is not run. One that only makes Secrets matters to nothing but a quota on those.
func (k *Kustomization) omitPlugin(entry node, kind string, makesSecrets bool) {
	at := entry.locateUnquoted()
	dir := path.Dir(k.file.name)
	o := omission{
		problem: manifest.Problem{
			Rule: document.RuleUnrendered, Location: at, Subject: "plugin " + kind,
			Message: fmt.Sprintf("kustomization %q was built without the plugin %q, since an audit runs no program", dir, kind),
			Help:    "To see what it does, pipe your own build: kustomize build --enable-alpha-plugins --enable-exec DIR | audit --source-dir DIR -",
		},
		gap: manifest.Gap{Reason: manifest.GapUnrendered, Message: fmt.Sprintf("the plugin %q was not run", kind), Location: at, Reported: true},
	}
	if makesSecrets {
		o.quiet = true
		o.gap = manifest.Gap{Reason: manifest.GapSecrets, Message: fmt.Sprintf("the Secrets of the generator %q are not counted", kind), Location: at}
	}
	k.omissions = append(k.omissions, o)
}

func (t *tree) hasOmissions() bool {
	return slices.ContainsFunc(t.kustomizations, func(k *Kustomization) bool { return len(t.omissionsOf(k)) > 0 })
}

// anyNamespace is the namespace of a gap that could be in any.
const anyNamespace = ""

// A placement is a kustomization as one chain of others includes it.
type placement struct {
	*Kustomization
	// outermost is the namespace that its objects end up in, if isSet says that anything sets one.
	outermost string
	isSet     bool
	// nearest is its own namespace field, or else that of the nearest above it.
	nearest string
}

// below returns the placement of k when p includes it.
func (p placement) below(k *Kustomization) placement {
	next := placement{Kustomization: k, outermost: p.outermost, isSet: p.isSet, nearest: cmp.Or(k.spec.Namespace, p.nearest)}
	if !next.isSet {
		next.outermost, next.isSet = k.namespace()
	}
	return next
}

// namespace returns the one that k's own steps put its objects in. A Component's applies only to some of them.
func (k *Kustomization) namespace() (name string, isSet bool) {
	for _, s := range slices.Backward(k.steps) {
		if s, sets := s.(*namespaceStep); sets && !s.unsetOnly {
			return s.value.Text(), true
		}
	}
	return anyNamespace, slices.ContainsFunc(k.components, func(r reference) bool {
		if r.dir == nil {
			return false
		}
		_, isSet := r.dir.namespace()
		return isSet
	})
}

// placements returns each way in which a kustomization is part of the build, once.
func (t *tree) placements() []placement {
	return t.placementsBut(func(placement, *Kustomization) bool { return false })
}

// placementsBut does not go on to the kustomizations that skip is true of, given the placement that lists them.
func (t *tree) placementsBut(skip func(placement, *Kustomization) bool) []placement {
	all := []placement{placement{}.below(t.root)}
	seen := map[placement]bool{all[0]: true}
	for i := 0; i < len(all); i++ {
		for _, r := range all[i].references() {
			if r.dir == nil || skip(all[i], r.dir) {
				continue
			}
			if next := all[i].below(r.dir); !seen[next] {
				seen[next] = true
				all = append(all, next)
			}
		}
	}
	return all
}

// omitted returns the problems and gaps of the omissions. If the build failed, it may be for want of any of them.
func (t *tree) omitted(failed bool) manifest.Input {
	var in manifest.Input
	if !t.hasOmissions() {
		return in
	}
	var digest string
	if failed {
		digest = t.digest()
	} else {
		digest = t.digestOfSteps()
	}
	for _, k := range t.kustomizations {
		for _, o := range t.omissionsOf(k) {
			if failed || !o.quiet {
				o.problem.Location = t.inRepository(o.problem.Location)
				o.problem.Digest = digest
				in.Problems = append(in.Problems, o.problem)
			}
		}
	}
	for _, p := range t.placements() {
		for _, o := range t.omissionsOf(p.Kustomization) {
			o.gap.Namespace = p.outermost
			if o.chart != nil {
				o.gap.Namespace = o.chart.namespace(p.nearest)
			}
			o.gap.Location = t.inRepository(o.gap.Location)
			o.gap.Digest = digest
			in.Gaps = append(in.Gaps, o.gap)
		}
	}
	return in
}
