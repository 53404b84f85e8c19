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
	chart.KubeVersion = serverVersion(seen)
	chart.CustomAPIs = helm.APIsOf(seen(manifest.CRDType))
	rendered, err := chart.Render(ctx)
	result := Result{Input: rendered}
	for _, path := range append([]string{chart.Path}, chart.Values...) {
		result.Reads = append(result.Reads, chart.Tree.RealPath(path))
	}
	return result, err
}

// serverVersion returns the Kubernetes version in the first snapshot that has one, or "".
func serverVersion(seen Lookup) string {
	var objects []*manifest.Object
	for _, typ := range constraint.SnapshotTypes() {
		objects = append(objects, seen(typ)...)
	}
	return constraint.ServerVersion(constraint.Snapshots(objects))
}
