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
	labelled.label = label
	labelled.labelDir = dir
	return &labelled
}

// Attach returns a tree of content alone, and the absolute path of its top, which is on no disk. The same id gives the
// same path. Its report paths start with label.
func (t *Tree) Attach(id, label string, content FS) (tree *Tree, top string) {
	top = filepath.Join(filepath.VolumeName(t.root)+string(filepath.Separator), "audit-remote", fmt.Sprintf("%.12x", sha256.Sum256([]byte(id))))
	attached := &files{root: t.root, mountPoint: top, mounted: content, diskless: true, workingDir: t.workingDir}
	return &Tree{files: attached, bounds: []string{top}, foreign: true, label: label, labelDir: top}, top
}

// labelledPath is ReportPathOf for a tree with a label.
func (t *Tree) labelledPath(resolved string) string {
	relative, _ := filepath.Rel(t.labelDir, resolved) // On another volume, the label is all that can be said.
	return path.Join(t.label, filepath.ToSlash(relative))
}
