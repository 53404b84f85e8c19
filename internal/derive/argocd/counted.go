package argocd

import (
	"regexp"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
)

// owners returns the Applications and ApplicationSets of all the installation's clusters.
func (in *Installation) owners() []*manifest.Object {
	var owners []*manifest.Object
	for _, result := range in.followed.Results {
		if argo.IsOwner(result.Parent) {
			owners = append(owners, result.Parent)
		}
	}
	return owners
}

// ownersAway returns those on other clusters that lead to one cluster, or that may do so and were not followed.
func (in *Installation) ownersAway(cluster string) []*manifest.Object {
	leadsThere := map[*manifest.Object]bool{}
	for _, result := range in.followed.Results {
		if in.clusterOf(result.Destination) == cluster || !result.IsFollowed() && mayDeployApplications(result.Parent) {
			for _, owner := range append(result.Parent.Deployers(), result.Parent) {
				leadsThere[owner] = true
			}
		}
	}
	var owners []*manifest.Object
	for _, result := range in.followed.Results {
		if leadsThere[result.Parent] && argo.IsOwner(result.Parent) && in.clusterOf(result.Cluster) != cluster {
			owner := *result.Parent
			owner.Tried = true
			owner.Followed = result.IsFollowed()
			owners = append(owners, &owner)
		}
	}
	return owners
}

// LeaveUnfollowed gives a note and a gap to each Application and ApplicationSet in one of Flux's clusters.
func LeaveUnfollowed(in *manifest.Input) {
	in.Objects = slices.Clone(in.Objects)
	for i, o := range in.Objects {
		if !argo.IsOwner(o) || o.Snapshot || isDump(o) || isFragment(o) {
			continue
		}
		owner := *o
		owner.Tried = true
		in.Objects[i] = &owner
		obstacle := argo.NotFollowed(manifest.NameOf(&owner), "it is in a cluster of Flux, where Argo CD is not followed")
		obstacle.Problem.Help = "To see what it deploys, audit its file in a run or a target of its own."
		in.Append(markDestination(obstacle, &owner))
	}
}

var templateAction = regexp.MustCompile(`\{\{.*\}\}`)

// markDestination gives the destination's namespace a row if that is sure to be in the owner's cluster. Otherwise it marks
// only the rows that exist, since any name may be one of that cluster.
func markDestination(obstacle *derive.Obstacle, owner *manifest.Object) manifest.Input {
	destination := owner.Value.Get("spec", "destination")
	if owner.Type() == argo.ApplicationSet {
		destination = owner.Value.Get("spec", "template", "spec", "destination")
	}
	namespace := argo.TextOf(destination.Get("namespace"))
	cluster, _ := new(argo.Clusters).Find(destination)
	if cluster.IsLocal() && !templateAction.MatchString(namespace) {
		return obstacle.Input(owner, namespace)
	}
	pattern := ".*"
	if around := templateAction.Split(namespace, 2); namespace != "" && !manifest.IsPlaceholder(namespace) {
		pattern = regexp.QuoteMeta(around[0])
		if len(around) > 1 {
			pattern += ".*" + regexp.QuoteMeta(around[1])
		}
	}
	in := obstacle.Input(owner, "")
	in.Gaps[0].Pattern = regexp.MustCompile("(?s)^" + pattern + "$")
	return in
}
