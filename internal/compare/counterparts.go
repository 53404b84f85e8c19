package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// counterparts maps each later target to the earlier one that it is compared with.
//
// That is the one of its name, unless a walk was split. A split names its targets by their directories, so adding a
// second overlay, or renaming one, gives the same cluster another name. Within a family, the targets that one walk
// makes, those without a namesake are paired by how much they have in common.
func counterparts(before, after []string, was, is sides, family func(target string) string) map[string]string {
	members := func(targets []string) map[string][]string {
		byFamily := map[string][]string{}
		for _, target := range targets {
			byFamily[family(target)] = append(byFamily[family(target)], target)
		}
		return byFamily
	}
	type candidate struct {
		later, earlier string
		common         int
	}
	pairs, taken := map[string]string{}, map[string]bool{}
	earlier := members(before)
	var candidates []candidate
	for name, later := range members(after) {
		// The family's own name means the whole walk while that is one target, and only the loose files once it is split.
		resplit := (len(later) == 1) != (len(earlier[name]) == 1)
		for _, target := range later {
			if slices.Contains(earlier[name], target) && (target != name || !resplit) {
				pairs[target], taken[target] = target, true
			}
		}
		for _, target := range later {
			for _, other := range earlier[name] {
				if pairs[target] == "" && !taken[other] {
					candidates = append(candidates, candidate{target, other, common(was.of(other).marks(), is.of(target).marks())})
				}
			}
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.common, a.common), cmp.Compare(a.later, b.later), cmp.Compare(a.earlier, b.earlier))
	})
	for _, c := range candidates {
		if c.common > 0 && pairs[c.later] == "" && !taken[c.earlier] {
			pairs[c.later], taken[c.earlier] = c.earlier, true
		}
	}
	return pairs
}

// removed returns the earlier targets that are gone, sorted. Pairs is what counterparts gave.
func removed(before, after State, pairs map[string]string, family func(target string) string) []string {
	kept := map[string]bool{}
	for _, target := range slices.Concat(after.Report.Targets, slices.Collect(maps.Values(pairs))) {
		// A target that is now split lives on in its parts.
		kept[target], kept[family(target)] = true, true
	}
	gone := slices.DeleteFunc(slices.Concat(before.Report.Targets, before.Unselected), func(target string) bool {
		return kept[target] || slices.ContainsFunc(after.Unselected, func(name string) bool {
			return target == name || strings.HasPrefix(target, name+":")
		})
	})
	slices.Sort(gone)
	return gone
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
	for _, row := range s.namespaces {
		for _, c := range row.Contributors {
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
