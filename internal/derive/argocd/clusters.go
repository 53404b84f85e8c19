package argocd

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/application"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/project"
	"github.com/manifest-audit/audit/internal/derive/flux"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker"
)

// Naming says which names the clusters can have.
type Naming struct {
	// IsConfigured says that they are those of a configured target, whose own name comes before theirs.
	IsConfigured bool
	// Taken are the names of the other clusters of the same paths.
	Taken []string
	// Unnamed is what the cluster with no name is reported as.
	Unnamed string
}

// Clusters returns each cluster of each installation, its home first. It may be called once.
func (r *Repository) Clusters(naming Naming) []walker.Cluster {
	if r.follower.Only != nil {
		return []walker.Cluster{r.onlyCluster()}
	}
	names := r.newNames(naming)
	var clusters []walker.Cluster
	for _, in := range r.Installations {
		inputs := in.inputs("")
		r.follower.spreadLosses(inputs)
		inputs[""].Append(r.afterHome())
		for _, name := range slices.Sorted(maps.Keys(inputs)) {
			c := walker.Cluster{Part: names.give(in, name), Input: *inputs[name], Followed: true, Entry: in.Name}
			if name != "" {
				c.Entry += ":" + name
				c.IsAway = true
			}
			c.Input.Objects = withoutNeedless(c.Input.Objects, in.followed.Snapshots(name))
			c.Input.MayBeEmpty = true
			clusters = append(clusters, c)
		}
	}
	clusters[0].Input.Append(r.remarks)
	return clusters
}

// afterHome returns the inputs that replace what is deployed.
func (r *Repository) afterHome() manifest.Input {
	after := r.common.Together()
	after.Objects = append(after.Objects, r.Context...)
	return after
}

// inputs returns what each cluster gets. The one that is named is among them even if it gets nothing.
func (in *Installation) inputs(also string) map[string]*manifest.Input {
	in.check()
	inputs := map[string]*manifest.Input{}
	for _, name := range append(in.destinations(), also) {
		inputs[name] = &manifest.Input{}
	}
	home := inputs[""]
	home.First = in.Name
	for _, part := range in.kept {
		home.Append(part.Input)
	}
	home.Problems = slices.Concat(home.Problems, in.split, in.problems)
	home.Files += len(in.followed.Reads())
	byOwner := func(a, b derive.Result) int { return compareOwners(a.Parent, b.Parent) }
	for _, result := range slices.SortedStableFunc(slices.Values(in.followed.Results), byOwner) {
		result.Files = 0
		inputs[in.clusterOf(result.Destination)].Append(result.Input)
		for _, gap := range result.FarGaps {
			for name, input := range inputs {
				if gap.Clusters == nil && name == in.clusterOf(cmp.Or(gap.Cluster, result.Cluster)) || gap.Clusters != nil && gap.Clusters(name) {
					input.Gaps = append(input.Gaps, gap.Gap)
				}
			}
		}
	}
	owners := slices.Clip(in.owners())
	for name, input := range inputs {
		input.Owners = owners
		shareOut(input, in.followed.Scopes(name))
		input.Objects = in.followed.MarkFollowed(name, flux.WithoutTwins(input.Objects))
	}
	return inputs
}

// check adds the problems that need the whole installation, and takes out those that only repeat another or rest on a guess.
func (in *Installation) check() {
	application.Check(&in.followed)
	project.Check(&in.followed)
	in.checkout.flux.Check(in.followed.Outcome)
	var first *manifest.Problem
	var firstIn *derive.Result
	for i := range in.followed.Results {
		result := &in.followed.Results[i]
		if result.Parent.Guessed {
			excuseGuess(result)
		}
		for _, p := range result.Problems {
			if p.Rule == argo.RuleUnknownClusters && (first == nil || isBefore(p.Location, first.Location)) {
				first, firstIn = &p, result
			}
		}
		result.Problems = slices.DeleteFunc(result.Problems, func(p manifest.Problem) bool { return p.Rule == argo.RuleUnknownClusters })
	}
	if first != nil {
		firstIn.Problems = append(firstIn.Problems, *first)
	}
}

func isBefore(a, b manifest.Location) bool {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) < 0
}

// excuseGuess takes the errors out of an Application that may not be meant for this cluster at all.
func excuseGuess(result *derive.Result) {
	errors := []string{argo.RulePathNotFound, argo.RuleInvalidObject, argo.RuleMissingNamespace, argo.RuleNotPermitted}
	isError := func(p manifest.Problem) bool { return slices.Contains(errors, p.Rule) }
	if !slices.ContainsFunc(result.Problems, isError) {
		return
	}
	result.Problems = slices.DeleteFunc(result.Problems, isError)
	result.NotFollowed = true
	result.Gaps = slices.Clone(result.Gaps)
	for i, gap := range result.Gaps {
		if gap.Reason == manifest.GapBuildFailed {
			result.Gaps[i].Reason = manifest.GapNotFollowed
		}
	}
}

// names gives each cluster one that no other has.
type names struct {
	Naming
	isSingle bool
	// wanted counts the clusters that would have each name.
	wanted map[string]int
	given  map[string]bool
}

func (r *Repository) newNames(naming Naming) *names {
	n := &names{Naming: naming, isSingle: len(r.Installations) == 1 && len(naming.Taken) == 0, wanted: map[string]int{}, given: map[string]bool{}}
	for _, name := range append(naming.Taken, finding.Undeployed) {
		n.wanted[cmp.Or(name, naming.Unnamed)]++
		n.given[cmp.Or(name, naming.Unnamed)] = true
	}
	for _, in := range r.Installations {
		for _, cluster := range in.destinations() {
			n.wanted[cmp.Or(n.plain(in, cluster), naming.Unnamed)]++
		}
	}
	return n
}

// plain returns the name of a cluster if no other wants it.
func (n *names) plain(in *Installation, cluster string) string {
	home := in.followed.Clusters.Home
	switch {
	case cluster != "":
		return cluster
	case n.isSingle && (n.IsConfigured || home == ""):
		return ""
	}
	return cmp.Or(home, in.Name)
}

func (n *names) give(in *Installation, cluster string) string {
	name := n.plain(in, cluster)
	if name == "" {
		return ""
	}
	if n.wanted[name] > 1 && cmp.Or(cluster, in.followed.Clusters.Home) != "" {
		name = in.Name + ":" + name
	}
	unique := name
	for count := 2; n.given[unique]; count++ {
		unique = fmt.Sprintf("%s#%d", name, count)
	}
	n.given[unique] = true
	return unique
}
