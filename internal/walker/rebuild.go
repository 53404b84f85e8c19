package walker

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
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

// BuildFor builds again the kustomizations with a chart that may render differently for their cluster, and reports whether
// there are any. Find builds for a cluster of which nothing is known. clusterOf is given the objects that were found for
// a cluster, and those without a namespace are taken to be in the given one.
func (p *Found) BuildFor(ctx context.Context, namespace string, clusterOf func([]*manifest.Object) helm.Cluster) (bool, error) {
	clusters := p.clustersOfRoots(namespace, clusterOf)
	var stale []int
	for i, b := range p.builds {
		if !b.last.HoldsFor(clusters[i]) {
			stale = append(stale, i)
		}
	}
	errs := make([]error, len(stale))
	parallel.For(runtime.GOMAXPROCS(0), len(stale), func(i int) { errs[i] = p.build(ctx, stale[i], clusters[stale[i]]) })
	return len(stale) > 0, cmp.Or(errs...)
}

// clustersOfRoots returns the cluster that each root's charts see. Roots that clash are environments, and none of those
// has the CRDs of another.
func (p *Found) clustersOfRoots(namespace string, clusterOf func([]*manifest.Object) helm.Cluster) []helm.Cluster {
	all := p.Objects()
	clusters := slices.Repeat([]helm.Cluster{clusterOf(all)}, len(p.roots))
	environments := map[int]bool{}
	for clash := range Clashes(p.roots, namespace) {
		environments[clash.Parts[0]] = true
		environments[clash.Parts[1]] = true
	}
	inEnvironment := map[*manifest.Object]bool{}
	for i := range environments {
		for _, o := range p.roots[i].Input.Objects {
			inEnvironment[o] = true
		}
	}
	common := clusterOf(slices.DeleteFunc(slices.Clone(all), func(o *manifest.Object) bool { return inEnvironment[o] }))
	for i := range environments {
		clusters[i].CustomAPIs = slices.Concat(common.CustomAPIs, helm.APIsOf(p.roots[i].Input.Objects))
	}
	return clusters
}
