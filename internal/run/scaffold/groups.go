package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/walker"
)

// A group is the units of one target.
type group struct {
	name  string
	units []*unit
}

func (s *survey) groups() []group {
	byEnvironment := map[string][]*unit{}
	for _, u := range s.units {
		byEnvironment[u.environment] = append(byEnvironment[u.environment], u)
	}
	deployed := map[*unit]bool{}
	for _, name := range slices.Sorted(maps.Keys(byEnvironment)) {
		units := byEnvironment[name]
		for i := 0; i < len(units) && name != ""; i++ {
			for _, u := range s.deployedBy(name, units[i]) {
				if !slices.Contains(units, u) {
					units, deployed[u] = append(units, u), true
				}
			}
		}
		byEnvironment[name] = units
	}
	var groups []group
	for _, name := range slices.Sorted(maps.Keys(byEnvironment)) {
		// An environment that is only ever a part of others is no cluster itself.
		if units := byEnvironment[name]; name != "" && slices.ContainsFunc(units, func(u *unit) bool { return !deployed[u] }) {
			groups = append(groups, separate(group{name, units}, true)...)
		}
	}
	rest := slices.DeleteFunc(byEnvironment[""], func(u *unit) bool { return deployed[u] })
	for _, g := range s.unnamed(rest, len(groups) == 0) {
		groups = append(groups, separate(g, false)...)
	}
	groups = slices.DeleteFunc(groups, func(g group) bool { return !slices.ContainsFunc(g.units, (*unit).matters) })
	taken := map[string]int{}
	for i, g := range groups {
		if taken[g.name]++; taken[g.name] > 1 {
			groups[i].name = fmt.Sprintf("%s-%d", g.name, taken[g.name])
		}
		slices.SortStableFunc(g.units, func(a, b *unit) int { return strings.Compare(a.path, b.path) })
	}
	return groups
}

// unnamed groups the units that belong to no environment. In a repository without any, and without a sign of several
// clusters, they are one. Otherwise nothing says where they go, and each directory of them stands alone.
func (s *survey) unnamed(units []*unit, only bool) []group {
	if only && len(clashing(units)) == 0 {
		return []group{{"default", units}}
	}
	if len(units) > 0 && !only {
		s.remarks = append(s.remarks, "a target that is named by a directory has no environment in its path; "+
			"if it runs in another target's cluster, move its paths there, so that they are summed together")
	}
	// Each goes by the highest directory that holds no kustomization and nothing of an environment.
	mixed := map[string]bool{".": true}
	for _, u := range s.units {
		for dir := path.Dir(u.path); (u.isRoot() || u.chart != nil || u.environment != "") && !mixed[dir]; dir = path.Dir(dir) {
			mixed[dir] = true
		}
	}
	return groupBy(units, func(u *unit) string {
		dir := u.path
		for !mixed[path.Dir(dir)] {
			dir = path.Dir(dir)
		}
		if dir == u.path && !u.isRoot() && u.chart == nil {
			return path.Dir(dir)
		}
		return dir
	})
}

func groupBy(units []*unit, name func(*unit) string) []group {
	byName := map[string][]*unit{}
	for _, u := range units {
		byName[name(u)] = append(byName[name(u)], u)
	}
	var groups []group
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		groups = append(groups, group{cmp.Or(strings.TrimPrefix(name, "."), "default"), byName[name]})
	}
	return groups
}

// clashing returns the paths at which the units that define one object differently part ways.
func clashing(units []*unit) map[string]bool {
	parts := make([]walker.Part, len(units))
	for i, u := range units {
		parts[i] = u.Part
	}
	forks := map[string]bool{}
	for clash := range walker.Clashes(parts, "") {
		pair := [2]string{units[clash.Parts[0]].path, units[clash.Parts[1]].path}
		for i, fork := range pair {
			for !under(path.Dir(fork), pair[1-i]) {
				fork = path.Dir(fork)
			}
			if pair[0] != pair[1] {
				forks[fork] = true
			}
		}
	}
	return forks
}

// separate splits a group that cannot be one cluster. In an environment, what has no part in that goes with each.
func separate(g group, inEnvironment bool) []group {
	forks := clashing(g.units)
	if len(forks) == 0 {
		return []group{g}
	}
	var common, forked []*unit
	for _, u := range g.units {
		if forkOf(u, forks) == "" {
			common = append(common, u)
		} else {
			forked = append(forked, u)
		}
	}
	var groups []group
	for _, side := range groupBy(forked, func(u *unit) string { return forkOf(u, forks) }) {
		for _, part := range separate(side, inEnvironment) {
			if inEnvironment {
				part.units = slices.Concat(part.units, common)
			}
			groups = append(groups, part)
		}
	}
	if !inEnvironment && len(common) > 0 {
		groups = append(groups, group{g.name, common})
	}
	return groups
}

// forkOf returns the nearest of forks above a unit, or "".
func forkOf(u *unit, forks map[string]bool) string {
	for dir := u.path; ; dir = path.Dir(dir) {
		if forks[dir] {
			return dir
		}
		if dir == "." {
			return ""
		}
	}
}
