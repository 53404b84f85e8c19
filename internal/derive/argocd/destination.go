package argocd

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker"
)

// Destination stands for a cluster Secret that is made by hand or by an operator.
type Destination struct {
	// Cluster has a name. The rest may be empty.
	argo.Cluster
	// Locate returns where it is configured.
	Locate func() manifest.Location
}

// Unreached returns the problem of a destination that no application has, unless others say that some cannot be read.
func (f *Follower) Unreached(others []manifest.Problem) []manifest.Problem {
	if slices.ContainsFunc(others, isPastLimit) || slices.ContainsFunc(others, f.hidesApplication) {
		return nil
	}
	return []manifest.Problem{{
		Rule: argo.RuleUnknownClusters, Subject: f.Only.Name, Location: f.Only.Locate(),
		Message: fmt.Sprintf("no application in the target's paths goes to the cluster %q", f.Only.Name),
		Help:    "Give the destination the name, server or labels that the applications ask for, or add their files to the paths.",
	}}
}

// clustersAmong returns the clusters that some objects make known. Home is what it is called if no Secret says that.
func (f *Follower) clustersAmong(objects []*manifest.Object, home string) *argo.Clusters {
	clusters := &argo.Clusters{Known: argo.ClustersIn(objects), Home: home}
	if f.Only != nil {
		only := f.Only.completedBy(clusters.Known)
		isSame := func(c argo.Cluster) bool { return c.Name == only.Name || c.Server == only.Server }
		clusters.Known = append(slices.DeleteFunc(clusters.Known, isSame), only)
		slices.SortFunc(clusters.Known, func(a, b argo.Cluster) int { return cmp.Compare(a.Name, b.Name) })
		clusters.Only = &only
	}
	if i := slices.IndexFunc(clusters.Known, func(c argo.Cluster) bool { return c.IsLocal() && c.Name != argo.InClusterName }); i >= 0 {
		clusters.Home = clusters.Known[i].Name
	}
	return clusters
}

// completedBy fills in what is not configured from the known cluster of the same name, or else with defaults.
func (d *Destination) completedBy(known []argo.Cluster) argo.Cluster {
	c := argo.Cluster{Name: d.Name, Server: "https://" + d.Name + ".invalid"}
	if d.Name == argo.InClusterName {
		c.Server = argo.InClusterServer
	}
	if i := slices.IndexFunc(known, func(k argo.Cluster) bool { return k.Name == d.Name }); i >= 0 {
		c = known[i]
	}
	c.Server = cmp.Or(d.Server, c.Server)
	c.Labels = merged(c.Labels, d.Labels, map[string]string{argo.SecretTypeLabel: "cluster"})
	c.Annotations = merged(c.Annotations, d.Annotations)
	return c
}

func merged(layers ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}

// onlyCluster returns the one target of a run that has a destination.
func (r *Repository) onlyCluster() walker.Cluster {
	only := r.follower.Only
	var all manifest.Input
	isReached := false
	for _, in := range r.Installations {
		audited := in.clusterOf(only.Name)
		if in.followed.Clusters.Only.IsLocal() {
			audited = ""
		}
		inputs := in.inputs(audited)
		r.follower.spreadLosses(inputs)
		inputs[audited].OwnersAway = in.ownersAway(audited)
		for _, cluster := range slices.Sorted(maps.Keys(inputs)) {
			if cluster == audited {
				all.Append(*inputs[cluster])
			} else {
				all.Append(r.follower.ofAnotherCluster(*inputs[cluster]))
			}
		}
		for _, result := range in.followed.Results {
			isReached = isReached || result.Parent.Type() == argo.Application && in.clusterOf(result.Destination) == audited
		}
	}
	all.Append(r.afterHome())
	all.Append(r.remarks)
	if !isReached {
		all.Problems = append(all.Problems, r.follower.Unreached(all.Problems)...)
	}
	if len(r.Installations) > 1 {
		shareOut(&all, argo.ScopesOf(all.Objects))
	}
	all.Objects = withoutNeedless(all.Objects, r.follower.Flux.Snapshots)
	all.MayBeEmpty = true
	return walker.Cluster{Input: all, Followed: true, Entry: only.Name}
}

// ofAnotherCluster returns what is reported of a cluster that is not audited: what is wrong with its applications, and what
// may hide others.
func (f *Follower) ofAnotherCluster(in manifest.Input) manifest.Input {
	kept := manifest.Input{Files: in.Files, First: in.First, Skipped: in.Skipped}
	for _, p := range in.Problems {
		mayHide := p.Owner == nil || mayDeployApplications(p.Owner) || f.hidesApplication(p)
		if p.Rule != walker.RuleSeveralClusters && (mayHide || strings.HasPrefix(p.Rule, "argocd/") || p.Rule == manifest.RuleBuildFailed) {
			p.Lost = p.Lost && mayHide
			kept.Problems = append(kept.Problems, p)
		}
	}
	for _, gap := range in.Gaps {
		if gap.Resource == "" && gap.Reason == manifest.GapNotFetched && gap.Namespace == "" {
			kept.Gaps = append(kept.Gaps, gap)
		}
	}
	return kept
}

// mayDeployApplications reports whether an owner sends its objects to where Argo CD looks for Applications.
func mayDeployApplications(owner *manifest.Object) bool {
	return owner.Type() == argo.ApplicationSet || owner.Value.Get("spec", "destination", "namespace").Str() == owner.Namespace
}
