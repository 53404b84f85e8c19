package run

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// auditBase runs the job again, on the same paths of a tree in which the commit stands in for the work tree.
func (j *Job) auditBase(ctx context.Context, eng *engine.Engine, repo gitrev.Repo, id string) (past, error) {
	commit, err := repo.Commit(ctx, id)
	if err != nil {
		return past{commit: commit}, err
	}
	base, cfg := j.baseJob(ctx, commit)
	state, err := base.state(ctx, eng)
	if err == nil {
		base.applyConfig(&state.State)
	}
	state.Unselected = j.unselected(cfg)
	return past{state, cfg, commit, base}, cmp.Or(commit.Err(), err)
}

// baseJob returns the job for a commit, and the configuration that it had.
func (j *Job) baseJob(ctx context.Context, commit *gitrev.Commit) (*Job, *config.Config) {
	tree := j.tree.Mount(commit.Top, commit)
	base := &Job{Request: j.Request, Now: j.Now, ownFiles: j.ownFiles, checkouts: j.checkouts, tree: tree, configTree: tree, snapshots: &snapshotCache{}, head: j, commit: commit}
	base.diff = j.diff
	cfg := base.earlierConfig(ctx)
	base.planBase(ctx, cfg)
	return base, cfg
}

// earlierConfig returns the configuration as it was at the base, since a change to a target's paths or values is a change
// like any other. Where there was none, or a broken one, it is empty. One that git will never hold serves both sides.
func (j *Job) earlierConfig(ctx context.Context) *config.Config {
	now := j.head.Config
	if now.File != "" && j.isGenerated(ctx, now.File) {
		return now
	}
	if name := cmp.Or(j.ConfigFile, j.findConfig(j.isCommitted)); name != "" && j.isCommitted(name) {
		text, _ := j.tree.From(name).ReadFile(name, config.MaxSize) // No text does not parse either.
		if cfg, err := config.Parse(j.head.tree.ReportPath(name), text, filepath.Dir(name)); err == nil {
			cfg.File = name
			return cfg
		}
	}
	return &config.Config{Dir: now.Dir}
}

// planBase gives the base's job its targets. Where the earlier configuration had none, today's stand in.
func (j *Job) planBase(ctx context.Context, was *config.Config) {
	head := j.head
	// A first configuration describes the cluster that both sides go to.
	described := was
	if was.File == "" {
		described = head.Config
	}
	// Levels are today's, so that raising one does not make old findings new.
	j.Config = &config.Config{
		Dir: was.Dir, File: was.File, Rules: head.Config.Rules, Waivers: was.Waivers, Exclude: was.Exclude,
		Snapshots: j.earlierSnapshots(ctx, described.Snapshots), NodePools: described.NodePools,
	}
	j.planBaseRemotes(ctx, was)
	j.Snapshots = config.Names(j.earlierSnapshots(ctx, config.Snapshots(head.Snapshots...)))
	for _, t := range head.earlierTargets(was) {
		if was.File != "" && len(was.Targets) == 0 {
			t.NodePools = nil // Today's target stands in, and the base had the pools of its spec.
		}
		j.Targets = append(j.Targets, j.earlierTarget(ctx, t))
	}
	if head.usesConfigTargets() {
		j.Config.Targets = j.Targets
	}
}

// earlierTargets returns the targets of an earlier configuration that the job's are compared with.
func (j *Job) earlierTargets(was *config.Config) []config.Target {
	if !j.usesConfigTargets() || len(was.Targets) == 0 {
		return j.Targets
	}
	formerly := j.renamedTargets(was)
	gone := slices.DeleteFunc(targetsNotIn(was, j.Config), func(t config.Target) bool {
		return slices.Contains(slices.Collect(maps.Values(formerly)), t.Name)
	})
	var targets, added []config.Target
	for _, t := range j.Targets {
		if earlier := was.Target(cmp.Or(formerly[t.Name], t.Name)); earlier != nil {
			targets = append(targets, *earlier)
			continue
		}
		// A new target was only its snapshots.
		t.Paths = nil
		t.Charts = nil
		t.Destination = nil
		added = append(added, t)
	}
	// A target may have been renamed together with its directory, which only its content can tell.
	if len(gone) > 0 && (len(added) > 0 || j.listsRemovedTargets()) {
		return append(targets, gone...)
	}
	return append(targets, added...)
}

// earlierTarget returns what the base has of a target. A path that it lacks is compared with nothing.
func (j *Job) earlierTarget(ctx context.Context, t config.Target) config.Target {
	t.Snapshots = j.earlierSnapshots(ctx, t.Snapshots)
	t.Paths = keep(t.Paths, func(path config.Path) bool {
		committed := j.isCommitted(path.Name)
		if !committed && j.head.Warn != nil && j.isGenerated(ctx, path.Name) {
			j.head.Warn(path.Name + " is not kept in git, so it is compared with nothing; --baseline can compare it")
		}
		return committed
	})
	t.Charts = keep(t.Charts, func(chart config.Chart) bool { return j.isCommitted(chart.Path.Name) })
	for i, chart := range t.Charts {
		t.Charts[i].Values = keep(chart.Values, func(file config.Path) bool {
			return j.isCommitted(file.Name) || j.head.isReadable(file) && j.isGenerated(ctx, file.Name)
		})
	}
	return t
}

// earlierSnapshots returns the snapshots that the base has a copy of, and those that git does not keep. These describe
// the cluster that both sides go to, and serve both. A remote is the base's own request.
func (j *Job) earlierSnapshots(ctx context.Context, paths []config.Path) []config.Path {
	return keep(paths, func(path config.Path) bool {
		return path.Name == StdinPath || path.IsRemote || j.isCommitted(path.Name) ||
			j.head.isReadable(path) && !j.commit.Tracked(ctx, source.RealPath(path.Name))
	})
}

// keep returns a new list of the items that pass a test.
func keep[T any](items []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !test(item) })
}

func (j *Job) isCommitted(path string) bool { return j.commit.Has(j.tree.RealPath(path)) }

// isGenerated reports whether a path exists today, and is of a kind that git will never hold.
func (j *Job) isGenerated(ctx context.Context, path string) bool {
	_, err := os.Stat(path)
	resolved := source.RealPath(path)
	return err == nil && (!j.commit.Contains(resolved) || j.commit.Ignored(ctx, resolved))
}
