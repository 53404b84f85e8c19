package gitrev

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Checkouts tells what sparse checkouts lack. It asks git once for each, and not at all for any other work tree. The
// zero value is ready, and safe for concurrent use.
type Checkouts struct {
	leftOut once.Results[string, []string]
}

// LeftOut returns the real paths of the tracked files that the work tree around dir lacks because it is sparse.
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
