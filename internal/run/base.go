package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/run/compare"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// earlier gives the state that a run is compared with.
type earlier func(ctx context.Context, eng *engine.Engine) (past, error)

// findEarlier checks the job's base or baseline, so that a mistake shows before any long work. It returns nil if the
// job has neither.
func (j *Job) findEarlier(ctx context.Context) (earlier, error) {
	switch {
	case j.Base != "" && j.Baseline != "":
		return nil, errors.New("--base and --baseline cannot be used together")
	case j.Baseline != "":
		j.ownFiles = append(j.ownFiles, j.Baseline)
		if _, err := j.tree.From(j.Baseline).Resolve(j.Baseline); err != nil {
			return nil, fmt.Errorf("the baseline %s %w", j.Baseline, err)
		}
		state, err := readBaseline(j.Baseline)
		return func(context.Context, *engine.Engine) (past, error) { return past{outcome: outcome{State: state}}, nil }, err
	case j.Base == "":
		return nil, nil
	}
	repo, commit, err := j.mergeBase(ctx)
	if err != nil {
		return nil, fmt.Errorf("--base: %w", err)
	}
	return func(ctx context.Context, eng *engine.Engine) (past, error) {
		state, err := j.auditBase(ctx, eng, repo, commit)
		if err != nil {
			err = fmt.Errorf("--base: %w", err)
		}
		return state, err
	}, nil
}

// mergeBase returns the commit that the job is compared with, and its repository.
func (j *Job) mergeBase(ctx context.Context) (gitrev.Repo, string, error) {
	repo, err := j.repository(ctx)
	if err != nil {
		return repo, "", err
	}
	commit, err := repo.MergeBase(ctx, j.Base)
	return repo, commit, err
}

func readBaseline(path string) (compare.State, error) {
	file, err := os.Open(path)
	if err != nil {
		return compare.State{}, fmt.Errorf("read the baseline: %w", err)
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	state, err := compare.ParseBaseline(file)
	if err != nil {
		err = fmt.Errorf("read the baseline %s: %w\nwrite one with: audit --format json", path, err)
	}
	return state, err
}

// repository returns the work tree that holds the job's manifests.
func (j *Job) repository(ctx context.Context) (gitrev.Repo, error) {
	var paths []string
	for _, t := range j.Targets {
		for _, path := range t.Paths {
			info, err := os.Stat(path.Name)
			if path.Name == StdinPath || err == nil && !info.IsDir() && !info.Mode().IsRegular() {
				return gitrev.Repo{}, errors.New("piped input has no earlier revision; name the files, or use --baseline")
			}
			paths = append(paths, source.RealPath(path.Name))
		}
	}
	repo, err := gitrev.Open(ctx, j.Root)
	if len(paths) > 0 && (err != nil || !slices.ContainsFunc(paths, repo.Contains)) {
		if root, found := source.WorkTree(paths[0]); found {
			return gitrev.Open(ctx, root)
		}
	}
	return repo, err
}
