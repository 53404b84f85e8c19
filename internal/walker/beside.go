package walker

import (
	"cmp"
	"slices"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
)

// A split is a guess: an account or a class that one target lacks may be in another that goes to the same cluster.

// roster says which parts, by their numbers, have what. It holds no object, so it keeps none in memory.
type roster struct {
	parts   int
	objects holders[manifest.Identity]
	// types is by namespace. The empty one has the types of all.
	types map[string]holders[string]
	gaps  holders[string]
}

// holders has the parts in rising order.
type holders[K comparable] map[K][]int

func (h holders[K]) add(key K, part int) {
	if parts := h[key]; len(parts) == 0 || parts[len(parts)-1] != part {
		h[key] = append(parts, part)
	}
}

func newRoster(inputs []manifest.Input, namespace string) *roster {
	r := &roster{parts: len(inputs), objects: holders[manifest.Identity]{}, types: map[string]holders[string]{}, gaps: holders[string]{}}
	for part, in := range inputs {
		for _, o := range slices.Concat(in.Objects, in.Owners) {
			id := identityOf(o, namespace)
			if manifest.IsPlaceholder(id.Name) {
				id.Name = ""
			}
			r.objects.add(id, part)
			for _, within := range []string{"", id.Namespace} {
				if r.types[within] == nil {
					r.types[within] = holders[string]{}
				}
				r.types[within].add(id.Type, part)
			}
		}
		for _, gap := range in.Gaps {
			r.gaps.add(gap.Reason, part)
		}
		for _, problem := range in.Problems {
			if problem.Lost {
				r.gaps.add(cmp.Or(problem.GapReason, manifest.GapUnread), part)
			}
		}
	}
	return r
}

// others is the roster without the parts that are a target's own, or cannot be in one cluster with it.
type others struct {
	*roster
	leftOut func() []bool
}

// without leaves out the parts in the lists, which it reads only when it is first asked something.
func (r *roster) without(lists ...[]int) others {
	return others{r, sync.OnceValue(func() []bool {
		leftOut := make([]bool, r.parts)
		for _, parts := range lists {
			for _, part := range parts {
				leftOut[part] = true
			}
		}
		return leftOut
	})}
}

func (o others) include(parts []int) bool {
	leftOut := o.leftOut()
	return slices.ContainsFunc(parts, func(part int) bool { return !leftOut[part] })
}

func (o others) keys(all holders[string]) []string {
	var keys []string
	for key, parts := range all {
		if o.include(parts) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func (o others) Has(id manifest.Identity) bool { return o.include(o.objects[id]) }

func (o others) Types(namespace string) []string { return o.keys(o.types[namespace]) }

func (o others) Gaps() []string { return o.keys(o.gaps) }

// introduce tells each cluster of a split what the others have. The first clusters are the roots.
func (p *Found) introduce(clusters []Cluster, disputed map[manifest.Identity]bool, namespace string) {
	var inputs []manifest.Input
	var unbuilt []int
	for i, part := range slices.Concat(p.roots, p.unbuiltParts()) {
		inputs = append(inputs, part.Input)
		if i >= len(p.roots) {
			unbuilt = append(unbuilt, i)
		}
	}
	r := newRoster(inputs, namespace)
	for i, root := range p.roots {
		// Overlays of one base have a disputed object in common. But parts of one cluster often bring the same Namespace.
		alternatives := [][]int{{i}}
		for _, o := range root.Input.Objects {
			if id := identityOf(o, namespace); disputed[id] && id.Type != "Namespace" {
				alternatives = append(alternatives, r.objects[id])
			}
		}
		clusters[i].Input.Beside = r.without(alternatives...)
	}
	if len(clusters) > len(p.roots) {
		clusters[len(p.roots)].Input.Beside = r.without(unbuilt)
	}
}

// IntroduceUndeployed tells each part that nothing deploys what the clusters and the other such parts have.
func IntroduceUndeployed(undeployed, deployed []Cluster, namespace string) {
	if len(undeployed) == 0 {
		return
	}
	var inputs []manifest.Input
	for _, c := range slices.Concat(undeployed, deployed) {
		inputs = append(inputs, c.Input)
	}
	// Whatever comes to deploy the files may move them to another namespace, and bring more with them.
	inputs = append(inputs, manifest.Input{Gaps: []manifest.Gap{{Reason: manifest.GapNotFollowed}}})
	r := newRoster(inputs, namespace)
	for i := range undeployed {
		undeployed[i].Input.Beside = r.without([]int{i})
	}
}
