package source

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"path/filepath"
)

// ErrOutsideSource is ErrOutside for the files of another repository. No flag allows it.
var ErrOutsideSource = errors.New("leads outside the repository or chart that names it")

// Confine returns the tree of a directory that stands for another repository. Nothing in it can lead out of it.
func (t *Tree) Confine(dir string) *Tree {
	return &Tree{files: t.files, bounds: []string{t.RealPath(dir)}, foreign: true}
}

// Labelled returns t with report paths that start with label, in place of the real directory dir.
func (t *Tree) Labelled(dir, label string) *Tree {
	labelled := *t
	labelled.name = labeller(dir, label)
	return &labelled
}

func labeller(dir, label string) func(resolved string) string {
	return func(resolved string) string {
		relative, _ := filepath.Rel(dir, resolved) // On another volume, the label is all that can be said.
		return path.Join(label, filepath.ToSlash(relative))
	}
}

// Attach returns a tree of content alone, and the absolute path of its top, which is Nowhere. Its report paths start with
// label.
func (t *Tree) Attach(id, label string, content FS) (tree *Tree, top string) {
	top = t.Nowhere(id)
	return t.View(top, content, labeller(top, label)), top
}

// Nowhere returns an absolute path that is on no disk. The same id gives the same path.
func (t *Tree) Nowhere(id string) string {
	return filepath.Join(filepath.VolumeName(t.root)+string(filepath.Separator), "audit-remote", fmt.Sprintf("%.12x", sha256.Sum256([]byte(id))))
}
