package repository

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Files are those of one repository at one revision. Equal requests give the same pointer.
type Files struct {
	// Root is the absolute path of the repository's top, in Tree. Tree is confined to it, lacks what git would not commit,
	// and lists each directory only once.
	Tree *source.Tree
	Root string
	// Content is nil for the work tree.
	Content *remote.Content

	clone *clone
}

// workTree returns the files that a commit of this repository would have, from a real directory down.
func (r *Repositories) workTree(ctx context.Context, top string) *Files {
	return r.files.Get(place{root: top}, func() *Files {
		workTree, isInGit := source.WorkTree(top)
		c := &clone{tree: r.Tree, top: top, isInGit: isInGit, ignored: r.git().IgnoredBelow(ctx, top), leftOut: r.git().LeftOutBelow(ctx, top)}
		return c.files(workTree, nil)
	})
}

// FilesOf returns those of a stand-in, or those that were fetched.
func (r *Repositories) FilesOf(ctx context.Context, content *remote.Content) *Files {
	if content.IsOwn {
		return r.workTree(ctx, content.Path)
	}
	return r.files.Get(place{content.Path, content.Request.Key()}, func() *Files {
		c := &clone{tree: content.Tree, top: content.Path, isWhole: content.IsFetched}
		if !content.IsFetched {
			c.leftOut = r.git().LeftOutBelow(ctx, c.top)
		}
		return c.files(c.top, content)
	})
}

// Path returns the absolute path of a name that starts at the repository's top.
func (f *Files) Path(name string) string { return filepath.Join(f.Root, filepath.FromSlash(name)) }

// IsElsewhere reports whether the files are outside the run's repository, where no finding can point.
func (f *Files) IsElsewhere() bool { return f.Content != nil && f.Content.IsElsewhere }

// Own returns those of the real paths that are in the run's repository, as derive.Result has them. A build may have read
// some outside Root, in the stand-in of a remote base.
func (f *Files) Own(paths ...string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(resolved string) bool {
		if dirs.Contains(f.Root, resolved) {
			return f.IsElsewhere()
		}
		return !dirs.Contains(f.Tree.Root(), resolved)
	})
}

// label names the repository in a sentence.
func (f *Files) label() string {
	switch {
	case f.Content == nil:
		return "this repository"
	case f.Content.IsFetched:
		return f.Content.Request.String()
	}
	return "the stand-in for " + remote.Printable(f.Content.Request.URL)
}
