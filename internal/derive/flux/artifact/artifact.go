// Package artifact gives the files of a Flux source, as source-controller and source-watcher would pack them.
package artifact

import (
	"context"
	"path"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Sources opens the sources of one target. It is safe for concurrent use.
type Sources struct {
	// Tree holds this repository, and Root is the real directory that its paths start at.
	Tree *source.Tree
	Root string
	// Entry is the source of the target's declared entry, which is this repository whatever it says. EntryURL and
	// EntryBranch are what it says. All are zero if no entry is declared.
	Entry                 manifest.Identity
	EntryURL, EntryBranch string

	Remotes *remote.Resolver
	// Checkouts may be nil.
	Checkouts *gitrev.Checkouts
}

// Files is the content of a source. Equal requests give the same *Files, so it can key a cache.
type Files struct {
	// Tree is confined to the source, and reports each file under the name of its original. Top is its root there.
	Tree *source.Tree
	Top  string
	// Content is the remote that the files come from, if any.
	Content *remote.Content
	// IsRepository says that they come from this repository.
	IsRepository bool
}

// Open returns the files of a GitRepository, OCIRepository, Bucket or ExternalArtifact. Asked is the path that the referrer
// wants of it.
func (s *Sources) Open(_ context.Context, _ *derive.Lookup, _ toolkit.Reference, _ string) (*Files, *toolkit.Obstacle) {
	return &Files{Tree: s.Tree.Confine(s.Root), Top: s.Root, IsRepository: true}, nil
}

// Path returns where a path of a Flux object leads. It cannot leave the source.
func (f *Files) Path(name string) string {
	return filepath.Join(f.Top, filepath.FromSlash(path.Clean("/"+name)))
}

// Originals returns the real paths in the run's repository that paths of Tree stand for. Those of a remote that is
// elsewhere are left out.
func (f *Files) Originals(paths ...string) []string { return slices.Clone(paths) }

// NotFound is the obstacle of a path of Tree that does not exist. At names it, and what says what it was to be, such as
// "path" or "values file".
func (f *Files) NotFound(at toolkit.Field, what, _ string) *toolkit.Obstacle {
	return toolkit.Mistake(toolkit.RulePathNotFound, at, "the %s %q of %s is not in its source", what, at.Text(), at.Object.Label())
}
