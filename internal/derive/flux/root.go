package flux

import (
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/derive/flux/artifact"
)

// sourcesFor returns the sources of a target that starts at a real path. This repository starts at the run's root, unless
// all the asked paths are missing there: an OCI artifact is often pushed from a subdirectory. Then it starts at the outermost
// directory above that has one of them.
func (f *Follower) sourcesFor(start string, asked ...string) *artifact.Sources {
	tree := f.Tree.From(start)
	roots := []string{f.Listing.RootOf(start)}
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		roots = slices.Insert(roots, 1, dir)
	}
	hasAny := func(root string) bool {
		return tree.IsDir(root) && slices.ContainsFunc(asked, func(name string) bool { return tree.IsDir(artifact.Within(root, name)) })
	}
	root := roots[max(slices.IndexFunc(roots, hasAny), 0)]
	return &artifact.Sources{Tree: tree, Root: root, Remotes: f.Remotes, Checkouts: f.Checkouts, Cache: f.Artifacts}
}
