package scaffold

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// pack puts sides into few groups without conflicts. Nothing says that they run together, so they share a group only
// where no quota would add them up. Limited holds the namespaces that have a quota.
func pack(family string, sides []*group, limited map[string]bool) []*group {
	var bins [][]*group
	for _, side := range sides {
		excludes := func(other *group) bool {
			return other.conflictsWith(side.versions) || shareNamespace(other, side, limited) || areOptionsOfOne(other, side)
		}
		if i := slices.IndexFunc(bins, func(bin []*group) bool { return !slices.ContainsFunc(bin, excludes) }); i >= 0 {
			bins[i] = append(bins[i], side)
		} else {
			bins = append(bins, []*group{side})
		}
	}
	packed := make([]*group, len(bins))
	for i, bin := range bins {
		packed[i] = newGroup(bin[0].name)
		if len(bin) > 1 {
			packed[i].name = fmt.Sprintf("%s-%d", family, i+1)
		}
		for _, side := range bin {
			packed[i].add(side.units...)
		}
	}
	return packed
}

// areOptionsOfOne reports whether two groups are overlays of one application. Those show no conflict until they build.
func areOptionsOfOne(a, b *group) bool {
	return a.isOption() && b.isOption() && maps.Equal(a.labels[0].parents, b.labels[0].parents)
}

// shareNamespace reports whether both groups have objects in one of the namespaces.
func shareNamespace(a, b *group, among map[string]bool) bool {
	for name := range a.namespaces {
		if among[name] && b.namespaces[name] {
			return true
		}
	}
	return false
}

// sidesOf returns a group without conflicts for each path at which units part ways, and the units that take no side.
func sidesOf(units []*unit) (sides []*group, common []*unit) {
	forks, dirs := forksOf(units)
	byFork := map[string][]*unit{}
	for _, u := range units {
		fork := highest(dirs, u.path)
		if own := forks[u]; fork == "" || own != "" && len(own) < len(fork) {
			fork = own
		}
		byFork[fork] = append(byFork[fork], u)
	}
	common = byFork[""]
	delete(byFork, "")
	for _, fork := range slices.Sorted(maps.Keys(byFork)) {
		inner, shared := sidesOf(byFork[fork])
		if len(inner) == 0 && fork == "." {
			inner = []*group{newGroup(defaultName)}
		} else if len(inner) == 0 {
			inner = []*group{newGroup(fork)}
		}
		for _, side := range inner {
			side.add(shared...)
		}
		sides = append(sides, inner...)
	}
	return sides, common
}

// forksOf returns the highest path at which each unit parts from one that it conflicts with. Dirs holds the paths that
// look like alternatives as a whole, so that all below them takes their side.
func forksOf(units []*unit) (forks map[*unit]string, dirs map[string]bool) {
	definers := map[manifest.Identity][]*unit{}
	for _, u := range units {
		for id := range u.versions {
			definers[id] = append(definers[id], u)
		}
	}
	pairs := map[[2]*unit]bool{}
	for id, all := range definers {
		for _, u := range all {
			for _, rival := range all {
				if rival.versions[id] != u.versions[id] && rival.path != u.path {
					pairs[[2]*unit{u, rival}] = true
				}
			}
		}
	}
	forks, dirs = map[*unit]string{}, map[string]bool{}
	for pair := range pairs {
		u := pair[0]
		fork, isWhole := forkOf(u, pair[1])
		if isWhole {
			dirs[fork] = true
		}
		if forks[u] == "" || len(fork) < len(forks[u]) {
			forks[u] = fork
		}
	}
	return forks, dirs
}

// forkOf returns the path at which u parts from its rival. It is whole if the two look like alternatives: eu/web/a.yaml
// and us/web/a.yaml, or two files right in eu and us. Otherwise the conflict says nothing about u's neighbours.
func forkOf(u, rival *unit) (fork string, isWhole bool) {
	mine, theirs := strings.Split(u.path, "/"), strings.Split(rival.path, "/")
	depth := 0
	for depth < min(len(mine), len(theirs)) && mine[depth] == theirs[depth] {
		depth++
	}
	if depth == len(mine) {
		return u.path, false
	}
	fork = path.Join(mine[:depth+1]...)
	if depth == len(theirs) || u.path == "." || rival.path == "." {
		return fork, false
	}
	isMirrored := slices.Equal(mine[depth+1:], theirs[depth+1:]) && (u.isDir || fork != u.path)
	areFilesInForks := u.isPlain() && rival.isPlain() && len(mine) == depth+2 && len(theirs) == depth+2
	return fork, isMirrored || areFilesInForks
}
