package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// Counterparts maps each later target to the earlier one that it is compared with. A new target has none.
func Counterparts(before, after State) map[string]string {
	return counterparts(before, after, before.byTarget(), after.byTarget())
}

// counterparts maps each later target to the earlier one that it is compared with.
//
// That is the one of its name, unless it was renamed or a walk was split. A split names its targets by their
// directories, so adding a second overlay, or renaming one, gives the same cluster another name. Targets without a
// namesake are paired by how much they have in common: within a family, the targets that one walk makes, and then
// between the families that only one side has. Before all that, a cluster that was followed is the one of its entry.
// What no cluster deploys is never paired with a cluster.
func counterparts(before, after State, was, is sides) map[string]string {
	m := &matchmaker{
		was: was, is: is, pairs: map[string]string{}, taken: map[string]bool{},
		earlierDestinations: before.destinations(), laterDestinations: after.destinations(),
	}
	m.pairFollowed(before, after)
	earlier := families(before)
	var added []string
	for name, later := range families(after) {
		former := cmp.Or(after.Formerly[name], name)
		// The family's own name means the whole walk while that is one target, and only the loose files once it is split.
		resplit := (len(later) == 1) != (len(earlier[former]) == 1) && !isSameHome(before, earlier[former], after, later)
		for _, target := range later {
			part := after.Identify(target).Part
			namesake := slices.IndexFunc(earlier[former], func(other string) bool { return before.Identify(other).Part == part })
			if namesake >= 0 && (part != "" || !resplit) && m.areFree(target, earlier[former][namesake]) {
				m.pair(target, earlier[former][namesake])
			}
		}
		m.pairAlike(later, earlier[former], 0)
		if len(earlier[former]) == 0 {
			added = append(added, later...)
		}
		delete(earlier, former)
	}
	gone := slices.DeleteFunc(slices.Concat(slices.Collect(maps.Values(earlier))...), after.isUnselected)
	// Clusters that only share a few objects are different clusters.
	m.pairAlike(added, gone, 0.5)
	m.pairHomes(before, after)
	return m.pairs
}

// isSameHome reports whether a family has on both sides a cluster that was followed and has no name of its own.
func isSameHome(before State, earlier []string, after State, later []string) bool {
	has := func(s State, targets []string) bool {
		return slices.ContainsFunc(targets, func(target string) bool { return s.Identify(target).Part == "" && s.Report.Entries[target] != "" })
	}
	return has(before, earlier) && has(after, later)
}

// NewlySplit returns the earlier targets whose walks were whole, and are now several targets.
func NewlySplit(before, after State) []string {
	earlier := families(before)
	followed := before.followedFamilies()
	var split []string
	for name, later := range families(after) {
		if former := cmp.Or(after.Formerly[name], name); len(later) > 1 && len(earlier[former]) == 1 && !followed[former] {
			split = append(split, former)
		}
	}
	return split
}

// NewlyWhole returns the later targets whose walks were several targets, and are now one.
func NewlyWhole(before, after State) []string {
	earlier := families(before)
	wasFollowed, isFollowed := before.followedFamilies(), after.followedFamilies()
	var whole []string
	for name, later := range families(after) {
		former := cmp.Or(after.Formerly[name], name)
		if len(later) == 1 && len(earlier[former]) > 1 && !wasFollowed[former] && !isFollowed[name] {
			whole = append(whole, name)
		}
	}
	return whole
}

// families returns the clusters of each.
func families(s State) map[string][]string {
	byFamily := map[string][]string{}
	for _, target := range s.Report.Targets {
		if s.Report.IsUndeployed(target) {
			continue
		}
		family := s.Identify(target).Family
		byFamily[family] = append(byFamily[family], target)
	}
	return byFamily
}

// isUnselected goes by the name, which is all that a baseline has of a target that this run does not know.
func (s State) isUnselected(target string) bool {
	return slices.ContainsFunc(s.Unselected, func(name string) bool { return target == name || strings.HasPrefix(target, name+":") })
}

type matchmaker struct {
	was, is sides
	pairs   map[string]string
	taken   map[string]bool
	// These are by target.
	earlierDestinations, laterDestinations map[string]destination
}

func (m *matchmaker) pair(later, earlier string) {
	m.pairs[later] = earlier
	m.taken[earlier] = true
}

func (m *matchmaker) areFree(later, earlier string) bool {
	return m.pairs[later] == "" && !m.taken[earlier]
}

// pairFollowed pairs the clusters that start at one directory, and then the targets of what they do not deploy.
func (m *matchmaker) pairFollowed(before, after State) {
	for _, target := range after.Report.Targets {
		entry := after.Report.Entries[target]
		if entry == "" && !after.Report.IsUndeployed(target) {
			continue
		}
		for _, other := range before.relatives(after.formerFamily(target)) {
			isSameRest := after.Report.IsUndeployed(target) && before.Report.IsUndeployed(other) && before.Identify(other).Part == after.Identify(target).Part
			if isSameRest || entry != "" && entry == before.Report.Entries[other] {
				m.pair(target, other)
			}
		}
	}
	m.pairAlike(undeployed(after.Report), undeployed(before.Report), 0.5)
}

// pairHomes pairs the targets that deploy to a pair. One that only holds applications has nothing else to be known by.
func (m *matchmaker) pairHomes(before, after State) {
	for _, target := range after.Report.Targets {
		home, _ := after.HomeOf(target)
		earlierHome, _ := before.HomeOf(m.pairs[target])
		if home != "" && earlierHome != "" && m.areFree(home, earlierHome) {
			m.pair(home, earlierHome)
		}
	}
}

func undeployed(r *finding.Report) []string {
	return slices.DeleteFunc(slices.Clone(r.Targets), func(target string) bool { return !r.IsUndeployed(target) })
}

// pairAlike pairs the targets that are still free, the most alike first. Two must have some marks in common, and at
// least that share of those of the one with fewer.
func (m *matchmaker) pairAlike(later, earlier []string, share float64) {
	type candidate struct {
		later, earlier string
		common, same   int
	}
	// Overlays that differ only in labels or images have the same marks, so their objects decide. That takes too long for
	// many against many.
	isOneToMany := (len(later) == 1) != (len(earlier) == 1)
	var candidates []candidate
	for _, target := range later {
		for _, other := range earlier {
			if !m.areFree(target, other) || m.laterDestinations[target].isOtherThan(m.earlierDestinations[other]) {
				continue
			}
			ours, theirs := m.is.of(target).marks(), m.was.of(other).marks()
			if n := common(ours, theirs); n > 0 && float64(n) >= share*float64(min(len(ours), len(theirs))) {
				c := candidate{later: target, earlier: other, common: n}
				if isOneToMany {
					c.same = sameObjects(m.was.of(other), m.is.of(target))
				}
				candidates = append(candidates, c)
			}
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.common, a.common), cmp.Compare(b.same, a.same), cmp.Compare(a.later, b.later), cmp.Compare(a.earlier, b.earlier))
	})
	for _, c := range candidates {
		if m.areFree(c.later, c.earlier) {
			m.pair(c.later, c.earlier)
		}
	}
}

// removed returns the earlier targets that are gone, sorted. Pairs is what counterparts gave.
func removed(before, after State, pairs map[string]string) []string {
	// A target that is now split lives on in its parts.
	kept := map[string]bool{}
	for _, target := range after.Report.Targets {
		kept[target] = true
		kept[after.Identify(target).Family] = true
	}
	for _, target := range pairs {
		kept[target] = true
		kept[before.Identify(target).Family] = true
	}
	for _, name := range after.Formerly {
		kept[name] = true
	}
	wasFollowed, isFollowed := before.followedFamilies(), after.followedFamilies()
	gone := slices.DeleteFunc(slices.Concat(before.Report.Targets, before.Unselected), func(target string) bool {
		// The parts of a walk that is now followed live on in its clusters.
		family := before.Identify(target).Family
		isRegrouped := isFollowed[family] && !wasFollowed[family]
		return kept[target] || after.isUnselected(target) || before.Report.IsUndeployed(target) || isRegrouped
	})
	slices.Sort(gone)
	return slices.Compact(gone)
}

// marks returns the traits by which a target can be recognised. A baseline has them too.
func (s *side) marks() map[string]bool {
	if s.traits != nil {
		return s.traits
	}
	s.traits = map[string]bool{}
	for _, f := range s.findings {
		s.traits[f.Message+f.Location.File] = true
		if f.Resource != nil {
			s.traits[f.Rule+f.Resource.String()] = true
		}
	}
	for _, quota := range s.clusterQuotas {
		s.traits[quota.Name+quota.Location.File] = true
	}
	for _, row := range s.namespaces {
		for _, c := range row.Contributors {
			s.traits[c.Resource] = true
			s.traits[c.Resource+c.Location.File], s.traits[fmt.Sprint(c.Resource, c.Total)] = true, true
		}
		for _, quota := range row.Quotas {
			s.traits[quota.Name+quota.Location.File] = true
		}
		// A target of HelmReleases has nothing else.
		for _, gap := range row.Incomplete {
			if gap.Resource != "" {
				s.traits[gap.Reason+gap.Resource] = true
			}
		}
	}
	return s.traits
}

func common(a, b map[string]bool) int {
	n := 0
	for trait := range a {
		if b[trait] {
			n++
		}
	}
	return n
}

// sameObjects counts the objects that two sides define alike.
func sameObjects(before, after *side) int {
	n := 0
	for _, o := range after.objects {
		if slices.ContainsFunc(before.labelled(o.Label()), func(other *manifest.Object) bool { return !inventory.Differ(other, o) }) {
			n++
		}
	}
	return n
}

// newSiblings returns the other targets of a target's family, if its walk was one target before.
func newSiblings(before, after State, target string, is sides, pairs map[string]string) []*side {
	if target == "" || after.Report.IsUndeployed(target) || before.Report.Entries[pairs[target]] != "" {
		return nil
	}
	if len(families(before)[before.Identify(pairs[target]).Family]) != 1 {
		return nil
	}
	var siblings []*side
	for _, other := range families(after)[after.Identify(target).Family] {
		if other != target {
			siblings = append(siblings, is.of(other))
		}
	}
	return siblings
}
