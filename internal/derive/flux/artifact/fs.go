package artifact

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/manifest-audit/audit/internal/walker/source"
)

// nodeFS is the source.FS of the nodes that are present. It has no links.
type nodeFS struct{ top *node }

// find fails with the cause of an absence, so that a build which misses the file says why.
func (f nodeFS) find(name string) (*node, error) {
	deepest, rest := f.top.find(name)
	if rest != "" && deepest.isDir() {
		if _, err := deepest.children(); err != nil {
			return nil, err
		}
	}
	switch cause := deepest.causeOfMissing(rest); {
	case cause != nil:
		return nil, &source.Absent{Reason: "is not in the source: " + cause.sentence()}
	case rest != "":
		return nil, syscall.ENOENT
	}
	return deepest, nil
}

// causeOfMissing returns why the source lacks a node, or the way down from it that has no nodes. It is nil for what is
// present, and for what was never there.
func (n *node) causeOfMissing(rest string) *absence {
	next, _, _ := strings.Cut(rest, "/")
	for _, o := range n.originals {
		if untracked := filepath.Join(o.path, next); next != "" && o.tree.IsUntracked(untracked) {
			return &absence{name: o.name(untracked), predicate: "is not in git's index; add it with git add"}
		}
	}
	return n.absence()
}

func (f nodeFS) Lstat(name string) (fs.FileInfo, error) {
	n, err := f.find(name)
	switch {
	case err != nil:
		return nil, err
	case n.isDir():
		return source.Describe(name, fs.ModeDir, 0), nil
	case n.merged != nil:
		return source.Describe(name, 0, int64(len(n.merged))), nil
	}
	info, err := n.originals[0].tree.Lstat(n.originals[0].path)
	if err != nil {
		return nil, err
	}
	return source.Describe(name, info.Mode(), info.Size()), nil
}

func (nodeFS) ReadLink(string) (string, error) { return "", fs.ErrInvalid }

func (f nodeFS) Open(name string) (fs.File, error) {
	n, err := f.find(name)
	switch {
	case err != nil:
		return nil, err
	case n.isDir():
		return nil, errors.ErrUnsupported
	case n.merged != nil:
		return source.OpenText(name, n.merged), nil
	}
	return n.originals[0].tree.Open(n.originals[0].path)
}

func (f nodeFS) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, err := f.find(name)
	if err != nil {
		return nil, err
	}
	if !dir.isDir() {
		return nil, syscall.ENOTDIR
	}
	children, err := dir.children()
	var entries []fs.DirEntry
	for _, name := range dir.names() {
		var mode fs.FileMode
		if children[name].isDir() {
			mode = fs.ModeDir
		}
		if children[name].absence() == nil {
			entries = append(entries, fs.FileInfoToDirEntry(source.Describe(name, mode, 0)))
		}
	}
	return entries, err
}

// read returns the text of a file of at most limit bytes.
func (n *node) read(limit int64) ([]byte, error) {
	if n.merged != nil {
		return n.merged, nil
	}
	return n.originals[0].tree.ReadFile(n.originals[0].path, limit)
}
