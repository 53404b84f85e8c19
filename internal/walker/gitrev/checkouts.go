package gitrev

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Checkouts tells what git knows of work trees. It asks each question once for each. The zero value is ready, and safe for
// concurrent use.
type Checkouts struct {
	leftOut    once.Results[string, []string]
	ignored    once.Map[string, map[string]bool]
	remoteURLs once.Map[string, []string]
	branches   once.Map[string, string]
}

// Ignored returns the real paths that git ignores in the work tree around dir. A directory stands for all that is in it.
func (c *Checkouts) Ignored(ctx context.Context, dir string) map[string]bool {
	top, found := source.WorkTree(dir)
	if !found {
		return nil
	}
	return c.ignored.Get(top, func() map[string]bool {
		names, _ := Repo{top}.ignoredNames(ctx) // Where git cannot run, as in many CI images, every file counts.
		paths := make(map[string]bool, len(names))
		for name := range names {
			paths[filepath.Join(top, name)] = true
		}
		return paths
	})
}

// IgnoredBelow is Ignored for a repository whose top is a real directory. Git has no say in one that was unpacked or
// generated where it does not look.
func (c *Checkouts) IgnoredBelow(ctx context.Context, top string) map[string]bool {
	ignored := c.Ignored(ctx, top)
	for dir := top; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if ignored[dir] {
			return nil
		}
	}
	return ignored
}

// DefaultBranch returns the one that origin/HEAD names in the work tree around dir, or "".
func (c *Checkouts) DefaultBranch(ctx context.Context, dir string) string {
	top, found := source.WorkTree(dir)
	if !found {
		return ""
	}
	return c.branches.Get(top, func() string {
		const origin = "refs/remotes/origin/"
		ref, _ := Repo{top}.line(ctx, "symbolic-ref", "--quiet", origin+"HEAD") // Many checkouts of CI have none.
		return strings.TrimPrefix(ref, origin)
	})
}

// RemoteURLs returns those of the work tree around dir. They may hold passwords.
func (c *Checkouts) RemoteURLs(ctx context.Context, dir string) []string {
	top, found := source.WorkTree(dir)
	if !found {
		return nil
	}
	return c.remoteURLs.Get(top, func() []string {
		list, _ := Repo{top}.output(ctx, "remote", "--verbose") // Where git cannot run, no remote is known.
		var urls []string
		for line := range strings.Lines(list) {
			if fields := strings.Fields(line); len(fields) > 1 {
				urls = append(urls, fields[1])
			}
		}
		return urls
	})
}

// LeftOut returns the real paths of the tracked files that the work tree around dir lacks because it is sparse. It
// starts no program for any other work tree.
func (c *Checkouts) LeftOut(ctx context.Context, dir string) ([]string, error) {
	top, found := source.WorkTree(dir)
	if !found {
		return nil, nil
	}
	return c.leftOut.Get(top, func() ([]string, error) { return Repo{top}.leftOut(ctx) })
}

// LeftOutBelow returns, for each real directory at or below top, the names in it that are or hold a file of LeftOut.
func (c *Checkouts) LeftOutBelow(ctx context.Context, top string) map[string]map[string]bool {
	paths, _ := c.LeftOut(ctx, top) // The walk reports a checkout that git cannot tell about.
	byDir := map[string]map[string]bool{}
	for _, name := range paths {
		for ; strings.HasPrefix(name, top+string(filepath.Separator)); name = filepath.Dir(name) {
			dir := filepath.Dir(name)
			if byDir[dir] == nil {
				byDir[dir] = map[string]bool{}
			}
			byDir[dir][filepath.Base(name)] = true
		}
	}
	return byDir
}

func (r Repo) leftOut(ctx context.Context) ([]string, error) {
	if !r.hasSparsePatterns() {
		return nil, nil
	}
	records, err := r.records(ctx, "ls-files", "-z", "-t")
	var paths []string
	for _, record := range records {
		if name, skipped := strings.CutPrefix(record, "S "); skipped && !r.exists(name) {
			paths = append(paths, filepath.Join(r.Top, name))
		}
	}
	return paths, err
}

// hasSparsePatterns spares an ordinary run the start of a program.
// https://git-scm.com/docs/gitrepository-layout/2.39.0
func (r Repo) hasSparsePatterns() bool {
	gitDir := filepath.Join(r.Top, ".git")
	if pointer, err := os.ReadFile(gitDir); err == nil {
		gitDir = strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:"))
	}
	if !filepath.IsAbs(gitDir) {
		gitDir = filepath.Join(r.Top, gitDir)
	}
	_, err := os.Stat(filepath.Join(gitDir, "info", "sparse-checkout"))
	return err == nil
}
