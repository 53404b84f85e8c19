package flux

import (
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/derive/flux/artifact"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// sourcesFor returns the sources of a target that starts at a real path. This repository starts at the run's root, unless
// all the asked paths are missing there: an OCI artifact is often pushed from a subdirectory. Then it starts at the outermost
// directory above that has one of them.
func (f *Follower) sourcesFor(start string, asked ...string) *artifact.Sources {
	tree := f.Tree.From(start)
	roots := []string{f.rootOf(start)}
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		roots = slices.Insert(roots, 1, dir)
	}
	hasAny := func(root string) bool {
		return tree.IsDir(root) && slices.ContainsFunc(asked, func(name string) bool { return tree.IsDir(artifact.Within(root, name)) })
	}
	root := roots[max(slices.IndexFunc(roots, hasAny), 0)]
	return &artifact.Sources{Tree: tree, Root: root, Remotes: f.Remotes, Checkouts: f.Checkouts, Cache: f.Artifacts}
}

// rootOf returns the root of the repository that a real path is in. Outside any, it is the directory that the user named.
func (f *Follower) rootOf(start string) string {
	if dirs.Contains(f.Tree.Root(), start) {
		return f.Tree.Root()
	}
	if top, found := source.WorkTree(start); found {
		return top
	}
	for _, named := range f.Listing.Named() {
		if dirs.Contains(named, start) && f.Tree.From(named).IsDir(named) {
			return named
		}
	}
	return f.Tree.Root()
}
