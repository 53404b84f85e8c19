package source

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Glob returns, sorted, the paths below dir that match a pattern with forward slashes. ** follows no link.
func (t *Tree) Glob(dir, pattern string) ([]string, error) {
	matches, err := t.GlobAsFound(dir, pattern)
	slices.Sort(matches)
	return matches, err
}

// GlobAsFound is Glob in the order of doublestar: by name, but with ** the files of a directory before those below it.
func (t *Tree) GlobAsFound(dir, pattern string) ([]string, error) {
	below := subtree{t, dir}
	matches, err := doublestar.Glob(below, pattern, doublestar.WithNoFollow())
	for i, match := range matches {
		matches[i] = below.path(match)
	}
	return matches, err
}

// A subtree is as much of an fs.FS as a search needs.
type subtree struct {
	tree *Tree
	dir  string
}

func (s subtree) path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

func (subtree) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (s subtree) Stat(name string) (fs.FileInfo, error) { return s.tree.Stat(s.path(name)) }

func (s subtree) ReadDir(name string) ([]fs.DirEntry, error) {
	return s.tree.ReadDir(s.tree.RealPath(s.path(name)))
}
