package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/dirs"
)

// snapshotCache lets targets share one reading of a snapshot, which may be large, or a pipe that can be read only once.
type snapshotCache = once.Results[string, manifest.Input]

// readSnapshots reads each file once, however the snapshots overlap. One that the target also names as a path is left
// to be read as manifests.
func (j *Job) readSnapshots(ctx context.Context, t config.Target) (manifest.Input, error) {
	paths, remotes := splitSnapshots(slices.Concat(j.Config.Snapshots, t.Snapshots, config.Snapshots(j.Snapshots...)))
	// The remotes come first, so that an export from the cluster replaces what a repository says of the same object.
	var all manifest.Input
	for _, snapshot := range remotes {
		in, err := j.readRemoteSnapshot(ctx, snapshot)
		if err != nil {
			return all, snapshot.At.Errorf("%v", err)
		}
		all.Append(in)
	}
	if len(paths) == 0 {
		return all, nil
	}
	resolved := make([]string, 0, len(paths)+len(t.Paths))
	for _, path := range slices.Concat(paths, t.Paths) {
		resolved = append(resolved, j.tree.RealPath(path.Name))
	}
	for i, path := range paths {
		if slices.Contains(resolved[:i], resolved[i]) || slices.Contains(resolved[len(paths):], resolved[i]) {
			continue
		}
		inner := slices.DeleteFunc(slices.Clone(resolved[:len(paths)]), func(other string) bool { return other == resolved[i] || !dirs.Contains(resolved[i], other) })
		in, err := j.readSnapshot(ctx, path.Name, resolved[i], inner)
		if err != nil {
			return all, path.At.Errorf("%v", err)
		}
		all.Append(in)
	}
	return all, nil
}

func (j *Job) readSnapshot(ctx context.Context, name, resolved string, omit []string) (manifest.Input, error) {
	// A snapshot that serves the base as well is reported by its own name, whichever side asks first.
	if j.head != nil && !j.commit.Has(resolved) {
		j = j.head
	}
	return j.snapshots.Get(fmt.Sprintf("%q %q", resolved, omit), func() (manifest.Input, error) {
		opts := j.walkOptions(j.commonExclusions(j.Config))
		opts.Omit = slices.Concat(opts.Omit, omit)
		in, err := walker.Read(ctx, []string{name}, opts)
		in = asSnapshot(in)
		lost := slices.ContainsFunc(in.Problems, func(p manifest.Problem) bool { return p.Lost })
		if len(in.Objects)+len(omit) == 0 && !in.HasList && !lost {
			in.Problems = append(in.Problems, emptySnapshot(cmp.Or(in.First, name)))
		}
		return in, err
	})
}

// emptySnapshot reports a snapshot in which nothing was recognised, as when the command that wrote it failed. The quotas
// and pods that it was meant to hold are missing from every sum.
func emptySnapshot(file string) manifest.Problem {
	return manifest.Problem{
		Rule: manifest.RuleNoObjects, Subject: "snapshot", Lost: true,
		Message:  fmt.Sprintf("the snapshot %q holds no Kubernetes object", file),
		Help:     `Write it again with "-o yaml" or "-o json", and check that the command succeeds.`,
		Location: manifest.Location{File: file, Line: 1},
	}
}

// asSnapshot marks the objects, and keeps only the problems which say that some of the snapshot could not be read.
func asSnapshot(in manifest.Input) manifest.Input {
	in = withoutConfigs(in)
	for _, o := range in.Objects {
		o.Snapshot = true
	}
	in.Problems = slices.DeleteFunc(in.Problems, func(p manifest.Problem) bool {
		return !p.Lost && !slices.Contains([]string{document.RuleDroppedContent, document.RuleNotAManifest, document.RuleUnrendered, manifest.RuleNotFetched}, p.Rule)
	})
	return in
}
