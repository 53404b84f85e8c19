package walker

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// A build is the latest of one root.
type build struct {
	of   *kustomize.Kustomization
	last kustomize.Built
}

func (p *Found) build(ctx context.Context, root int, cluster helm.Cluster) error {
	b := &p.builds[root]
	built, err := b.of.BuildFor(ctx, cluster)
	b.last = built
	// The kustomize command shows a chart no CRD. Some repositories count on that, and write out the objects that the
	// chart would add if it saw one.
	if blind := (helm.Cluster{KubeVersion: cluster.KubeVersion}); err == nil && built.Failed && !built.HoldsFor(blind) {
		built, err = b.of.BuildFor(ctx, blind)
	}
	built.Files = p.roots[root].Input.Files
	p.roots[root].Input = built.Input
	return err
}

// RendersCharts reports whether any build has a chart.
func (p *Found) RendersCharts() bool {
	return slices.ContainsFunc(p.builds, func(b build) bool { return b.last.HasCharts() })
}

// BuildFor builds again the kustomizations with a chart that may render differently for the cluster, and reports whether
// there are any. Find builds for a cluster of which nothing is known.
func (p *Found) BuildFor(ctx context.Context, cluster helm.Cluster) (bool, error) {
	var stale []int
	for i, b := range p.builds {
		if !b.last.HoldsFor(cluster) {
			stale = append(stale, i)
		}
	}
	errs := make([]error, len(stale))
	parallel.For(runtime.GOMAXPROCS(0), len(stale), func(i int) { errs[i] = p.build(ctx, stale[i], cluster) })
	return len(stale) > 0, cmp.Or(errs...)
}
