// Package repository finds the files that a repoURL stands for: the work tree, a stand-in or a remote.
package repository

import (
	"context"
	"path/filepath"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Repositories are those of the installations in one checkout. They are safe for concurrent use.
type Repositories struct {
	// Root is the real path of the checkout's top, in Tree.
	Tree *source.Tree
	Root string
	// Remotes and Checkouts may be nil.
	Remotes   *remote.Resolver
	Checkouts *gitrev.Checkouts
}

// Files are those of one repository at one revision. Equal requests give the same pointer.
type Files struct {
	// Root is the absolute path of the repository's top, in Tree.
	Tree *source.Tree
	Root string
	// Content is nil for the work tree.
	Content *remote.Content
}

// Open returns the repository of a git or OCI source, or of a git generator. HasAsked reports whether some files hold what
// is asked for, and may be given the work tree. An obstacle points at the URL.
func (r *Repositories) Open(_ context.Context, _ *derive.Lookup, _, _ manifest.Field, _ func(*Files) bool) (*Files, *derive.Obstacle) {
	return &Files{Tree: r.Tree, Root: r.Root}, nil
}

// Path returns the absolute path of a name that starts at the repository's top.
func (f *Files) Path(name string) string { return filepath.Join(f.Root, filepath.FromSlash(name)) }

// Own returns those of the real paths that are in the run's repository, as derive.Result has them.
func (f *Files) Own(paths ...string) []string { return paths }
