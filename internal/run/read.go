package run

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/domain/constraint"
	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// read returns the clusters that a target's files and charts make, ready for the engine.
func (j *Job) read(ctx context.Context, t config.Target) ([]engine.Target, error) {
	opts := j.walkOptions()
	opts.Exclude = slices.Concat(opts.Exclude, config.Names(t.Snapshots), config.Names(j.commonSnapshots()))
	opts.SourceDir, opts.Namespace = j.SourceDir, cmp.Or(j.Namespace, t.Namespace)
	if len(j.Targets) == 1 && j.Progress != nil {
		opts.Progress = func(done, total int) { j.progress("reading: %d of %d files", done, total) }
	}
	if len(t.Charts) > 0 {
		snapshots, err := j.readSnapshots(ctx, t)
		if err != nil {
			return nil, err
		}
		opts.ServerVersion = func(loose []*manifest.Object) string { return serverVersion(slices.Concat(snapshots.Objects, loose)) }
	}
	for _, c := range t.Charts {
		opts.Charts = append(opts.Charts, helm.Chart{
			Tree: j.tree.From(c.Path.Name), Path: c.Path.Name, Values: config.Names(c.Values), Release: c.Release, Namespace: cmp.Or(c.Namespace, opts.Namespace),
		})
	}
	found, err := walker.ReadClusters(ctx, config.Names(t.Paths), opts)
	clusters := make([]engine.Target, len(found))
	for i := 0; i < len(found) && err == nil; i++ {
		part := t
		switch root := found[i].Root; {
		case root != "" && j.usesConfigTargets():
			part.Name += ":" + root
		case root != "":
			part.Name = root
		}
		clusters[i], err = j.cluster(ctx, part, found[i].Input)
	}
	return clusters, err
}

// serverVersion returns the Kubernetes version in the first snapshot among objects that has one, or "".
func serverVersion(objects []*manifest.Object) string {
	types := constraint.SnapshotTypes()
	for _, s := range constraint.Snapshots(slices.DeleteFunc(objects, func(o *manifest.Object) bool { return !slices.Contains(types, o.Type()) })) {
		if version := s.Read("K8s.server.version", false).Readings[0].Value; version != "" {
			return version
		}
	}
	return ""
}

func (j *Job) walkOptions() walker.Options {
	return walker.Options{Tree: j.tree, Stdin: j.stdin(), StdinName: j.StdinName, Exclude: j.Exclude, Lent: j.lent}
}

// cluster puts a target's snapshots before its manifests, and applies the request's settings.
func (j *Job) cluster(ctx context.Context, t config.Target, manifests manifest.Input) (engine.Target, error) {
	in, err := j.readSnapshots(ctx, t)
	manifests = withoutConfigs(manifests)
	// The engine counts a snapshot's objects too, and they must not make up for a renderer that printed nothing.
	if len(manifests.Objects) == 0 && !manifests.MayBeEmpty && len(in.Objects) > 0 && !j.holdsSnapshot(t) {
		in.Problems = append(in.Problems, manifest.Problem{
			Rule:     manifest.RuleNoObjects,
			Message:  "no Kubernetes object was read, apart from those of the snapshots",
			Location: manifest.Location{File: cmp.Or(manifests.First, "."), Line: 1},
		})
	}
	in.Append(manifests)
	in.First, in.MayBeEmpty = manifests.First, manifests.MayBeEmpty
	criteria := map[string]string{}
	maps.Copy(criteria, t.Criteria)
	maps.Copy(criteria, j.Criteria)
	return engine.Target{Name: t.Name, Namespace: cmp.Or(j.Namespace, t.Namespace, "default"), Criteria: criteria, Input: in}, err
}

// holdsSnapshot reports whether one of a target's snapshots lies in its own paths, which are then not empty.
func (j *Job) holdsSnapshot(t config.Target) bool {
	return slices.ContainsFunc(slices.Concat(t.Snapshots, j.commonSnapshots()), func(snapshot config.Path) bool {
		return snapshot.Name != StdinPath && slices.ContainsFunc(t.Paths, func(path config.Path) bool {
			return dirs.Contains(source.RealPath(path.Name), source.RealPath(snapshot.Name))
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
