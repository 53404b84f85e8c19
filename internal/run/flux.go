package run

import (
	"cmp"
	"context"

	"github.com/manifest-audit/audit/internal/derive/flux"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker"
)

// divideByFlux returns a cluster for each entry of Flux, and then what nothing deploys. Paths with no entry are divided
// by their files, and the Flux objects in each part are followed.
func (j *Job) divideByFlux(ctx context.Context, t config.Target, listing *walker.Listing) ([]walker.Cluster, error) {
	snapshots, err := j.readSnapshots(ctx, t)
	if err != nil {
		return nil, err
	}
	follower := &flux.Follower{
		Listing: listing, Tree: j.tree, Remotes: j.remotes, Checkouts: j.checkouts, Artifacts: &j.artifacts,
		Namespace: cmp.Or(j.Namespace, t.Namespace), Snapshots: snapshots.Objects, Charts: j.chartsOf(t),
	}
	repository, err := follower.Divide(ctx)
	if err != nil {
		return nil, err
	}
	rest := repository.Rest
	if len(repository.Entries) == 0 {
		if err := j.addCharts(ctx, t, rest); err != nil {
			return nil, err
		}
		clusters, err := follower.FollowPartial(ctx, rest, func() []walker.Cluster { return j.clustersOf(t, rest) })
		return j.withOthers(t, clusters), err
	}
	clusters := j.withOthers(t, repository.Clusters())
	t.Charts = nil // They are in the clusters.
	if err := j.addCharts(ctx, t, rest); err != nil {
		return nil, err
	}
	return withUndeployed(clusters, rest.Clusters(follower.Namespace)), nil
}

// withOthers puts after each cluster those that its kubeConfigs lead to, each under the name of the first and its own.
func (j *Job) withOthers(t config.Target, clusters []flux.Cluster) []walker.Cluster {
	var all []walker.Cluster
	for _, c := range clusters {
		all = append(all, c.Cluster)
		for _, other := range c.Others {
			if c.Entry != "" {
				other.Entry = c.Entry + ":" + other.Part
			}
			if c.Part != "" || !j.usesConfigTargets() {
				other.Part = cmp.Or(c.Part, t.Name) + ":" + other.Part
			}
			all = append(all, other)
		}
	}
	return all
}
