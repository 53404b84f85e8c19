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
