package source

import (
	"path/filepath"

	"github.com/manifest-audit/audit/internal/walker/dirs"
)

// Destination is a file that may be written.
type Destination struct {
	// Path is real. Bound is the directory that the write must stay in, or "" for a path that may be anywhere.
	Path, Bound string
}

// Writable checks a file that the repository's configuration wants written. Where reads have no bounds, writes still
// stay below the working directory.
func (t *Tree) Writable(path string) (Destination, error) {
	if t.bounds == nil {
		t = t.within(t.root)
	}
	resolved := RealPath(path)
	bound, _, err := t.locate(resolved)
	return Destination{resolved, bound}, err
}

// WritableAsNamed checks a file on the command line. It may be anywhere, but a repository's link may not redirect it.
func (t *Tree) WritableAsNamed(path string) (Destination, error) {
	named, resolved := absolute(path), RealPath(path)
	home := t.From(path)
	redirected := resolved != named && (home.bounds != nil || t.root != filepath.Dir(t.root) && dirs.Contains(t.root, named))
	if !redirected {
		return Destination{Path: resolved}, nil
	}
	return home.Writable(path)
}
