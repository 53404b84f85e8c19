// Package run is what lies between a command line and the engine: it works out the targets, reads and audits them in
// parallel, applies the configuration's levels and waivers, compares with an earlier state, and writes the reports.
package run

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/manifest-audit/audit/internal/derive/flux/artifact"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
	"github.com/manifest-audit/audit/internal/run/compare"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// DefaultTarget names the one target of a run that is given paths.
const DefaultTarget = "default"

// StdinPath is the path that stands for standard input.
const StdinPath = walker.StdinPath

// Request is what a command line asks for. Every field may be empty.
type Request struct {
	Paths []string
	// Exclude holds globs, relative to the working directory, of what no walk enters.
	Exclude []string
	// ConfigFile replaces the search for .audit.yaml, and Only picks some of its targets.
	ConfigFile string
	Only       []string
	// Root replaces the search for the repository root.
	Root string
	// AllowPaths are directories outside the repository that its files may name.
	AllowPaths []string
	// Tracked leaves out the files that git neither tracks nor ignores.
	Tracked bool
	// NoFollow leaves the objects of Flux and Argo CD as they are, and does not look for what they deploy.
	NoFollow bool
	// Snapshots add to those of the configuration. Namespace and Criteria override its targets'.
	Snapshots []string
	Namespace string
	Criteria  map[string]string
	// Sources stand in for remotes, and win over those of the configuration. Cache is where fetched remotes are.
	Sources []config.Source
	Cache   string
	// Stdin is what StdinPath holds, StdinName what to call it, and SourceDir what it was rendered from.
	Stdin     []byte
	StdinName string
	SourceDir string
	// Base is a git revision to compare with, and Baseline an earlier JSON report.
	Base     string
	Baseline string
	// Fixes says that Suggest or Fix will follow the audit.
	Fixes bool
	// Policy is about the user's own Rego.
	Policy PolicyRequest

	stdinTooLarge bool
}

// Job is a Request with its root, configuration and targets worked out.
type Job struct {
	// Request's Root is absolute here, with links resolved.
	Request
	// Config is never nil.
	Config  *config.Config
	Targets []config.Target
	// Now decides which waivers have expired.
	Now time.Time
	// Progress, if set, is told what the job is doing, from any goroutine.
	Progress func(status string)
	// Warn, if set, is told what the user should know that is no finding.
	Warn func(message string)

	// tree holds the files of the repository, and configTree those that the configuration may name.
	tree, configTree *source.Tree
	snapshots        *snapshotCache
	checkouts        *gitrev.Checkouts
	artifacts        artifact.Cache
	// remotes finds what the repository names and does not hold, at the versions that lock pins.
	remotes *remote.Resolver
	lock    remote.Lock
	// fetches says that the job reads its inputs to learn which remotes they need.
	fetches bool
	// skipsAdvice says that the job only verifies a fix.
	skipsAdvice bool
	// ownFiles lists the run's reports and baseline, which a walk must not take for manifests.
	ownFiles []string
	// split names the targets whose kustomizations are audited apart, even if they could be one cluster.
	split []string
	// deleted holds, by target, what is left out of its snapshots because the change deletes it.
	deleted map[string]compare.Deleted
	// named holds the compare.Target of each name that a target was given.
	named sync.Map
	// diff, if set, asks for the rendered change since the base.
	diff *diffRequest
	// head, if set, is the job for which this one audits commit, the base.
	head   *Job
	commit *gitrev.Commit
}

// Configure finds the repository root and the configuration, which is all that a job needs to load its policies.
func Configure(ctx context.Context, req Request) (*Job, error) {
	job, err := newJob(ctx, req)
	if err != nil {
		return nil, err
	}
	return job, job.loadConfig()
}

// Plan is Configure for a job that reads manifests. It also reads the lock, and decides on the targets.
func Plan(ctx context.Context, req Request) (*Job, error) {
	job, err := Configure(ctx, req)
	if err != nil {
		return nil, err
	}
	if err := job.planRemotes(); err != nil {
		return nil, err
	}
	switch {
	case len(req.Only) > 0:
		err = job.pickTargets()
	case job.usesConfigTargets():
		job.Targets = job.Config.Targets
	default:
		job.Targets = []config.Target{job.defaultTarget()}
	}
	return job, err
}

// defaultTarget is the one target of a run that does not use those of a configuration.
func (j *Job) defaultTarget() config.Target {
	if len(j.Paths) == 0 {
		return config.Target{Name: DefaultTarget, Paths: config.Paths(".")}
	}
	return config.Target{Name: DefaultTarget, Paths: config.Paths(j.Paths...)}
}

// newJob starts a job with no targets and no configuration.
func newJob(ctx context.Context, req Request) (*Job, error) {
	if req.Namespace != "" && !config.ValidNamespace(req.Namespace) {
		return nil, fmt.Errorf("%q is not a namespace name", req.Namespace)
	}
	if slices.Contains(req.Paths, StdinPath) && slices.Contains(req.Snapshots, StdinPath) {
		return nil, errors.New("standard input cannot be both a path and a snapshot")
	}
	if _, err := req.exclusions(); err != nil {
		return nil, err
	}
	tree, err := req.openTree(ctx)
	if err != nil {
		return nil, err
	}
	req.Root = tree.Root()
	return &Job{
		Request: req, Config: &config.Config{Dir: "."}, Now: time.Now(),
		tree: tree, configTree: tree, snapshots: &snapshotCache{}, checkouts: &gitrev.Checkouts{},
	}, nil
}

func (j *Job) loadConfig() error {
	path, tree := j.ConfigFile, j.tree
	if path != "" {
		tree = j.tree.From(path).AndRoot()
	} else if path = j.findConfig(j.tree.Has); path == "" {
		return nil
	}
	cfg, err := config.Load(tree, path)
	if err != nil {
		return err
	}
	j.Config = cfg
	j.configTree = tree
	return nil
}

// findConfig returns the way from the working directory to the nearest configuration, or "".
func (j *Job) findConfig(exists func(path string) bool) string {
	here := source.RealPath(".")
	path := config.Find(here, j.Root, exists)
	if relative, err := filepath.Rel(here, path); err == nil {
		return relative
	}
	return path
}

func (j *Job) usesConfigTargets() bool { return len(j.Paths) == 0 && len(j.Config.Targets) > 0 }

// runs reports whether the job audits the configuration's target of this name.
func (j *Job) runs(name string) bool {
	return j.usesConfigTargets() && slices.ContainsFunc(j.Targets, func(t config.Target) bool { return t.Name == name })
}

// unselected returns the targets of a configuration, today's or an earlier one, that the job does not audit.
func (j *Job) unselected(cfg *config.Config) []string {
	var names []string
	for _, t := range cfg.Targets {
		if !j.runs(t.Name) {
			names = append(names, t.Name)
		}
	}
	return names
}

func (j *Job) pickTargets() error {
	if len(j.Paths) > 0 {
		return errors.New("--target picks targets of the configuration, so it cannot be used with paths")
	}
	var names []string
	for _, t := range j.Config.Targets {
		names = append(names, t.Name)
		if slices.Contains(j.Only, t.Name) {
			j.Targets = append(j.Targets, t)
		}
	}
	for _, name := range j.Only {
		switch {
		case len(names) == 0:
			return fmt.Errorf("unknown target %q: no %s with targets was found; name its directory as a path, or run 'audit init'", name, config.FileName)
		case !slices.Contains(names, name):
			return fmt.Errorf("unknown target %q%s", name, suggest.Hint(name, names))
		}
	}
	return nil
}

// commonSnapshots returns the snapshots of every target.
func (j *Job) commonSnapshots() []config.Path {
	return slices.Concat(j.Config.Snapshots, config.Snapshots(j.Snapshots...))
}

// pathsOf returns every file and directory that a target names.
func pathsOf(t config.Target) []config.Path {
	paths := slices.Concat(t.Paths, t.Snapshots)
	for _, chart := range t.Charts {
		paths = append(append(paths, chart.Path), chart.Values...)
	}
	return paths
}

func (j *Job) progress(format string, args ...any) {
	if j.Progress != nil {
		j.Progress(fmt.Sprintf(format, args...))
	}
}
