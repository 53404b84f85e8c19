package walker

import (
	"maps"
	"path"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// A split is a guess: an account or a class that one target lacks may be in another that goes to the same cluster.

// roster has the names of the objects of several parts. It holds no object, so it keeps none in memory.
type roster struct {
	byType map[string][]rosterEntry
	// contested has, for each part, those of its objects that some parts define differently.
	contested []map[manifest.Identity]bool
}

type rosterEntry struct {
	manifest.Identity
	part int
}

// add enters the objects of the next part.
func (r *roster) add(objects []*manifest.Object, disputed map[manifest.Identity]bool, namespace string) {
	if r.byType == nil {
		r.byType = map[string][]rosterEntry{}
	}
	contested := map[manifest.Identity]bool{}
	for _, o := range objects {
		id := identityOf(o, namespace)
		r.byType[id.Type] = append(r.byType[id.Type], rosterEntry{id, len(r.contested)})
		// Parts of one cluster often bring the same Namespace.
		if disputed[id] && id.Type != "Namespace" {
			contested[id] = true
		}
	}
	r.contested = append(r.contested, contested)
}

// of returns the objects of the parts that are wanted.
func (r *roster) of(wanted func(part int) bool) manifest.Beside {
	return func(pattern string) []manifest.Identity {
		var found []manifest.Identity
		for _, typ := range slices.Sorted(maps.Keys(r.byType)) {
			if matches, err := path.Match(pattern, typ); err != nil || !matches {
				continue
			}
			for _, entry := range r.byType[typ] {
				if wanted(entry.part) {
					found = append(found, entry.Identity)
				}
			}
		}
		return found
	}
}

// areAlternatives reports whether two parts have a contested object in common, as the overlays of one base do.
func (r *roster) areAlternatives(a, b int) bool {
	for id := range r.contested[a] {
		if r.contested[b][id] {
			return true
		}
	}
	return false
}

// introduce tells each cluster of a split what the others have. The parts start with the roots, which are the first clusters.
func introduce(clusters []Cluster, parts []Part, roots int, disputed map[manifest.Identity]bool, namespace string) {
	var r roster
	for _, part := range parts {
		r.add(part.Input.Objects, disputed, namespace)
	}
	for i := range clusters {
		clusters[i].Input.Beside = r.of(func(part int) bool {
			if i >= roots {
				return part < roots
			}
			return part != i && !r.areAlternatives(i, part)
		})
	}
}

// Deployed returns what the clusters have, for the files that would join one of them if they were deployed.
func Deployed(clusters []Cluster, namespace string) manifest.Beside {
	var r roster
	for _, c := range clusters {
		r.add(slices.Concat(c.Input.Objects, c.Input.Owners), nil, namespace)
	}
	return r.of(func(int) bool { return true })
}
