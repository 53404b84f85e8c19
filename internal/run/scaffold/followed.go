package scaffold

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive/argocd"
	"github.com/manifest-audit/audit/internal/derive/flux"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
)

// draftForFlux is draftForDeployers for a repository in which Flux has an entry, and returns nil for any other.
func (s *survey) draftForFlux(ctx context.Context, dir string) (*Draft, error) {
	listing, err := walker.List(ctx, []string{dir}, walker.Options{Tree: s.tree})
	if err != nil || len(listing.Written(ctx, flux.SyncFile, []string{"fluxcd."})) == 0 {
		return nil, err
	}
	follower := &flux.Follower{Listing: listing, Tree: s.tree, Checkouts: &gitrev.Checkouts{}}
	repository, err := follower.Divide(ctx)
	if err != nil || len(repository.Entries) == 0 {
		return nil, err
	}
	return s.draftForDeployers(ctx, follower, repository)
}

// draftForArgoCD is draftForDeployers for what is not excluded.
func (s *survey) draftForArgoCD(ctx context.Context, dir string) (*Draft, error) {
	listing, err := walker.List(ctx, []string{dir}, s.walkOptions())
	if err != nil {
		return nil, err
	}
	found, err := listing.Read(ctx)
	if err != nil {
		return nil, err
	}
	return s.draftForDeployers(ctx, &flux.Follower{Listing: listing, Tree: s.tree, Checkouts: &gitrev.Checkouts{}}, &flux.Repository{Rest: found})
}

// draftForDeployers proposes a target for each entry of Flux and each installation of Argo CD. It returns nil if there is none.
func (s *survey) draftForDeployers(ctx context.Context, follower *flux.Follower, repository *flux.Repository) (*Draft, error) {
	installed, err := (&argocd.Follower{Flux: follower}).Divide(ctx, repository.Rest)
	if err != nil || len(repository.Entries)+len(installed.Installations) == 0 {
		return nil, err
	}
	draft := &Draft{IsFollowed: true, Targets: slices.Concat(s.targetsForFlux(repository.Entries), s.targetsForArgoCD(installed))}
	draft.HasArgoCD = len(installed.Installations) > 0
	var names []string
	for _, t := range draft.Targets {
		names = append(names, t.Name)
	}
	for i, name := range shortNames(names) {
		draft.Targets[i].Name = name
	}
	for _, name := range slices.Sorted(maps.Keys(s.excluded)) {
		if slices.ContainsFunc(draft.Targets, func(t Target) bool { return t.walks(name) }) {
			draft.Exclude = append(draft.Exclude, Exclusion{name, s.excluded[name]})
		}
	}
	for _, o := range slices.Concat(repository.Context, installed.Context) {
		if only := &draft.Targets[0]; !slices.Contains(only.Paths, o.Origin.Start().File) {
			only.Paths = append(only.Paths, o.Origin.Start().File)
		}
	}
	s.placeUndeployed(draft, repository.Rest)
	s.suggestPolicies()
	draft.Remarks = s.remarks
	return draft, nil
}

// targetsForFlux proposes one for each entry. Their names are still paths.
func (s *survey) targetsForFlux(entries []*flux.Entry) []Target {
	var dirs []string
	for _, e := range entries {
		dirs = append(dirs, s.relative(e.Dir))
	}
	targets := make([]Target, len(entries))
	for i, dir := range dirs {
		t := Target{Name: dir, Paths: []string{dir}}
		if file := entries[i].DeclaredIn; file != "" && !under(dir, s.relative(file)) {
			t.Paths = append(t.Paths, s.relative(file))
		}
		// A cluster within this one's directory has a target of its own.
		t.Exclude = slices.DeleteFunc(slices.Clone(dirs), func(other string) bool { return other == dir || !under(dir, other) })
		targets[i] = t
	}
	return targets
}

// walks reports whether a file or directory lies within the target's paths.
func (t Target) walks(name string) bool {
	return slices.ContainsFunc(t.Paths, func(path string) bool { return under(path, name) })
}

// placeUndeployed gives each target the snapshot of its name, and remarks on what no target's walk comes to.
func (s *survey) placeUndeployed(draft *Draft, rest *walker.Found) {
	var unwalked []string
	for _, part := range rest.Parts() {
		u := s.unitOf(part)
		stem := strings.TrimSuffix(path.Base(u.path), path.Ext(u.path))
		owner := slices.IndexFunc(draft.Targets, func(t Target) bool { return len(draft.Targets) == 1 || sameName(t.Name, stem) })
		isWalked := func(t Target) bool { return t.walks(u.path) }
		switch {
		case !u.hasObjects() || slices.ContainsFunc(draft.Targets, isWalked):
		case u.isSnapshot() && owner >= 0:
			draft.Targets[owner].Snapshots = append(draft.Targets[owner].Snapshots, u.path)
		default:
			unwalked = append(unwalked, u.path)
		}
	}
	if len(unwalked) > 0 {
		slices.Sort(unwalked)
		s.remarks = append(s.remarks, "in no target, since no cluster deploys them ('audit .' still audits them): "+Few(unwalked))
	}
}

// shortNames names each directory by its last elements: as many for each as it takes to tell all of them apart.
func shortNames(dirs []string) []string {
	for length := 1; ; length++ {
		names := make([]string, len(dirs))
		isWhole := true
		for i, dir := range dirs {
			elements := strings.Split(dir, "/")
			isWhole = isWhole && len(elements) <= length
			names[i] = strings.Join(elements[max(len(elements)-length, 0):], "/")
			if dir == "." {
				names[i] = defaultName
			}
		}
		if isWhole || len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names) {
			return numbered(names)
		}
	}
}

// numbered adds a number to each name that repeats an earlier one.
func numbered(names []string) []string {
	for i, name := range names {
		for count := 2; slices.Contains(names[:i], names[i]); count++ {
			names[i] = fmt.Sprintf("%s-%d", name, count)
		}
	}
	return names
}
