package repository

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/parallel/once"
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
	globs once.Results[string, []string]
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
		// An archive that cannot be unpacked has no files, which is what its reader reports.
		if unpacked, err := content.Unpacked(); err == nil {
			content = unpacked
		}
		c := &clone{tree: content.Tree, top: content.Path, isWhole: content.IsFetched}
		if !content.IsFetched {
			c.leftOut = r.git().LeftOutBelow(ctx, c.top)
		}
		return c.files(c.top, content)
	})
}

// Path returns the absolute path of a name that starts at the repository's top. One that leaves the top does not come back,
// since Argo CD's copy is not named as this one is.
func (f *Files) Path(name string) string {
	if name = path.Join(".", name); name == ".." || strings.HasPrefix(name, "../") {
		return f.Tree.Nowhere(name)
	}
	return filepath.Join(f.Root, filepath.FromSlash(name))
}

// Name is the reverse of Path. It starts with .. for a path outside the repository.
func (f *Files) Name(absolute string) string { return f.clone.nameOf(absolute) }

// Glob returns the absolute paths that a doublestar pattern matches from the repository's top, in the order of that library.
// The caller must not change them.
func (f *Files) Glob(pattern string) ([]string, error) {
	return f.globs.Get(pattern, func() ([]string, error) { return f.Tree.GlobAsFound(f.Root, pattern) })
}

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

// Label names the repository in a sentence.
func (f *Files) Label() string {
	switch {
	case f.Content == nil:
		return "this repository"
	case f.Content.IsFetched:
		return f.Content.Request.String()
	}
	return "the stand-in for " + remote.Printable(f.Content.Request.URL)
}
