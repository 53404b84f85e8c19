package run

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/manifest-audit/audit/internal/config"
	"github.com/manifest-audit/audit/internal/constraint"
	"github.com/manifest-audit/audit/internal/document"
	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// read returns the clusters that a target's files and charts make, ready for the engine.
func (j *Job) read(ctx context.Context, t config.Target) ([]engine.Target, error) {
	opts := j.walkOptions()
	opts.Exclude = slices.Concat(opts.Exclude, config.Names(t.Snapshots), config.Names(j.commonSnapshots()))
	opts.SourceDir, opts.Namespace = j.SourceDir, cmp.Or(j.Namespace, t.Namespace)
	if len(t.Charts) > 0 {
		snapshots, err := j.readSnapshots(ctx, t)
		if err != nil {
			return nil, err
		}
		opts.ServerVersion = func(loose []*manifest.Object) string { return serverVersion(slices.Concat(snapshots.Objects, loose)) }
	}
	for _, c := range t.Charts {
		opts.Charts = append(opts.Charts, helm.Chart{
			Path: c.Path.Name, Values: config.Names(c.Values), Release: c.Release, Namespace: cmp.Or(c.Namespace, opts.Namespace),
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
	return walker.Options{Root: j.Root, Stdin: bytes.NewReader(j.Stdin), StdinName: j.StdinName, Exclude: j.Exclude}
}

// cluster puts a target's snapshots before its manifests, and applies the request's settings.
func (j *Job) cluster(ctx context.Context, t config.Target, manifests manifest.Input) (engine.Target, error) {
	in, err := j.readSnapshots(ctx, t)
	manifests = withoutConfigs(manifests)
	// The engine counts a snapshot's objects too, and they must not make up for a renderer that printed nothing.
	if len(manifests.Objects) == 0 && !manifests.MayBeEmpty && len(in.Objects) > 0 && !j.holdsSnapshot(t) {
		in.Problems = append(in.Problems, manifest.Problem{
			Rule:     "input/no-objects",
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
			return within(walker.RealPath(path.Name), walker.RealPath(snapshot.Name))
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

// snapshotCache lets targets share one reading of a snapshot, which may be large, or a pipe that can be read only once.
type snapshotCache struct{ reads sync.Map }

func (j *Job) readSnapshots(ctx context.Context, t config.Target) (manifest.Input, error) {
	var all manifest.Input
	seen := map[string]bool{}
	for _, path := range slices.Concat(j.Config.Snapshots, t.Snapshots, config.Paths(j.Snapshots...)) {
		key := walker.RealPath(path.Name)
		if seen[key] {
			continue
		}
		seen[key] = true
		read, _ := j.snapshots.reads.LoadOrStore(key, sync.OnceValues(func() (manifest.Input, error) {
			// A snapshot that serves the base as well is reported by its own name, whichever side asks first.
			reader := j
			if j.head != nil && !within(j.copyDir, key) {
				reader = j.head
			}
			in, err := walker.Read(ctx, []string{path.Name}, reader.walkOptions())
			if err == nil && len(in.Objects)+len(in.Problems) == 0 && reader.Warn != nil {
				reader.Warn("the snapshot " + path.Name + " holds no object")
			}
			return asSnapshot(in), err
		}))
		in, err := read.(func() (manifest.Input, error))()
		if err != nil {
			return all, path.At.Errorf("%v", err)
		}
		all.Append(in)
	}
	return all, nil
}

// asSnapshot marks the objects, and keeps only the problems which say that some of the snapshot could not be read.
func asSnapshot(in manifest.Input) manifest.Input {
	in = withoutConfigs(in)
	for _, o := range in.Objects {
		o.Snapshot = true
	}
	in.Problems = slices.DeleteFunc(in.Problems, func(p manifest.Problem) bool {
		return !p.Lost && !slices.Contains([]string{document.RuleDroppedContent, document.RuleNotAManifest, document.RuleUnrendered}, p.Rule)
	})
	return in
}
