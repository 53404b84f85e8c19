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
		StartsAnother: argocd.HoldsApplication,
	}
	repository, err := follower.Divide(ctx)
	if err != nil {
		return nil, err
	}
	rest := repository.Rest
	if len(repository.Entries) > 0 {
		t.Charts = nil // They are in the clusters.
	}
	if err := j.addCharts(ctx, t, rest); err != nil {
		return nil, err
	}
	argoFollower, err := j.argoFollower(ctx, t, follower, repository)
	if err != nil {
		return nil, err
	}
	installed, err := argoFollower.Divide(ctx, rest)
	if err != nil {
		return nil, err
	}
	if len(installed.Installations) > 0 && t.Destination != nil {
		return onlyDestination(installed, repository), nil
	}
	clusters := j.withOthers(t, repository.Clusters())
	if len(installed.Installations) > 0 {
		clusters = append(clusters, installed.Clusters(j.namingBeside(t, clusters))...)
	}
	if len(clusters) > 0 {
		clusters = withUndeployed(clusters, rest.Clusters(follower.Namespace), follower.Namespace)
	} else {
		partial, err := follower.FollowPartial(ctx, rest, func() []walker.Cluster { return j.clustersOf(t, rest) })
		if err != nil {
			return nil, err
		}
		clusters = j.withOthers(t, partial)
	}
	if t.Destination != nil {
		first := &clusters[0].Input
		first.Problems = append(first.Problems, argoFollower.Unreached(first.Problems)...)
	}
	return clusters, nil
}

// argoFollower returns the one for what Flux's clusters did not read.
func (j *Job) argoFollower(ctx context.Context, t config.Target, paths *flux.Follower, beside *flux.Repository) (*argocd.Follower, error) {
	t.Snapshots = nil
	snapshots, err := j.readSnapshots(ctx, t)
	follower := &argocd.Follower{Flux: paths, Snapshots: snapshots.Objects, Only: destinationOf(t), Fetches: j.fetches}
	if len(beside.Entries) > 0 {
		follower.Common = beside.Common
	}
	return follower, err
}

// onlyDestination returns the one cluster of a target with a destination. Like any other named path that holds no
// application, one with an entry of Flux is part of it.
func onlyDestination(installed *argocd.Repository, beside *flux.Repository) []walker.Cluster {
	clusters := installed.Clusters(argocd.Naming{})
	for i, c := range beside.Clusters() {
		if installed.Beside.Has(beside.Entries[i].Dir) {
			argocd.LeaveUnfollowed(&c.Input)
			clusters[0].Input.Append(c.Input)
		}
	}
	return clusters
}

func (j *Job) namingBeside(t config.Target, others []walker.Cluster) argocd.Naming {
	naming := argocd.Naming{IsConfigured: j.usesConfigTargets()}
	if !naming.IsConfigured {
		naming.Unnamed = t.Name
	}
	for _, other := range others {
		naming.Taken = append(naming.Taken, other.Part)
	}
	return naming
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
