package derive

import (
	"context"
	"path/filepath"

	"github.com/manifest-audit/audit/internal/domain/constraint"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// Charts is the deriver of a target's configured charts. No manifest stands for those, so Add makes one for each.
type Charts map[*manifest.Object]helm.Chart

const chartKind = "configured chart"

// Add returns the object that stands for a chart. It is for Run, and does not belong in an inventory.
func (charts Charts) Add(chart helm.Chart) *manifest.Object {
	parent := &manifest.Object{Kind: chartKind, Name: filepath.Base(chart.Path), Origin: manifest.RenderedFrom(chart.Home())}
	charts[parent] = chart
	return parent
}

// Types implements Deriver.
func (Charts) Types() []string { return []string{chartKind} }

// Derive implements Deriver. A configured chart is taken to be deployed by `helm install`.
func (charts Charts) Derive(ctx context.Context, parent *manifest.Object, seen Lookup) (Result, error) {
	chart := charts[parent]
	chart.HooksInTurn = true
	chart.ReleaseSecret = true
	chart.Cluster = ClusterOf(seen)
	rendering, err := chart.Template(ctx)
	if err != nil {
		return Result{}, err
	}
	result := Result{Reads: rendering.Reads.Charts}
	for _, layer := range chart.Values {
		result.Reads = append(result.Reads, layer.Path)
	}
	result.Input, err = rendering.Input()
	return result, err
}

// ClusterOf returns what a chart can tell about the cluster that has the objects.
func ClusterOf(seen Lookup) helm.Cluster {
	return helm.Cluster{KubeVersion: serverVersion(seen), CustomAPIs: helm.APIsOf(seen(manifest.CRDType))}
}

// serverVersion returns the Kubernetes version in the first snapshot that has one, or "".
func serverVersion(seen Lookup) string {
	var objects []*manifest.Object
	for _, typ := range constraint.SnapshotTypes() {
		objects = append(objects, seen(typ)...)
	}
	return constraint.ServerVersion(constraint.Snapshots(objects))
}
