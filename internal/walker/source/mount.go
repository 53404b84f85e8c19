package source

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// FS is a directory's content from somewhere other than the disk, such as a git commit. It follows no link: a Tree
// resolves each name before it asks. Its regular files are Files.
type FS interface {
	fs.ReadDirFS
	fs.ReadLinkFS
}

// File is an open regular file.
type File interface {
	fs.File
	io.ReaderAt
}

// Mount returns the tree of the run's own repository, with content in place of the real directory dir. Paths, report
// paths and bounds stay as they are, so the same job can run on either tree.
func (t *Tree) Mount(dir string, content FS) *Tree {
	mounted := &files{root: t.root, allowed: t.allowed, confined: t.confined, mountPoint: dir, mounted: content}
	return mounted.home()
}

// inMount returns the name that a real path has in the mounted FS, if it lies there.
func (f *files) inMount(resolved string) (string, bool) {
	if f.mounted == nil {
		return "", false
	}
	name, err := filepath.Rel(f.mountPoint, resolved)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// lstat describes the entry at a path whose directory is real.
func (f *files) lstat(path string) (fs.FileInfo, error) {
	if name, mounted := f.inMount(path); mounted {
		return f.mounted.Lstat(name)
	}
	if f.diskless {
		return nil, fs.ErrNotExist
	}
	return os.Lstat(path)
}

// linkTarget returns what the entry at a path whose directory is real links to, or "".
func (f *files) linkTarget(path string) string {
	var target string
	// The error for what is no link says no more than the empty target does.
	if name, mounted := f.inMount(path); mounted {
		target, _ = f.mounted.ReadLink(name)
	} else if !f.diskless {
		target, _ = os.Readlink(path)
	}
	return filepath.FromSlash(target)
}

// RealPath returns the absolute path with links resolved as far as it exists, by which a file is known.
func (t *Tree) RealPath(path string) string {
	if t.mounted == nil {
		return RealPath(path)
	}
	if !filepath.IsAbs(path) {
		path = t.workingDir() + string(filepath.Separator) + path
	}
	budget := maxLinks
	return t.follow("", path, &budget)
}

// follow goes from a real directory along a path, one name at a time.
func (t *Tree) follow(dir, path string, budget *int) string {
	if filepath.IsAbs(path) {
		volume := filepath.VolumeName(path)
		dir = volume + string(filepath.Separator)
		path = path[len(volume):]
	}
	for name := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		next := filepath.Join(dir, name)
		if target := t.linkTarget(next); target != "" && *budget > 0 {
			*budget--
			next = t.follow(dir, target, budget)
		}
		dir = next
	}
	return dir
}
