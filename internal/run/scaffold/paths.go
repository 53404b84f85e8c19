package scaffold

import (
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// A selector names units by as few paths as will select just them. A directory also takes in the files added later.
type selector struct {
	// below counts the units' paths in each directory.
	below map[string]int
	// unwalkable holds the directories whose walk would not give the units in them: a kustomization stands for its build
	// alone, and a base whose overlays are all elsewhere would be a root.
	unwalkable map[string]bool
}

func (s *survey) newSelector() selector {
	sel := selector{below: countBelow(s.units), unwalkable: map[string]bool{}}
	readers := map[string][]string{}
	for _, u := range s.units {
		for _, file := range u.Reads {
			readers[file] = append(readers[file], u.path)
		}
	}
	for file, roots := range readers {
		name := s.relative(file)
		for dir := range upwards(path.Dir(name)) {
			if slices.ContainsFunc(roots, func(root string) bool { return under(dir, root) }) {
				break
			}
			sel.unwalkable[dir] = true
		}
	}
	for dir := range sel.below {
		if kustomize.Exists(s.tree, filepath.Join(s.dir, filepath.FromSlash(dir))) {
			sel.unwalkable[dir] = true
		}
	}
	return sel
}

// countBelow counts a chart once, however many values it is rendered with. A walk passes over those that its target renders.
func countBelow(units []*unit) map[string]int {
	counted := map[string]bool{}
	below := map[string]int{}
	for _, u := range units {
		if counted[u.path] {
			continue
		}
		counted[u.path] = true
		for dir := range upwards(u.dir()) {
			below[dir]++
		}
	}
	return below
}

func (sel selector) target(g *group) Target {
	t := Target{Name: g.name}
	members := countBelow(g.units)
	hasManifests := slices.ContainsFunc(g.units, func(u *unit) bool { return !u.isSnapshot() })
	// walked holds the directories to walk, and named the units that none of those selects.
	walked, named := map[string]bool{}, map[string]bool{}
	for _, u := range g.units {
		if u.chart != nil {
			t.Charts = append(t.Charts, *u.chart)
		} else if u.isSnapshot() && hasManifests {
			t.Snapshots = append(t.Snapshots, u.path)
		} else if dir := sel.widest(u, members); dir != "" {
			walked[dir] = true
		} else {
			named[u.path] = true
		}
	}
	all := maps.Clone(named)
	maps.Copy(all, walked)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if name == "." || nearest(walked, path.Dir(name)) == "" {
			t.Paths = append(t.Paths, name)
		}
	}
	return t
}

// widest returns the highest directory above a unit whose walk finds only members, or "".
func (sel selector) widest(u *unit, members map[string]int) string {
	widest := ""
	for dir := range upwards(u.path) {
		if dir != u.path && members[dir] != sel.below[dir] {
			break
		}
		if dir != u.path && !sel.unwalkable[dir] {
			widest = dir
		}
		// A directory that is named for the environment is as far up as it is safe to go, however empty its parent.
		if slices.ContainsFunc(u.labels, func(l *label) bool { return sameName(l.name, path.Base(dir)) }) {
			break
		}
	}
	return widest
}
