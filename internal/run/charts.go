package run

import (
	"cmp"
	"context"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// chartsOf returns a target's configured charts.
func (j *Job) chartsOf(t config.Target) []helm.Chart {
	charts := make([]helm.Chart, len(t.Charts))
	library := new(helm.Library)
	for i, c := range t.Charts {
		charts[i] = helm.Chart{
			Tree: j.tree.From(c.Path.Name), Path: c.Path.Name, Remotes: j.remotes, Values: helm.ReadLayers(j.tree, config.Names(c.Values)...),
			Release: c.Release, Namespace: cmp.Or(c.Namespace, j.Namespace, t.Namespace), Library: library,
		}
	}
	return charts
}

// addCharts adds to what was found the objects of the target's charts.
func (j *Job) addCharts(ctx context.Context, t config.Target, found *walker.Found) error {
	results, err := j.renderCharts(ctx, t, found)
	for i, result := range results {
		found.Drop(result.Reads)
		chart := walker.Part{Path: j.tree.RealPath(t.Charts[i].Path.Name), Input: result.Input}
		for _, values := range t.Charts[i].Values {
			chart.Reads = append(chart.Reads, j.tree.RealPath(values.Name))
		}
		found.Add(chart)
	}
	return err
}

// renderCharts renders the target's charts, and those of its kustomizations, for the cluster that all this makes, until
// neither changes.
func (j *Job) renderCharts(ctx context.Context, t config.Target, found *walker.Found) ([]derive.Result, error) {
	// Each round can only add the CRDs that a chart renders if it sees another's.
	const maxRounds = 8
	snapshots, err := j.readSnapshots(ctx, t)
	if err != nil {
		return nil, err
	}
	charts := derive.Charts{}
	var parents []*manifest.Object
	for _, chart := range j.chartsOf(t) {
		parents = append(parents, charts.Add(chart))
	}
	for round := 1; ; round++ {
		start := derive.Start{Objects: slices.Concat(snapshots.Objects, found.Objects(), parents)}
		outcome, err := derive.Run(ctx, []derive.Deriver{charts}, start)
		if err != nil || round == maxRounds || !found.RendersCharts() {
			return outcome.Results, err
		}
		var derived []*manifest.Object
		for _, result := range outcome.Results {
			derived = append(derived, result.Objects...)
		}
		clusterOf := func(objects []*manifest.Object) helm.Cluster {
			return derive.ClusterOf(slices.Concat(snapshots.Objects, objects, derived))
		}
		if rebuilt, err := found.BuildFor(ctx, cmp.Or(j.Namespace, t.Namespace), clusterOf); err != nil || !rebuilt {
			return outcome.Results, err
		}
	}
}
