package walker

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// RuleSeveralClusters reports that a walk was split into several targets.
const RuleSeveralClusters = "input/several-clusters"

// Clash is an object that two parts define differently, so that they cannot both be in one cluster.
type Clash struct {
	// Parts are indexes, the earlier first. Objects holds the definition in each.
	Parts   [2]int
	Objects [2]*manifest.Object
}

// identityOf takes an object without a namespace to be in the given one.
func identityOf(o *manifest.Object, namespace string) manifest.Identity {
	if inventory.KnownClusterScoped(o.Group(), o.Kind) {
		return manifest.Identity{Type: o.Type(), Name: o.Name}
	}
	return manifest.Identity{Type: o.Type(), Namespace: cmp.Or(o.Namespace, namespace, "default"), Name: o.Name}
}

// Clashes yields each definition that differs from the first one of its identity. Objects without a namespace are
// taken to be in the given one.
func Clashes(parts []Part, namespace string) iter.Seq[Clash] {
	type definition struct {
		part   int
		object *manifest.Object
	}
	return func(yield func(Clash) bool) {
		first := map[manifest.Identity]definition{}
		for i, part := range parts {
			for _, o := range part.Input.Objects {
				id := identityOf(o, namespace)
				switch earlier, seen := first[id]; {
				case !seen:
					first[id] = definition{i, o}
				case o.Name == "" || o.Kindless != "" || earlier.part == i || !inventory.Differ(earlier.object, o):
				case !yield(Clash{[2]int{earlier.part, i}, [2]*manifest.Object{earlier.object, o}}):
					return
				}
			}
		}
	}
}

// Cluster is what belongs to one cluster.
type Cluster struct {
	// Part tells the cluster from the others of its walk. For the build of a kustomization it is that directory's report path.
	Part  string
	Input manifest.Input
	// Followed says that a deployer's own objects name the cluster and all that goes to it, so that none of it is a guess.
	Followed bool
	// Entry is the report path of the directory at which following starts, if it does at one.
	Entry string
	// IsAway says that another cluster deploys to it, and that the target's snapshots describe that one.
	IsAway bool
	// IsUndeployed says that it is no cluster, and holds what the deployer of the others does not read.
	IsUndeployed bool
}

// Clusters keeps overlays apart: if two kustomizations define one object differently, each kustomization is a cluster,
// and all else that was found is one more. Objects without a namespace are taken to be in the given one.
func (p *Found) Clusters(namespace string) []Cluster {
	if clash, several := p.clash(namespace); several {
		return p.explainSplit(p.Apart(namespace), clash)
	}
	return []Cluster{{Input: p.Together()}}
}

// clash returns the first reason why the roots are not one cluster.
func (p *Found) clash(namespace string) (Clash, bool) {
	if len(p.roots) > 1 {
		for clash := range Clashes(p.roots, namespace) {
			return clash, true
		}
	}
	return Clash{}, false
}

// Apart returns a cluster for each root, and one for the rest if there is anything in it to audit.
func (p *Found) Apart(namespace string) []Cluster {
	clusters := make([]Cluster, len(p.roots))
	for i, root := range p.roots {
		clusters[i] = Cluster{Part: p.listing.nameOf(root.Path), Input: root.Input}
	}
	rest := p.unbuilt()
	if len(clusters) == 0 || len(rest.Objects) > 0 || slices.ContainsFunc(rest.Problems, func(p manifest.Problem) bool { return p.Lost }) {
		clusters = append(clusters, Cluster{Input: rest})
	} else {
		clusters[0].Input.Append(rest)
	}
	parts := slices.Concat(p.derived, p.loose, p.roots)
	disputed := disputedIn(parts, namespace)
	limits := commonLimits(parts, disputed, namespace)
	p.introduce(clusters, disputed, namespace)
	for i := range clusters {
		clusters[i].Input.MayBeEmpty = true
		clusters[i].Input.Borrowed = borrow(limits, clusters[i].Input.Objects, namespace)
	}
	return clusters
}

// explainSplit adds the finding that says why the clusters are apart.
func (p *Found) explainSplit(clusters []Cluster, clash Clash) []Cluster {
	earlier, later := &clusters[clash.Parts[0]], &clusters[clash.Parts[1]]
	later.Input.Problems = append(later.Input.Problems, manifest.Problem{
		Rule: RuleSeveralClusters,
		Message: fmt.Sprintf("%q and %q define %s differently, so this is not one cluster: it was audited as %d targets, "+
			"with nothing summed across them; run 'audit init' to say what belongs together",
			earlier.Part, later.Part, clash.Objects[1].Label(), len(clusters)),
		Location: manifest.Location{File: p.roots[clash.Parts[1]].Kustomization, Line: 1},
		Related: []manifest.Related{{
			Message:  "the other kustomization",
			Location: manifest.Location{File: p.roots[clash.Parts[0]].Kustomization, Line: 1},
		}},
	})
	return clusters
}
