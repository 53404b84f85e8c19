// Package source is the one way in which a run reads files. A repository's own files choose much of what is read:
// links, kustomizations, charts and .audit.yaml all name paths. A Tree keeps them within that repository.
package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/walker/dirs"
)

// ErrOutside is the error for a path that a repository's files may not name. It completes a sentence about the path.
var ErrOutside = errors.New("leads outside the repository; if that is meant, name the directory with --allow-path")

// ErrInGit is ErrOutside for git's own directory, which holds credentials and hooks. No flag allows it.
var ErrInGit = errors.New("leads into .git")

// IsRefused reports whether an error says that a path is out of bounds.
func IsRefused(err error) bool {
	return errors.Is(err, ErrOutside) || errors.Is(err, ErrOutsideSource) || errors.Is(err, ErrInGit)
}

// Tree is the files that may be read from one starting point. It is safe for concurrent use.
type Tree struct {
	*files
	// bounds are the real directories that a path must lie in. With none, any path may be read.
	bounds []string
	// foreign marks the tree of another repository, whose paths never come from the command line.
	foreign bool
	// name, if set, gives the report path of a real path.
	name func(resolved string) string
}

// files is what the trees of one run share.
type files struct {
	// root is the real directory that report paths are relative to, and allowed are those of --allow-path.
	root    string
	allowed []string
	// confined says that root is a repository or was named, and is not merely the working directory.
	confined bool
	// hidden holds real paths that are treated as absent, with all that is below them.
	hidden  map[string]bool
	trees   once.Map[string, *Tree]
	handles once.Results[string, *os.Root]
	read    sync.Map
	// mounted, if set, stands in for the real directory mountPoint.
	mounted    FS
	mountPoint string
	// edited holds the texts that stand in for files on disk, by their real paths.
	edited map[string][]byte
	// diskless says that there is nothing but what is mounted.
	diskless   bool
	workingDir func() string
}

// Options say where a Tree's bounds are.
type Options struct {
	// Root replaces the git work tree of the working directory.
	Root string
	// Allow lists further directories that the repository's files may name. Each stands for its work tree, if it has one.
	Allow []string
	// Hide lists real paths to treat as absent.
	Hide []string
}

// New returns the tree of the run's own repository.
func New(opts Options) *Tree {
	f := &files{root: RealPath(opts.Root), confined: true, hidden: map[string]bool{}}
	if opts.Root == "" {
		f.root, f.confined = WorkTree(".")
	}
	for _, dir := range opts.Allow {
		top, _ := WorkTree(dir)
		f.allowed = append(f.allowed, top)
	}
	for _, path := range opts.Hide {
		f.hidden[path] = true
	}
	return f.home()
}

// home returns the tree of the run's own repository.
func (f *files) home() *Tree {
	f.workingDir = sync.OnceValue(func() string { return RealPath(".") })
	if !f.confined {
		return f.within("")
	}
	return f.within(f.root)
}

// within returns the tree of the repository at dir, or for "" the tree without bounds.
func (f *files) within(dir string) *Tree {
	return f.trees.Get(dir, func() *Tree {
		if dir == "" {
			return &Tree{files: f}
		}
		return &Tree{files: f, bounds: append([]string{dir}, f.allowed...)}
	})
}

// From returns the tree for a path on the command line. Such a path may be anywhere, and what it leads to is confined to
// its own repository. A link on the way is that repository's choice and not the user's, so the search ends there.
func (t *Tree) From(path string) *Tree {
	if t.foreign {
		return t
	}
	repository := ""
	for _, prefix := range prefixes(absolute(path)) {
		if repository != "" && t.linkTarget(t.inRealDir(prefix)) != "" {
			break
		}
		switch resolved := t.RealPath(prefix); {
		case t.confined && dirs.Contains(t.root, resolved):
			repository = t.root
		case hasGit(resolved) || slices.Contains(t.allowed, resolved):
			repository = resolved
		}
	}
	return t.within(repository)
}

// AndRoot returns t with the run's own repository within its bounds.
func (t *Tree) AndRoot() *Tree {
	if t.bounds == nil {
		return t
	}
	return &Tree{files: t.files, bounds: append(slices.Clone(t.bounds), t.root)}
}

// Root returns the real directory that report paths are relative to.
func (t *Tree) Root() string { return t.root }

// ReportPath returns the name under which a file is reported: relative to the root with links resolved, or as given if
// it is outside the root.
func (t *Tree) ReportPath(path string) string { return t.ReportPathOf(t.RealPath(path), path) }

// ReportPathOf is ReportPath for a path whose real form is known.
func (t *Tree) ReportPathOf(resolved, given string) string {
	if t.name != nil {
		return t.name(resolved)
	}
	if relative, err := filepath.Rel(t.root, resolved); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(filepath.Clean(given))
}

// inRealDir resolves the links that lead to an entry, and not the entry itself.
func (t *Tree) inRealDir(path string) string {
	return filepath.Join(t.RealPath(filepath.Dir(path)), filepath.Base(path))
}

// Resolve is RealPath, and an error if that is out of bounds.
func (t *Tree) Resolve(path string) (string, error) {
	resolved := t.RealPath(path)
	_, _, err := t.locate(resolved)
	return resolved, err
}

// locate splits a real path into the bound that holds it and the way from there. Without bounds, the first is "".
func (t *Tree) locate(resolved string) (bound, rest string, err error) {
	if t.bounds == nil {
		return "", resolved, nil
	}
	for _, bound := range t.bounds {
		rest, err := filepath.Rel(bound, resolved)
		if err != nil || !filepath.IsLocal(rest) {
			continue
		}
		for name := range strings.SplitSeq(rest, string(filepath.Separator)) {
			if strings.EqualFold(name, ".git") {
				return "", "", ErrInGit
			}
		}
		return bound, rest, nil
	}
	if t.foreign {
		return "", "", ErrOutsideSource
	}
	return "", "", ErrOutside
}

// errUntracked explains a hidden file.
var errUntracked = fmt.Errorf("%w in git's index; add it with git add", fs.ErrNotExist)

func (f *files) isHidden(resolved string) bool {
	return len(f.hidden) > 0 && slices.ContainsFunc(prefixes(resolved), func(prefix string) bool { return f.hidden[prefix] })
}

// Stat describes what a path leads to. Like every error of a Tree, its error names no path.
func (t *Tree) Stat(path string) (fs.FileInfo, error) {
	resolved, err := t.Resolve(path)
	switch {
	case err != nil:
		return nil, err
	case t.isHidden(resolved):
		return nil, errUntracked
	}
	if t.mounted != nil {
		info, err := t.lstat(resolved)
		if err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return nil, syscall.ELOOP
		}
		return info, Cause(err)
	}
	info, err := os.Stat(path)
	return info, Cause(err)
}

// IsDir reports whether a path leads to a directory within bounds.
func (t *Tree) IsDir(path string) bool {
	info, err := t.Stat(path)
	return err == nil && info.IsDir()
}

// IsFile reports whether a path leads to a regular file within bounds.
func (t *Tree) IsFile(path string) bool {
	info, err := t.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// Open opens the regular file at a real path. The system holds it within bounds even if a link has taken the place of a
// directory since the path was resolved.
func (t *Tree) Open(resolved string) (File, error) {
	// This does not hang if a pipe has taken the file's place, and spares the runtime four system calls.
	const flags = os.O_RDONLY | syscall.O_NONBLOCK
	bound, rest, err := t.locate(resolved)
	switch {
	case err != nil:
		return nil, err
	case t.isHidden(resolved):
		return nil, errUntracked
	}
	if name, mounted := t.inMount(resolved); mounted {
		file, err := t.mounted.Open(name)
		if err != nil {
			return nil, Cause(err)
		}
		return file.(File), nil
	}
	if text, isEdited := t.edited[resolved]; isEdited {
		return OpenText(filepath.Base(resolved), text), nil
	}
	t.NoteRead(resolved)
	if bound == "" {
		file, err := os.OpenFile(resolved, flags, 0)
		return file, Cause(err)
	}
	root, err := t.handles.Get(bound, func() (*os.Root, error) { return os.OpenRoot(bound) })
	if err != nil {
		return nil, Cause(err)
	}
	file, err := root.OpenFile(rest, flags, 0)
	return file, Cause(err)
}

// ReadDir lists the directory at a real path, by name.
func (t *Tree) ReadDir(resolved string) ([]fs.DirEntry, error) {
	if _, _, err := t.locate(resolved); err != nil {
		return nil, err
	}
	if name, mounted := t.inMount(resolved); mounted {
		return t.mounted.ReadDir(name)
	}
	// A directory opened through os.Root would cost one more system call for each entry.
	entries, err := os.ReadDir(resolved)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return len(t.hidden) > 0 && t.hidden[filepath.Join(resolved, e.Name())] }), Cause(err)
}

// The errors of ReadFile for what is there, and is not read.
var (
	ErrIrregular = errors.New("is not a regular file")
	ErrTooLarge  = errors.New("is larger than the limit")
)

// ReadFile returns the text of a regular file of at most limit bytes.
func (t *Tree) ReadFile(path string, limit int64) ([]byte, error) {
	info, err := t.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, ErrIrregular
	case info.Size() > limit:
		return nil, fmt.Errorf("%w of %d MiB", ErrTooLarge, limit>>20)
	}
	file, err := t.Open(t.RealPath(path))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	text, err := io.ReadAll(io.LimitReader(file, limit))
	return text, Cause(err)
}

// NoteRead records that the run has read the file at a real path by other means.
func (t *Tree) NoteRead(resolved string) { t.read.Store(resolved, true) }

// WasRead reports whether the run has read the file at a real path, under any name that the file system gives it.
func (t *Tree) WasRead(resolved string) bool {
	info, err := os.Stat(resolved)
	if err != nil {
		return false
	}
	found := false
	t.read.Range(func(path, _ any) bool {
		if strings.EqualFold(path.(string), resolved) {
			other, err := os.Stat(path.(string))
			found = err == nil && os.SameFile(info, other)
		}
		return !found
	})
	return found
}

// Cause strips the operation and the absolute path from an error of the file system.
func Cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// Explain words an error of a Tree as the rest of a sentence that starts with the path.
func Explain(err error) string {
	if absent, ok := errors.AsType[*Absent](err); ok {
		return absent.Reason
	}
	switch {
	case IsRefused(err), errors.Is(err, ErrIrregular), errors.Is(err, ErrTooLarge):
		return err.Error()
	case errors.Is(err, errUntracked):
		return "is not in git's index; add it with git add"
	case errors.Is(err, fs.ErrNotExist):
		return "does not exist"
	}
	return "cannot be read: " + Cause(err).Error()
}

// Has reports whether anything has the name at a path, be it a link that leads nowhere.
func (t *Tree) Has(path string) bool {
	_, err := t.lstat(t.inRealDir(path))
	return !errors.Is(err, fs.ErrNotExist) && !t.isHidden(path)
}
