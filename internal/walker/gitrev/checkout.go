package gitrev

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/walker/dirs"
)

const (
	separator = string(filepath.Separator)
	// maxLinks is how many links one path may pass through, as on Linux.
	maxLinks = 40
	// maxLinkSize is the longest target that a link can have.
	maxLinkSize = 4096
)

// Checkout is a temporary copy of those parts of a commit that were asked for. Its methods take the absolute paths
// that files have in the work tree. It is not safe for concurrent use.
type Checkout struct {
	Repo
	dir     string
	entries []entry
	// links maps each link of the commit to the absolute path that it leads to.
	links map[string]string
	// done holds the files that were copied, and the directories that were made.
	done map[string]bool
	lent map[string]bool
	// pending are the links still to be made.
	pending []string
}

// Checkout starts an empty copy of a commit. Close removes it.
func (r Repo) Checkout(ctx context.Context, commit string) (*Checkout, error) {
	entries, err := r.list(ctx, commit)
	if err != nil {
		return nil, err
	}
	c := &Checkout{Repo: r, entries: entries, links: map[string]string{}, done: map[string]bool{}, lent: map[string]bool{}}
	links := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return e.mode != modeLink })
	err = readAll(ctx, links, func(e entry, content io.Reader) error {
		text, err := io.ReadAll(io.LimitReader(content, maxLinkSize))
		target := filepath.FromSlash(string(text))
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(e.path), target)
		}
		c.links[e.path] = filepath.Clean(target)
		return err
	})
	if err != nil {
		return nil, err
	}
	if c.dir, err = os.MkdirTemp("", "audit-base-"); err != nil {
		return nil, fmt.Errorf("make room for the base: %w", err)
	}
	if resolved, err := filepath.EvalSymlinks(c.dir); err == nil {
		c.dir = resolved
	}
	return c, nil
}

// Close removes the copy.
func (c *Checkout) Close() error { return os.RemoveAll(c.dir) }

// Dir returns the directory that stands for the root of the file system.
func (c *Checkout) Dir() string { return c.dir }

// Path returns where the copy of a path is, or would be.
func (c *Checkout) Path(path string) string {
	return filepath.Join(c.dir, path[len(filepath.VolumeName(path)):])
}

// Contains reports whether a path lies in the work tree.
func (r Repo) Contains(path string) bool { return dirs.Contains(r.Top, path) }

// Resolve follows the commit's links in a path, and returns those that it passed through.
func (c *Checkout) Resolve(path string) (resolved string, links []string) {
	for prefix := path; len(links) < maxLinks && len(prefix) > len(c.Top); {
		target, isLink := c.links[prefix]
		if !isLink {
			prefix = filepath.Dir(prefix)
			continue
		}
		links = append(links, prefix)
		path = filepath.Join(target, path[len(prefix):])
		prefix = path
	}
	return path, links
}

// Has reports whether the commit has a file or directory at a path.
func (c *Checkout) Has(path string) bool {
	path, _ = c.Resolve(path)
	return len(c.under(path)) > 0
}

// under returns the entry at a path, or else those below it.
func (c *Checkout) under(path string) []entry {
	search := func(path string) (int, bool) {
		return slices.BinarySearchFunc(c.entries, path, func(e entry, path string) int { return strings.Compare(e.path, path) })
	}
	if i, found := search(path); found {
		return c.entries[i : i+1]
	}
	path = strings.TrimSuffix(path, separator)
	from, _ := search(path + separator)
	to, _ := search(path + string(filepath.Separator+1))
	return c.entries[from:to]
}

// Need is how much a caller needs a file.
type Need int

// A file that is Read is copied only if the work tree has other content; otherwise Lent lists it.
const (
	Unneeded Need = iota
	Read
	Copied
)

// Add copies the files at the paths and, of those below them, the ones that are needed. Links bring along what they
// lead to. It returns the files that are new in the copy. A path that the commit lacks is passed over.
func (c *Checkout) Add(ctx context.Context, paths []string, need func(path string) Need) ([]string, error) {
	var files []entry
	seen := map[string]bool{}
	for queue := slices.Clone(paths); len(queue) > 0; queue = queue[1:] {
		path, links := c.Resolve(queue[0])
		c.pending = append(c.pending, links...)
		if seen[path] {
			continue
		}
		seen[path] = true
		entries := c.under(path)
		if len(entries) > 0 && entries[0].path != path {
			if err := c.mkdir(path); err != nil {
				return nil, err
			}
		}
		for _, e := range entries {
			switch {
			case e.missing != nil:
				return nil, e.missing
			case e.mode == modeLink:
				queue = append(queue, e.path)
			case c.done[e.path] || e.path != path && need(e.path) == Unneeded:
			case e.path != path && e.same && need(e.path) == Read:
				c.lent[e.path] = true
			default:
				c.done[e.path], files = true, append(files, e)
			}
		}
	}
	return c.copy(ctx, files)
}

func (c *Checkout) copy(ctx context.Context, files []entry) ([]string, error) {
	added := make([]string, len(files))
	for i, e := range files {
		if err := c.mkdir(filepath.Dir(e.path)); err != nil {
			return nil, err
		}
		added[i] = e.path
	}
	parallel.For(runtime.GOMAXPROCS(0), len(files), func(i int) {
		files[i].same = files[i].same && ctx.Err() == nil && c.borrow(files[i].path) == nil
	})
	committed := slices.DeleteFunc(files, func(e entry) bool { return e.same })
	return added, readAll(ctx, committed, func(e entry, content io.Reader) error { return c.write(e.path, content) })
}

// Borrow copies a file from the work tree.
func (c *Checkout) Borrow(path string) error {
	if err := c.mkdir(filepath.Dir(path)); err != nil {
		return err
	}
	return c.borrow(path)
}

func (c *Checkout) borrow(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(c.write(path, file), file.Close())
}

func (c *Checkout) write(path string, content io.Reader) error {
	file, err := os.OpenFile(c.Path(path), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

func (c *Checkout) mkdir(dir string) error {
	if c.done[dir+separator] {
		return nil
	}
	c.done[dir+separator] = true
	return os.MkdirAll(c.Path(dir), 0o700)
}

// Lent returns, by directory of the copy, the files of the work tree that stand in for copies. It makes those
// directories, so it comes before Link.
func (c *Checkout) Lent() (map[string][]string, error) {
	byDir := map[string][]string{}
	for path := range c.lent {
		if c.done[path] {
			continue
		}
		dir := filepath.Dir(path)
		if err := c.mkdir(dir); err != nil {
			return nil, err
		}
		byDir[c.Path(dir)] = append(byDir[c.Path(dir)], path)
	}
	return byDir, nil
}

// Link makes the links among what was added. It comes after all else, so that nothing is ever written through one.
func (c *Checkout) Link() error {
	slices.Sort(c.pending)
	c.pending = slices.Compact(c.pending)
	for _, link := range c.pending {
		if err := c.mkdir(filepath.Dir(link)); err != nil {
			return err
		}
	}
	for _, link := range c.pending {
		target := c.links[link]
		if c.Contains(target) {
			target = c.Path(target)
		}
		// Where git checks links out as plain files, as on Windows, the work tree does not follow them either.
		if info, err := os.Lstat(link); os.Symlink(target, c.Path(link)) != nil && err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("cannot make the base's link %s", link)
		}
	}
	return nil
}

// readAll reads entries that may be of several repositories.
func readAll(ctx context.Context, entries []entry, use func(entry, io.Reader) error) error {
	for len(entries) > 0 {
		n := slices.IndexFunc(entries, func(e entry) bool { return e.repo != entries[0].repo })
		if n < 0 {
			n = len(entries)
		}
		if err := entries[0].repo.read(ctx, entries[:n], use); err != nil {
			return err
		}
		entries = entries[n:]
	}
	return nil
}
