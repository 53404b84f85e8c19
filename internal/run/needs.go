package run

import (
	"context"
	"fmt"
	"os"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// Needs is what one reading of a job's inputs asked for.
type Needs struct {
	// Asked holds the alternatives of each remote that has no stand-in, whether or not it was at hand.
	Asked [][]remote.Request
	// Missing holds each place that asks for a remote which was not at hand.
	Missing []Place
	// Targets names the clusters that were read.
	Targets []string
	// Files and Objects count what was read.
	Files, Objects int
	// IsPartial says that some other input could not be read, and so might ask for more.
	IsPartial bool
}

// Place is a problem of one target.
type Place struct {
	Target string
	manifest.Problem
}

// Needs reads the job's inputs as an audit does, with these pins in place of the lock's, and runs no policy. Each call
// looks in the cache afresh.
func (j *Job) Needs(ctx context.Context, pins func(remote.Request) (remote.Pin, bool)) (Needs, error) {
	j.remotes = j.remotes.Afresh(pins)
	j.snapshots = &snapshotCache{}
	j.fetches = true
	parts, err := eachCluster(ctx, j, func(c cluster) (Needs, error) { return needsOf(c), nil })
	all := Needs{Asked: j.remotes.Asked()}
	for _, part := range parts {
		all.Missing = append(all.Missing, part.Missing...)
		all.Targets = append(all.Targets, part.Targets...)
		all.Files += part.Files
		all.Objects += part.Objects
		all.IsPartial = all.IsPartial || part.IsPartial
	}
	if j.commit != nil && j.commit.Err() != nil {
		err = j.commit.Err()
	}
	return all, err
}

func needsOf(c cluster) Needs {
	needs := Needs{Targets: []string{c.Name}, Files: c.Input.Files, Objects: len(c.Input.Objects)}
	for _, p := range c.Input.Problems {
		switch {
		case p.Rule == manifest.RuleNotFetched:
			needs.Missing = append(needs.Missing, Place{c.Name, p})
		case p.Lost || p.Rule == manifest.RuleBuildFailed:
			needs.IsPartial = true
		}
	}
	return needs
}

// CheckRereadable refuses the paths that Needs cannot read, or could read only once.
func (j *Job) CheckRereadable() error {
	if err := j.checkPaths(); err != nil {
		return err
	}
	paths := j.commonSnapshots()
	for _, t := range j.Targets {
		paths = append(paths, pathsOf(t)...)
	}
	for _, path := range paths {
		if isPipe(path.Name) {
			return path.At.Errorf("%s is a pipe, and the inputs are read again after each round of downloads; name a file, or -", path.Name)
		}
	}
	return nil
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&os.ModeNamedPipe != 0
}

// OpenBase returns the job for the merge base of Base, and a function that releases it.
func (j *Job) OpenBase(ctx context.Context) (base *Job, release func(), err error) {
	repo, id, err := j.mergeBase(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("--base: %w", err)
	}
	commit, err := repo.Commit(ctx, id)
	release = past{commit: commit}.close
	if err != nil {
		release()
		return nil, nil, fmt.Errorf("--base: %w", err)
	}
	base, _ = j.baseJob(ctx, commit)
	return base, release, nil
}

// ReportOn returns a report whose only findings are these problems. It loads no policy of the user's.
func ReportOn(needs Needs, problems []Place) (*finding.Report, error) {
	eng, err := engine.New(engine.Options{})
	if err != nil {
		return nil, err
	}
	r := &finding.Report{
		Version: finding.FormatVersion, Rules: eng.Rules(), Targets: needs.Targets,
		Summary: finding.Summary{Files: needs.Files, Objects: needs.Objects},
	}
	for _, p := range problems {
		r.Findings = append(r.Findings, eng.Finding(p.Target, p.Problem))
	}
	r.Findings = engine.Ordered(r.Findings)
	return mergeDuplicates(r), nil
}
