package run

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/run/compare"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// A cluster is ready for the engine.
type cluster struct {
	engine.Target
	// emptiness is set if no manifest was read for it.
	emptiness *manifest.Problem
	// followed is as in walker.Cluster.
	followed bool
}

// read returns the clusters that a target makes.
func (j *Job) read(ctx context.Context, t config.Target) ([]cluster, error) {
	found, err := j.find(ctx, t)
	if err != nil {
		return nil, err
	}
	results, err := j.settle(ctx, t, found)
	if err != nil {
		return nil, err
	}
	var clusters []cluster
	for _, group := range byDestination(found, results, cmp.Or(j.Namespace, t.Namespace), slices.Contains(j.split, t.Name)) {
		part := t
		part.Name = j.nameOf(compare.Target{Family: t.Name, Part: group.Part})
		group.Input.Objects = derive.MarkFollowed(group.Input.Objects, results)
		c, err := j.cluster(ctx, part, group.Input)
		if err != nil {
			return nil, err
		}
		c.followed = group.Followed
		clusters = append(clusters, c)
	}
	return clusters, nil
}

func (j *Job) find(ctx context.Context, t config.Target) (*walker.Found, error) {
	opts := j.walkOptions(slices.Concat(j.commonExclusions(j.Config), t.Exclude))
	opts.Omit = slices.Concat(opts.Omit, config.Names(t.Snapshots), config.Names(j.commonSnapshots()))
	opts.SourceDir = j.SourceDir
	if len(j.Targets) == 1 && j.Progress != nil {
		opts.Progress = func(done, total int) { j.progress("reading: %d of %d files", done, total) }
	}
	return walker.Find(ctx, config.Names(t.Paths), opts)
}

// settle derives, and renders the charts of kustomizations for the cluster that all this makes, until neither changes.
func (j *Job) settle(ctx context.Context, t config.Target, found *walker.Found) ([]derive.Result, error) {
	// Each round can only add the CRDs that a chart renders if it sees another's.
	const maxRounds = 8
	snapshots, err := j.readSnapshots(ctx, t)
	if err != nil {
		return nil, err
	}
	for round := 1; ; round++ {
		results, err := j.derive(ctx, t, found)
		if err != nil || round == maxRounds || !found.RendersCharts() {
			return results, err
		}
		var derived []*manifest.Object
		for _, result := range results {
			if result.Destination == "" {
				derived = append(derived, result.Objects...)
			}
		}
		clusterOf := func(objects []*manifest.Object) helm.Cluster {
			return derive.ClusterOf(func(typ string) []*manifest.Object {
				return slices.DeleteFunc(slices.Concat(snapshots.Objects, objects, derived), func(o *manifest.Object) bool { return o.Type() != typ })
			})
		}
		if rebuilt, err := found.BuildFor(ctx, cmp.Or(j.Namespace, t.Namespace), clusterOf); err != nil || !rebuilt {
			return results, err
		}
	}
}

// derive follows a target's charts, and whatever else among its objects deploys others.
func (j *Job) derive(ctx context.Context, t config.Target, found *walker.Found) ([]derive.Result, error) {
	snapshots, err := j.readSnapshots(ctx, t)
	if err != nil {
		return nil, err
	}
	objects := slices.Concat(snapshots.Objects, found.Objects())
	charts := derive.Charts{}
	for _, c := range t.Charts {
		objects = append(objects, charts.Add(helm.Chart{
			Tree: j.tree.From(c.Path.Name), Path: c.Path.Name, Remotes: j.remotes, Values: helm.ReadLayers(j.tree, config.Names(c.Values)...),
			Release: c.Release, Namespace: cmp.Or(c.Namespace, j.Namespace, t.Namespace),
		}))
	}
	return derive.Run(ctx, []derive.Deriver{charts}, objects)
}

// byDestination groups what was found and derived into clusters. Those of the walk come first. Split keeps
// its kustomizations apart even if they agree.
func byDestination(found *walker.Found, results []derive.Result, namespace string, split bool) []walker.Cluster {
	var elsewhere []walker.Cluster
	for _, result := range results {
		found.Drop(result.Reads)
		switch i := slices.IndexFunc(elsewhere, func(c walker.Cluster) bool { return c.Part == result.Destination }); {
		case result.Destination == "":
			found.Add(result.Input)
		case i < 0:
			elsewhere = append(elsewhere, walker.Cluster{Part: result.Destination, Input: result.Input, Followed: true})
		default:
			elsewhere[i].Input.Append(result.Input)
		}
	}
	if split {
		return append(found.Apart(namespace), elsewhere...)
	}
	return append(found.Clusters(namespace), elsewhere...)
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
	target := engine.Target{Name: t.Name, Namespace: cmp.Or(j.Namespace, t.Namespace, "default"), Criteria: criteria, Input: in}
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
