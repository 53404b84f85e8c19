package run

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/run/compare"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/dirs"
)

// A cluster is ready for the engine.
type cluster struct {
	engine.Target
	// emptiness is set if no manifest was read for it.
	emptiness *manifest.Problem
	// These are as in walker.Cluster.
	followed, isUndeployed bool
	entry                  string
}

// read returns the clusters that a target makes.
func (j *Job) read(ctx context.Context, t config.Target) ([]cluster, error) {
	listing, err := j.list(ctx, t)
	if err != nil {
		return nil, err
	}
	divide := j.divideByDeployers
	if j.NoFollow {
		divide = j.divideByFiles
	}
	groups, err := divide(ctx, t, listing)
	if err != nil {
		return nil, err
	}
	var clusters []cluster
	for _, group := range groups {
		part := t
		part.Name = j.nameOf(compare.Target{Family: t.Name, Part: group.Part})
		if group.IsAway {
			part.Snapshots = nil
		}
		c, err := j.cluster(ctx, part, group.Input)
		if err != nil {
			return nil, err
		}
		c.followed = group.Followed
		c.entry = group.Entry
		c.isUndeployed = group.IsUndeployed
		if c.isUndeployed {
			c.NodePools = nil // What nothing deploys runs on no node.
		}
		clusters = append(clusters, c)
	}
	return clusters, nil
}

func (j *Job) list(ctx context.Context, t config.Target) (*walker.Listing, error) {
	opts := j.walkOptions(slices.Concat(j.commonExclusions(j.Config), t.Exclude))
	opts.Omit = slices.Concat(opts.Omit, config.Names(t.Snapshots), config.Names(j.commonSnapshots()))
	opts.SourceDir = j.SourceDir
	if len(j.Targets) == 1 && j.Progress != nil {
		opts.Progress = func(done, total int) { j.progress("reading: %d of %d files", done, total) }
	}
	return walker.List(ctx, config.Names(t.Paths), opts)
}

// divideByFiles follows nothing but the target's charts.
func (j *Job) divideByFiles(ctx context.Context, t config.Target, listing *walker.Listing) ([]walker.Cluster, error) {
	found, err := listing.Read(ctx)
	if err == nil {
		err = j.addCharts(ctx, t, found)
	}
	if err != nil {
		return nil, err
	}
	return j.clustersOf(t, found), nil
}

// clustersOf keeps overlays apart if they disagree, or if the job is to split the target.
func (j *Job) clustersOf(t config.Target, found *walker.Found) []walker.Cluster {
	if slices.Contains(j.split, t.Name) {
		return found.Apart(cmp.Or(j.Namespace, t.Namespace))
	}
	return found.Clusters(cmp.Or(j.Namespace, t.Namespace))
}

func (j *Job) walkOptions(exclusions []config.Exclusion) walker.Options {
	omit := j.ownFiles
	if j.Config.File != "" {
		omit = append(slices.Clip(omit), j.Config.File)
	}
	return walker.Options{
		Tree: j.tree, Stdin: j.stdin(), StdinName: j.StdinName,
		Omit: omit, Excludes: anyNames(exclusions), Checkouts: j.checkouts, Remotes: j.remotes,
	}
}

// cluster puts a target's snapshots before its manifests, and applies the request's settings.
func (j *Job) cluster(ctx context.Context, t config.Target, manifests manifest.Input) (cluster, error) {
	in, err := j.readSnapshots(ctx, t)
	manifests = withoutConfigs(manifests)
	emptiness := j.emptiness(t, manifests, in)
	in.Append(manifests)
	criteria := map[string]string{}
	maps.Copy(criteria, t.Criteria)
	maps.Copy(criteria, j.Criteria)
	target := engine.Target{
		Name: t.Name, Namespace: cmp.Or(j.Namespace, t.Namespace, "default"), Criteria: criteria,
		NodePools: j.Config.NodePoolsOf(t), Input: in, Level: j.Config.Level,
	}
	return cluster{Target: target, emptiness: emptiness}, err
}

// holdsSnapshot reports whether one of a target's snapshots lies in its own paths, which are then not empty.
func (j *Job) holdsSnapshot(t config.Target) bool {
	return slices.ContainsFunc(slices.Concat(t.Snapshots, j.commonSnapshots()), func(snapshot config.Path) bool {
		return snapshot.Name != StdinPath && !snapshot.IsRemote && slices.ContainsFunc(t.Paths, func(path config.Path) bool {
			return dirs.Contains(j.tree.RealPath(path.Name), j.tree.RealPath(snapshot.Name))
		})
	})
}

// withoutConfigs skips this program's own configurations, whatever their files are called.
func withoutConfigs(in manifest.Input) manifest.Input {
	if !slices.ContainsFunc(in.Objects, config.IsConfig) {
		return in
	}
	out := in
	out.Objects, out.Skipped = nil, slices.Clone(in.Skipped)
	for _, o := range in.Objects {
		if !config.IsConfig(o) {
			out.Objects = append(out.Objects, o)
			continue
		}
		start := o.Origin.Start()
		out.Skipped = append(out.Skipped, manifest.Skip{File: start.File, Line: start.Line, Reason: "a configuration of audit"})
	}
	return out
}
