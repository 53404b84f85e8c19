package derive

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/manifest-audit/audit/internal/domain/constraint"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// Charts is the deriver of a target's configured charts. No manifest stands for those, so Add makes one for each.
type Charts map[manifest.Value]helm.Chart

const chartKind = "configured chart"

// Add returns the object that stands for a chart. It is for Run, and does not belong in an inventory.
func (charts Charts) Add(chart helm.Chart) *manifest.Object {
	number := manifest.StringValue(strconv.Itoa(len(charts)))
	parent := &manifest.Object{Kind: chartKind, Name: filepath.Base(chart.Path), Value: number, Origin: manifest.RenderedFrom(chart.Home())}
	charts[number] = chart
	return parent
}

// Types implements Deriver.
func (Charts) Types() []string { return []string{chartKind} }

// Derive implements Deriver. A configured chart is taken to be deployed by `helm install`.
func (charts Charts) Derive(ctx context.Context, parent *manifest.Object, seen *Lookup) (Result, error) {
	chart := charts[parent.Value]
	chart.HooksInTurn = true
	chart.ReleaseSecret = true
	rendering, err := seen.Template(ctx, chart, "")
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
func ClusterOf(objects []*manifest.Object) helm.Cluster {
	ofType := func(typ string) []*manifest.Object {
		return slices.DeleteFunc(slices.Clone(objects), func(o *manifest.Object) bool { return o.Type() != typ })
	}
	return helm.Cluster{KubeVersion: serverVersion(ofType), CustomAPIs: helm.APIsOf(ofType(manifest.CRDType))}
}

// serverVersion returns the Kubernetes version in the first snapshot that has one, or "".
func serverVersion(ofType func(string) []*manifest.Object) string {
	var objects []*manifest.Object
	for _, typ := range constraint.SnapshotTypes() {
		objects = append(objects, ofType(typ)...)
	}
	return constraint.ServerVersion(constraint.Snapshots(objects))
}
