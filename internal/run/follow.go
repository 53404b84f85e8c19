package run

import (
	"cmp"
	"context"

	"github.com/manifest-audit/audit/internal/derive/argocd"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/flux"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker"
)

// divideByDeployers returns the clusters of Flux, those of Argo CD, and then what nothing deploys. Paths with none of
// those are divided by their files, and the Flux objects in each part are followed.
func (j *Job) divideByDeployers(ctx context.Context, t config.Target, listing *walker.Listing) ([]walker.Cluster, error) {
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
	clusters := j.withOthers(t, repository.Clusters())
	if len(clusters) > 0 {
		t.Charts = nil // They are in the clusters.
	}
	if err := j.addCharts(ctx, t, rest); err != nil {
		return nil, err
	}
	installed, err := j.argoClusters(ctx, t, follower, rest, clusters)
	if err != nil {
		return nil, err
	}
	clusters = append(clusters, installed...)
	switch {
	case len(installed) > 0 && t.Destination != nil:
		return clusters, nil
	case len(clusters) > 0:
		clusters = withUndeployed(clusters, rest.Clusters(follower.Namespace))
	default:
		partial, err := follower.FollowPartial(ctx, rest, func() []walker.Cluster { return j.clustersOf(t, rest) })
		if err != nil {
			return nil, err
		}
		clusters = j.withOthers(t, partial)
	}
	if t.Destination != nil {
		clusters[0].Input.Problems = append(clusters[0].Input.Problems, destinationOf(t).Unreached())
	}
	return clusters, nil
}

// argoClusters follows Argo CD in what Flux's clusters did not read, and takes what it reads from that.
func (j *Job) argoClusters(ctx context.Context, t config.Target, paths *flux.Follower, rest *walker.Found, others []walker.Cluster) ([]walker.Cluster, error) {
	t.Snapshots = nil
	snapshots, err := j.readSnapshots(ctx, t)
	if err != nil {
		return nil, err
	}
	follower := &argocd.Follower{Flux: paths, Snapshots: snapshots.Objects, Only: destinationOf(t), Fetches: j.fetches}
	repository, err := follower.Divide(ctx, rest)
	if err != nil || len(repository.Installations) == 0 {
		return nil, err
	}
	naming := argocd.Naming{IsConfigured: j.usesConfigTargets()}
	if !naming.IsConfigured {
		naming.Unnamed = t.Name
	}
	for _, other := range others {
		naming.Taken = append(naming.Taken, other.Part)
	}
	return repository.Clusters(naming), nil
}

// destinationOf returns nil for a target that has none.
func destinationOf(t config.Target) *argocd.Destination {
	d := t.Destination
	if d == nil {
		return nil
	}
	cluster := argo.Cluster{Name: cmp.Or(d.Name, t.Name), Server: d.Server, Labels: d.Labels, Annotations: d.Annotations}
	return &argocd.Destination{Cluster: cluster, Locate: d.At.Location}
}

// withOthers puts after each cluster those that its kubeConfigs lead to, each under the name of the first and its own.
func (j *Job) withOthers(t config.Target, clusters []flux.Cluster) []walker.Cluster {
	var all []walker.Cluster
	for _, c := range clusters {
		argocd.LeaveUnfollowed(&c.Input)
		all = append(all, c.Cluster)
		for _, other := range c.Others {
			argocd.LeaveUnfollowed(&other.Input)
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
