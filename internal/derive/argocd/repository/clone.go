package repository

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// A clone is the source.FS of what Argo CD gets of a directory. Unlike Flux, it keeps links and submodules. What a sparse
// checkout leaves out is listed, and cannot be opened.
type clone struct {
	tree *source.Tree
	top  string
	// ignored holds the real paths that git ignores, and leftOut the names that a sparse checkout lacks, by real directory.
	ignored map[string]bool
	leftOut map[string]map[string]bool
	// isInGit says that empty directories do not reach Argo CD, and isWhole that nothing is out of sight.
	isInGit, isWhole bool

	root *entry
}

// An entry is a file, link or directory of a checkout.
type entry struct {
	path string
	mode fs.FileMode
	// children is nil unless it is a directory.
	children func() (map[string]*entry, error)
	// absent returns why Argo CD lacks it, or "", and unseen is why only this checkout does. Each completes a sentence.
	absent func() string
	unseen string
}

const (
	sparse        = "is left out by a sparse checkout; run git sparse-checkout disable"
	notCheckedOut = "is a submodule that is not checked out; run git submodule update --init --recursive"
)

// files returns the view of a clone in the work tree whose top is given.
func (c *clone) files(workTree string, content *remote.Content) *Files {
	submodules := gitrev.Submodules(c.tree, workTree)
	c.isWhole = c.isWhole || len(submodules) == 0 && len(c.leftOut) == 0
	c.root = c.directory(c.top, submodules)
	c.root.absent = isPresent
	name := func(resolved string) string { return c.tree.ReportPathOf(resolved, resolved) }
	return &Files{Tree: c.tree.View(c.top, c, name), Root: c.top, Content: content, clone: c}
}

func isPresent() string { return "" }

// directory returns the entry of a real directory. Submodules holds the real paths of those that are declared above it.
func (c *clone) directory(dir string, submodules map[string]int) *entry {
	e := &entry{path: dir, mode: fs.ModeDir, absent: isPresent}
	e.children = sync.OnceValues(func() (map[string]*entry, error) { return c.list(dir, submodules) })
	if submodules[dir] > 0 && !c.isWhole {
		if children, err := e.children(); len(children) == 0 && err == nil {
			e.unseen = notCheckedOut
		}
	} else if c.isInGit {
		e.absent = sync.OnceValue(e.emptiness)
	}
	return e
}

func (e *entry) emptiness() string {
	children, err := e.children()
	// A file decides it without another listing.
	for _, isDir := range []bool{false, true} {
		for _, child := range children {
			if child.mode.IsDir() == isDir && child.absent() == "" {
				return ""
			}
		}
	}
	if err != nil {
		return "" // Whoever reads the directory meets the error.
	}
	return "holds no file that git keeps"
}

func (c *clone) list(dir string, submodules map[string]int) (map[string]*entry, error) {
	listed, err := c.tree.ReadDir(dir)
	if dir != c.top && slices.ContainsFunc(listed, func(e fs.DirEntry) bool { return e.Name() == gitrev.SubmodulesFile }) {
		submodules = maps.Clone(submodules)
		maps.Copy(submodules, gitrev.Submodules(c.tree, dir))
	}
	children := c.leftOutIn(dir)
	for _, item := range listed {
		switch name, resolved := item.Name(), filepath.Join(dir, item.Name()); {
		case strings.EqualFold(name, ".git"):
		case c.ignored[resolved] && !c.tree.IsCommitted(resolved):
			children[name] = &entry{path: resolved, absent: func() string { return "is ignored by git" }}
		case item.IsDir():
			children[name] = c.directory(resolved, submodules)
		default:
			children[name] = &entry{path: resolved, mode: item.Type(), absent: isPresent}
		}
	}
	return children, err
}

func (c *clone) leftOutIn(dir string) map[string]*entry {
	children := map[string]*entry{}
	for name := range c.leftOut[dir] {
		e := &entry{path: filepath.Join(dir, name), absent: isPresent, unseen: sparse}
		if c.leftOut[e.path] != nil {
			e.mode = fs.ModeDir
			e.children = sync.OnceValues(func() (map[string]*entry, error) { return c.leftOutIn(e.path), nil })
		}
		children[name] = e
	}
	return children
}

// entries returns nothing for a file, or a directory that cannot be listed.
func (e *entry) entries() map[string]*entry {
	if e.children == nil {
		return nil
	}
	children, _ := e.children() // Whoever reads the directory meets the error.
	return children
}

// names returns those of the entries that Argo CD has, in order.
func (e *entry) names() []string {
	children := e.entries()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(children)), func(name string) bool { return children[name].absent() != "" })
}

// descend goes down a clean name as far as there are entries, and returns the rest of the way.
func (e *entry) descend(name string) (deepest *entry, rest string) {
	for name != "" && name != "." {
		first, below, _ := strings.Cut(name, "/")
		child := e.entries()[first]
		if child == nil {
			return e, name
		}
		e, name = child, below
	}
	return e, ""
}

// nameOf returns what a real path is called in the repository. It starts with .. if that lies outside.
func (c *clone) nameOf(resolved string) string {
	name, _ := filepath.Rel(c.top, resolved) // On another volume, the top is all that can be said.
	return filepath.ToSlash(name)
}

func (c *clone) lacks(resolved, predicate string) error {
	return &source.Absent{Reason: "is not in the repository: " + c.nameOf(resolved) + " " + predicate}
}

// find fails with the cause of an absence, so that a build which misses the file says why.
func (c *clone) find(name string) (*entry, error) {
	e, rest := c.root.descend(name)
	if rest != "" && e.children != nil {
		if _, err := e.children(); err != nil {
			return nil, err
		}
	}
	next, _, _ := strings.Cut(rest, "/")
	switch {
	case rest != "" && c.tree.IsUntracked(filepath.Join(e.path, next)):
		return nil, c.lacks(filepath.Join(e.path, next), "is not in git's index; add it with git add")
	case e.absent() != "":
		return nil, c.lacks(e.path, e.absent())
	case rest != "" && e.unseen == notCheckedOut:
		return nil, c.lacks(e.path, e.unseen)
	case rest != "":
		return nil, syscall.ENOENT
	}
	return e, nil
}

func (c *clone) Lstat(name string) (fs.FileInfo, error) {
	e, err := c.find(name)
	switch {
	case err != nil:
		return nil, err
	case !e.mode.IsRegular() || e.unseen != "":
		return source.Describe(name, e.mode, 0), nil
	}
	return c.tree.Lstat(e.path)
}

func (c *clone) ReadLink(name string) (string, error) {
	if e, rest := c.root.descend(name); rest == "" && e.mode&fs.ModeSymlink != 0 {
		return c.tree.LinkTarget(e.path), nil
	}
	return "", fs.ErrInvalid
}

func (c *clone) Open(name string) (fs.File, error) {
	e, err := c.find(name)
	switch {
	case err != nil:
		return nil, err
	case e.unseen != "":
		return nil, &source.Absent{Reason: e.unseen}
	case !e.mode.IsRegular():
		return nil, errors.ErrUnsupported
	}
	return c.tree.Open(e.path)
}

func (c *clone) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, err := c.find(name)
	if err != nil {
		return nil, err
	}
	if dir.children == nil {
		return nil, syscall.ENOTDIR
	}
	children, err := dir.children()
	var listed []fs.DirEntry
	for _, name := range dir.names() {
		listed = append(listed, fs.FileInfoToDirEntry(source.Describe(name, children[name].mode, 0)))
	}
	return listed, err
}
