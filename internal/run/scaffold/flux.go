package scaffold

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive/flux"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
)

// draftForFlux proposes a target for each entry of Flux. It returns nil if there is none.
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
	draft := &Draft{IsFollowed: true}
	var dirs []string
	for _, e := range repository.Entries {
		dirs = append(dirs, s.relative(e.Dir))
	}
	for i, name := range shortNames(dirs) {
		t := Target{Name: name, Paths: []string{dirs[i]}}
		if file := repository.Entries[i].DeclaredIn; file != "" && !under(dirs[i], s.relative(file)) {
			t.Paths = append(t.Paths, s.relative(file))
		}
		// A cluster within this one's directory has a target of its own.
		t.Exclude = slices.DeleteFunc(slices.Clone(dirs), func(other string) bool { return other == dirs[i] || !under(dirs[i], other) })
		draft.Targets = append(draft.Targets, t)
	}
	for _, o := range repository.Context {
		if only := &draft.Targets[0]; !slices.Contains(only.Paths, o.Origin.Start().File) {
			only.Paths = append(only.Paths, o.Origin.Start().File)
		}
	}
	s.placeUndeployed(draft, repository.Rest)
	s.suggestPolicies()
	draft.Remarks = s.remarks
	return draft, nil
}

// placeUndeployed gives each target the snapshot of its name, and remarks on what no target's walk comes to.
func (s *survey) placeUndeployed(draft *Draft, rest *walker.Found) {
	var unwalked []string
	for _, part := range rest.Parts() {
		u := s.unitOf(part)
		stem := strings.TrimSuffix(path.Base(u.path), path.Ext(u.path))
		owner := slices.IndexFunc(draft.Targets, func(t Target) bool { return len(draft.Targets) == 1 || sameName(t.Name, stem) })
		isWalked := func(t Target) bool { return under(t.Paths[0], u.path) || slices.Contains(t.Paths, u.path) }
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
			return names
		}
	}
}
