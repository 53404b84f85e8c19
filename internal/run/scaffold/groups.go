package scaffold

import (
	"fmt"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// defaultName is that of the target for all that belongs to no other.
const defaultName = "default"

// A group is the units of one target.
type group struct {
	name string
	// labels are those of its environment, if it is one's.
	labels []*label
	units  []*unit
	member map[*unit]bool
	// versions and namespaces are those of all its units.
	versions   map[manifest.Identity]int
	namespaces map[string]bool
}

func newGroup(name string, units ...*unit) *group {
	g := &group{name: name, member: map[*unit]bool{}, versions: map[manifest.Identity]int{}, namespaces: map[string]bool{}}
	g.add(units...)
	return g
}

func (g *group) add(units ...*unit) {
	for _, u := range units {
		if g.member[u] {
			continue
		}
		g.member[u] = true
		g.units = append(g.units, u)
		maps.Copy(g.versions, u.versions)
		for name := range u.namespaces() {
			g.namespaces[name] = true
		}
	}
}

func (g *group) conflictsWith(versions map[manifest.Identity]int) bool {
	for id, version := range versions {
		if own, defined := g.versions[id]; defined && own != version {
			return true
		}
	}
	return false
}

func (g *group) isOption() bool { return len(g.labels) == 1 && g.labels[0].isOption() }

// groups returns the targets: the environments, the variants of what has no environment, and one for all else.
func (s *survey) groups() []*group {
	selectNamespaces(s.units)
	limited := s.limitedNamespaces()
	environments, rest := s.environments()
	var groups []*group
	for _, environment := range environments {
		groups = append(groups, environment.variants(limited)...)
	}
	groups = joinSpecific(groups)
	sides, common := sidesOf(rest)
	if len(sides) > 0 {
		s.remarks = append(s.remarks, "some parts conflict and have no environment in their path, so they are in different targets; "+
			"remove those that are not deployed")
	}
	options := slices.DeleteFunc(slices.Clone(groups), func(g *group) bool { return !g.isOption() })
	groups = slices.Concat(slices.DeleteFunc(groups, (*group).isOption), pack("variant", append(options, sides...), limited))
	groups = distribute(groups, common)
	taken := map[string]bool{}
	for _, g := range groups {
		for n, name := 2, g.name; taken[g.name]; n++ {
			g.name = fmt.Sprintf("%s-%d", name, n)
		}
		taken[g.name] = true
		sortByPath(g.units)
	}
	return groups
}

// variants parts an environment that cannot be one cluster into few groups that can.
func (g *group) variants(limited map[string]bool) []*group {
	sides, common := sidesOf(g.units)
	if len(sides) == 0 {
		return []*group{g}
	}
	variants := pack(g.name, sides, limited)
	for _, variant := range variants {
		variant.labels = g.labels
		variant.add(common...)
	}
	return variants
}

// joinSpecific adds the units of an environment to those that are a case of it, as prod/eu is of prod. It is then no target
// itself, unless one of its units fits into none of them.
func joinSpecific(groups []*group) []*group {
	bySpecificity := slices.Clone(groups)
	slices.SortStableFunc(bySpecificity, func(a, b *group) int { return b.specificity() - a.specificity() })
	var kept []*group
	for _, general := range bySpecificity {
		cases := slices.DeleteFunc(slices.Clone(kept), func(g *group) bool { return !g.isCaseOf(general) })
		for _, g := range cases {
			// One that holds nothing but an extra, such as prod/load-test, is better known by the general name.
			if len(cases) == 1 && len(general.units) > len(g.units) && !g.conflictsWith(general.versions) {
				g.name = general.name
			}
			g.addCompatible(general.units)
		}
		if len(inNone(cases, general.units)) > 0 {
			kept = append(kept, general)
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return !slices.Contains(kept, g) })
}

func (g *group) isCaseOf(general *group) bool {
	lacks := func(l *label) bool {
		return !slices.ContainsFunc(g.labels, func(own *label) bool { return own == l || own.narrows(l) })
	}
	return g.specificity() > general.specificity() && !slices.ContainsFunc(general.labels, lacks)
}

// specificity counts prod-eu as it does prod/eu.
func (g *group) specificity() int {
	count := len(g.labels)
	for _, l := range g.labels {
		if l.isQualifiedStage() {
			count++
		}
	}
	return count
}

// inNone returns the units that are in none of the groups.
func inNone(groups []*group, units []*unit) []*unit {
	return slices.DeleteFunc(slices.Clone(units), func(u *unit) bool {
		return slices.ContainsFunc(groups, func(g *group) bool { return g.member[u] })
	})
}

// limitedNamespaces returns those that have a quota anywhere.
func (s *survey) limitedNamespaces() map[string]bool {
	limited := map[string]bool{}
	for _, u := range s.units {
		for _, name := range u.selected {
			limited[name] = true
		}
		for _, o := range u.Input.Objects {
			if o.Type() == "ResourceQuota" {
				limited[namespaceOf(o)] = true
			}
		}
	}
	return limited
}

// environments returns each environment, and the units that belong to none.
func (s *survey) environments() (environments []*group, rest []*unit) {
	byName := byEnvironment(s.units)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if name == "" {
			continue
		}
		g := newGroup(name, byName[name]...)
		g.labels = g.units[0].labels
		environments = append(environments, g)
	}
	return environments, byName[""]
}

func byEnvironment(units []*unit) map[string][]*unit {
	byName := map[string][]*unit{}
	for _, u := range units {
		byName[u.environment()] = append(byName[u.environment()], u)
	}
	return byName
}

// distribute gives each unit to the groups whose sums it bears on, and adds a group for the units that are left. The
// units do not conflict with each other.
func distribute(groups []*group, units []*unit) []*group {
	byNeed := suppliers(units)
	var everywhere, unknown []*unit
	for _, u := range units {
		// These change, make or run the pods of any namespace.
		if u.holds("apps.kruise.io/SidecarSet", graphType, "Node") || slices.ContainsFunc(u.Input.Objects, (*manifest.Object).ConfiguresMesh) {
			everywhere = append(everywhere, u)
		}
		if !u.hasObjects() && u.isIncomplete() {
			unknown = append(unknown, u)
		}
	}
	for _, g := range groups {
		g.addCompatible(everywhere)
		g.addNeeded(byNeed)
		// What could not be read may be in any namespace, so no quota may pass without it.
		if slices.ContainsFunc(g.units, func(u *unit) bool { return u.holds("ResourceQuota", manifest.ClusterQuotaType) }) {
			g.add(unknown...)
		}
	}
	left := inNone(groups, units)
	if len(groups) > 0 && !slices.ContainsFunc(left, (*unit).standsAlone) {
		groups[0].add(left...)
		return groups
	}
	rest := newGroup(defaultName, left...)
	rest.add(everywhere...)
	rest.add(unknown...)
	rest.addNeeded(byNeed)
	return append(groups, rest)
}

func (g *group) addCompatible(units []*unit) {
	for _, u := range units {
		if !g.member[u] && !g.conflictsWith(u.versions) {
			g.add(u)
		}
	}
}
