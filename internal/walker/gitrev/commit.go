package gitrev

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/manifest-audit/audit/internal/walker/source"
)

// Commit is a commit's files as a checkout of it would have them. It is a source.FS, and safe for concurrent use.
//
// Nothing is copied. A file that the work tree has unchanged is read there, and any other comes from git when it is
// asked for. What git ignores is borrowed from the work tree, since a build may need a generator's file of secrets or
// the dependencies that Helm downloads.
type Commit struct {
	Repo
	workTree *os.Root
	// files and children are by name. children holds the names in each directory.
	files    map[string]*file
	children map[string]map[string]bool
	// missing holds why a submodule's files are not listed.
	missing map[string]error
	ignored func() map[string]bool
	stores  []*store

	mu      sync.Mutex
	failure error
}

// A file is a file or link of a commit.
type file struct {
	store *store
	// name is its name in the repository or submodule that holds it.
	name, id string
	link     bool
	// unchanged says that the work tree has the same content. That is faster to read than a loose object, and has been
	// through filters such as git-crypt's.
	unchanged bool
	content   func() (blob, error)
}

// Commit lists a commit. Close ends the programs that read it.
func (r Repo) Commit(ctx context.Context, id string) (*Commit, error) {
	workTree, err := os.OpenRoot(r.Top)
	if err != nil {
		return nil, err
	}
	c := &Commit{
		Repo: r, workTree: workTree,
		files: map[string]*file{}, children: map[string]map[string]bool{".": {}}, missing: map[string]error{},
	}
	c.ignored = sync.OnceValue(func() map[string]bool {
		names, err := r.ignoredNames(ctx)
		c.fail(err)
		return names
	})
	return c, c.add(ctx, r, id, ".")
}

// Close ends the programs that read the commit. The files that were read can still be read again.
func (c *Commit) Close() {
	for _, s := range c.stores {
		s.close()
	}
}

// Err returns the first reason why something that was asked for could not be read. That is the clone's fault and not
// the commit's, so nothing that was made from the commit can be trusted.
func (c *Commit) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.failure
}

func (c *Commit) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.failure == nil {
		c.failure = err
	}
}

// Has reports whether the commit itself, and not only the work tree, has a file or directory at a real path.
func (c *Commit) Has(resolved string) bool {
	name, err := filepath.Rel(c.Top, resolved)
	name = filepath.ToSlash(name)
	return err == nil && (c.files[name] != nil || c.children[name] != nil || c.checkSubmodules(name) != nil)
}

// checkSubmodules fails if a name lies in a submodule whose commit is missing.
func (c *Commit) checkSubmodules(name string) error {
	for ; len(c.missing) > 0 && name != "."; name = path.Dir(name) {
		if err := c.missing[name]; err != nil {
			c.fail(err)
			return err
		}
	}
	return nil
}

func (c *Commit) isIgnored(name string) bool {
	if _, err := c.workTree.Lstat(name); err != nil {
		return false
	}
	for ; name != "."; name = path.Dir(name) {
		if c.ignored()[name] {
			return true
		}
	}
	return false
}

// Lstat implements fs.ReadLinkFS.
func (c *Commit) Lstat(name string) (fs.FileInfo, error) {
	if err := c.checkSubmodules(name); err != nil {
		return nil, err
	}
	switch f := c.files[name]; {
	case c.children[name] != nil:
		return source.Describe(name, fs.ModeDir, 0), nil
	case f != nil && f.link:
		return source.Describe(name, fs.ModeSymlink, 0), nil
	case f != nil && f.unchanged:
		return f.store.workTree.Lstat(f.name)
	case f != nil:
		content, err := f.content()
		return source.Describe(name, 0, content.size), err
	case c.isIgnored(name):
		return c.workTree.Lstat(name)
	}
	return nil, syscall.ENOENT
}

// ReadLink implements fs.ReadLinkFS.
func (c *Commit) ReadLink(name string) (string, error) {
	switch f := c.files[name]; {
	case f != nil && f.link:
		content, err := f.content()
		return string(content.text), err
	case f == nil && c.children[name] == nil && c.isIgnored(name):
		return c.workTree.Readlink(name)
	}
	return "", fs.ErrInvalid
}

// Open implements fs.FS, for regular files.
func (c *Commit) Open(name string) (fs.File, error) {
	const flags = os.O_RDONLY | syscall.O_NONBLOCK
	switch f := c.files[name]; {
	case f != nil && f.unchanged:
		return f.store.workTree.OpenFile(f.name, flags, 0)
	case f != nil:
		content, err := f.content()
		return openBlob{source.OpenText(name, content.text), source.Describe(name, 0, content.size)}, err
	case c.isIgnored(name):
		return c.workTree.OpenFile(name, flags, 0)
	}
	return nil, syscall.ENOENT
}

// ReadDir implements fs.ReadDirFS.
func (c *Commit) ReadDir(dir string) ([]fs.DirEntry, error) {
	if err := c.checkSubmodules(dir); err != nil {
		return nil, err
	}
	if c.children[dir] == nil && !c.isIgnored(dir) {
		return nil, syscall.ENOENT
	}
	names := slices.AppendSeq(c.borrowedIn(dir), maps.Keys(c.children[dir]))
	slices.Sort(names)
	entries := make([]fs.DirEntry, len(names))
	for i, name := range names {
		entries[i] = c.entry(path.Join(dir, name))
	}
	return entries, nil
}

// borrowedIn returns the ignored names that a listing of a directory shows: charts, and what is in them. Other ignored
// manifests were generated from the change, and would hide it if the base had them too.
func (c *Commit) borrowedIn(dir string) []string {
	inChart := c.children[dir] == nil
	for above := dir; !inChart; above = path.Dir(above) {
		inChart = c.children[above][chartFile]
		if above == "." {
			break
		}
	}
	if !inChart && path.Base(dir) != "charts" {
		return nil
	}
	onDisk, _ := fs.ReadDir(c.workTree.FS(), dir) // The change may have removed the directory.
	var names []string
	for _, entry := range onDisk {
		name := path.Join(dir, entry.Name())
		if !c.children[dir][entry.Name()] && c.isIgnored(name) && (inChart || c.isIgnored(path.Join(name, chartFile))) {
			names = append(names, entry.Name())
		}
	}
	return names
}

const chartFile = "Chart.yaml"

// entry describes a name without reading its content.
func (c *Commit) entry(name string) fs.DirEntry {
	var mode fs.FileMode
	switch f := c.files[name]; {
	case c.children[name] != nil:
		mode = fs.ModeDir
	case f == nil:
		if borrowed, err := c.workTree.Lstat(name); err == nil {
			mode = borrowed.Mode()
		}
	case f.link:
		mode = fs.ModeSymlink
	}
	return fs.FileInfoToDirEntry(source.Describe(name, mode, 0))
}

// An openBlob has its true size even if it is too large for its text to have been read.
type openBlob struct {
	source.File
	info fs.FileInfo
}

func (b openBlob) Stat() (fs.FileInfo, error) { return b.info, nil }
