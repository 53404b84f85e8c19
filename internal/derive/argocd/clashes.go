package argocd

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/walker"
)

// definitions holds the differing copies of some objects, each under what would make two of them one.
type definitions map[definitionKey][]*manifest.Object

type definitionKey struct {
	cluster string
	manifest.Identity
}

func (d definitions) add(key definitionKey, o *manifest.Object) {
	if o.Name != "" && !hasCopy(d[key], o) {
		d[key] = append(d[key], o)
	}
}

func hasCopy(objects []*manifest.Object, o *manifest.Object) bool {
	return slices.ContainsFunc(objects, func(other *manifest.Object) bool { return !inventory.Differ(other, o) })
}

func (d definitions) hasVariants() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(d)), func(copies []*manifest.Object) bool { return len(copies) > 1 })
}

// clash returns the first object, by its label, of which each has a copy that the other lacks. It is nil if there is none.
func (d definitions) clash(other definitions) *manifest.Object {
	hasMore := func(a, b []*manifest.Object) bool {
		return slices.ContainsFunc(a, func(o *manifest.Object) bool { return !hasCopy(b, o) })
	}
	var first *manifest.Object
	for key, copies := range d {
		isEarlier := len(other[key]) > 0 && (first == nil || copies[0].Label() < first.Label())
		if isEarlier && hasMore(copies, other[key]) && hasMore(other[key], copies) {
			first = copies[0]
		}
	}
	return first
}

// applications returns the Applications and ApplicationSets of an installation, by kind and name.
func (in *Installation) applications() definitions {
	found := definitions{}
	for _, o := range in.objects() {
		if argo.IsOwner(o) && !isFragment(o) {
			found.add(definitionKey{Identity: manifest.Identity{Type: o.Type(), Name: o.Name}}, o)
		}
	}
	return found
}

// workloads returns those of an installation, and its quotas. Another may know home by its name, or by none.
func (in *Installation) workloads() definitions {
	found := definitions{}
	for cluster, o := range in.objects() {
		if isWorkloadOrQuota(o) {
			found.add(definitionKey{cluster, o.Identity()}, o)
			found.add(definitionKey{cmp.Or(cluster, in.followed.Clusters.Home), o.Identity()}, o)
		}
	}
	return found
}

func isWorkloadOrQuota(o *manifest.Object) bool {
	if !manifest.IsCountedType(o.Group(), o.Kind) {
		return false
	}
	has := func(field string) bool { return o.Value.Get("spec", field).IsSet() }
	return manifest.IsQuota(o.Type()) || slices.ContainsFunc([]string{"containers", "template", "jobTemplate", "workloadRef"}, has)
}

// clashesByName says of each two holders whether they belong to two Argo CDs.
func clashesByName(holders []*holder) [][]bool {
	applications := make([]definitions, len(holders))
	clashes := make([][]bool, len(holders))
	for i, h := range holders {
		applications[i] = h.alone.applications()
		clashes[i] = make([]bool, len(holders))
		for k, other := range holders[:i] {
			areEnvironments := h.form == rootChart && other.form == rootChart && h.dir == other.dir
			clashes[i][k] = areEnvironments || applications[i].clash(applications[k]) != nil
			clashes[k][i] = clashes[i][k]
		}
	}
	return clashes
}

// installationsOf gives each root that clashes with another an installation of its own, and all others one more.
func installationsOf(roots []*holder) []*Installation {
	clashes := clashesByName(roots)
	// Only roots that do not clash by name need theirs.
	workloads := make([]func() definitions, len(roots))
	isExplained := false
	for i, root := range roots {
		workloads[i] = sync.OnceValue(root.alone.workloads)
		root.alone.split = nil
		for k := range i {
			if clashes[i][k] {
				continue
			}
			if o := workloads[i]().clash(workloads[k]()); o != nil {
				clashes[i][k], clashes[k][i] = true, true
				if !isExplained {
					root.alone.split = []manifest.Problem{severalClusters(roots[k], root, o)}
				}
				isExplained = true
			}
		}
	}
	var installations []*Installation
	var peaceful []*holder
	for i, root := range roots {
		if slices.Contains(clashes[i], true) {
			installations = append(installations, root.alone)
		} else {
			peaceful = append(peaceful, root)
		}
	}
	switch {
	case len(peaceful) == 1:
		installations = append(installations, peaceful[0].alone)
	case len(peaceful) > 1:
		installations = append(installations, &Installation{Name: peaceful[0].name, roots: peaceful})
	}
	slices.SortStableFunc(installations, func(a, b *Installation) int { return cmp.Compare(a.Name, b.Name) })
	return installations
}

func severalClusters(earlier, later *holder, o *manifest.Object) manifest.Problem {
	return manifest.Problem{
		Rule: walker.RuleSeveralClusters,
		Message: fmt.Sprintf("the applications of %q and %q deploy %s differently to one cluster, so they were taken for two "+
			"installations of Argo CD, with nothing summed across them; run 'audit init' to say what belongs together",
			earlier.name, later.name, o.Label()),
		Location: later.place(),
		Related:  []manifest.Related{{Message: "the other root", Location: earlier.place()}},
	}
}

// place returns the name of the holder's first application.
func (h *holder) place() manifest.Location {
	objects := objectsIn(h.own)
	return manifest.NameOf(objects[slices.IndexFunc(objects, argo.IsOwner)]).Locate()
}
