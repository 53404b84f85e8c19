package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// openTree returns the files of the request's repository.
func (req *Request) openTree(ctx context.Context) (*source.Tree, error) {
	if req.Root != "" && !isDir(req.Root) {
		return nil, fmt.Errorf("the root %s is not a directory", req.Root)
	}
	for _, dir := range req.AllowPaths {
		if !isDir(dir) {
			return nil, fmt.Errorf("--allow-path: %s is not a directory", dir)
		}
	}
	opts := source.Options{Root: req.Root, Allow: req.AllowPaths}
	if req.Tracked {
		var err error
		if opts.Hide, err = req.untracked(ctx); err != nil {
			return nil, fmt.Errorf("--tracked: %w", err)
		}
	}
	return source.New(opts), nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// untracked returns the files that a commit would lack. Those that a flag names are the user's own, and stay.
func (req *Request) untracked(ctx context.Context) ([]string, error) {
	repo, err := gitrev.Open(ctx, cmp.Or(req.Root, "."))
	if err != nil {
		return nil, err
	}
	paths, err := repo.Untracked(ctx)
	own := slices.Concat(req.Snapshots, req.Policy.Paths, req.Policy.Data, []string{req.ConfigFile, req.Baseline})
	for _, s := range req.Sources {
		// A stand-in that says "this repository" does not bring back all of its untracked files.
		if !dirs.Contains(source.RealPath(s.Path.Name), repo.Top) {
			own = append(own, s.Path.Name)
		}
	}
	// The lock need not be committed.
	paths = slices.DeleteFunc(paths, func(path string) bool { return filepath.Base(path) == remote.LockFile })
	for _, named := range own {
		if named != "" {
			resolved := source.RealPath(named)
			paths = slices.DeleteFunc(paths, func(path string) bool { return dirs.Contains(resolved, path) })
		}
	}
	return paths, err
}

// treeFor returns the bounds of whoever named a path.
func (j *Job) treeFor(path config.Path) *source.Tree {
	if path.IsConfigured() {
		return j.configTree
	}
	return j.tree.From(path.Name)
}

// checkPaths refuses the named paths that do not exist or are out of bounds, each at the line that names it.
func (j *Job) checkPaths() error {
	paths := j.commonSnapshots()
	for _, t := range j.Targets {
		paths = append(paths, pathsOf(t)...)
	}
	return j.checkReadable(paths)
}

func (j *Job) checkReadable(paths []config.Path) error {
	var errs config.Errors
	for _, path := range paths {
		if path.Name == StdinPath {
			continue
		}
		if path.IsRemote {
			if _, err := parseSnapshot(path.Name); err != nil {
				errs.Add(path.At, "the snapshot %s %v", remote.Printable(path.Name), err)
			}
			continue
		}
		switch _, err := j.treeFor(path).Stat(path.Name); {
		case source.IsRefused(err):
			errs.Add(path.At, "%s %v", path.Name, err)
		case err != nil:
			errs.Add(path.At, "cannot read %s: %v", path.Name, err)
		}
	}
	return errs.Err()
}
