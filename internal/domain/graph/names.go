package graph

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// declared is a name, and where it first appears.
type declared struct {
	name string
	spot manifest.Spot
}

// checkNames checks the ids and iterators of one scope.
func (r *reader) checkNames(nodes []*Node) {
	pattern := regexp.MustCompile(r.IDPattern)
	ids := map[string]declared{}
	for _, n := range nodes {
		if id := (declared{n.ID, At(n.Path, "id")}); n.ID != "" && r.isGood("id", id, pattern) {
			r.declare("id", id, ids)
			if slices.Contains(r.NewlyReserved, id.name) {
				r.Add(VersionDependent, id.spot, "kro 0.10 and later refuse the id %q, which 0.9 and earlier accept", id.name)
			}
		}
	}
	for _, n := range nodes {
		own := map[string]declared{}
		for _, iterator := range n.ForEach {
			name := declared{iterator.Name, KeyAt(iterator.List.Path)}
			if !r.isGood("iterator", name, pattern) {
				continue
			}
			if id, taken := ids[r.fold(name.name)]; taken && (!r.IteratorsShadow || name.name == n.ID) {
				own[r.fold(name.name)] = id
			}
			r.declare("iterator", name, own)
		}
	}
}

func (r *reader) fold(name string) string {
	if r.FoldCase {
		return strings.ToLower(name)
	}
	return name
}

func (r *reader) isGood(what string, d declared, pattern *regexp.Regexp) bool {
	switch {
	case !pattern.MatchString(d.name):
		r.badName(d, "the %s %.80q does not match %s", what, d.name, r.IDPattern)
	case slices.Contains(r.Reserved, r.fold(d.name)):
		r.badName(d, "the %s %q is a reserved word", what, d.name)
	default:
		return true
	}
	return false
}

func (r *reader) declare(what string, d declared, seen map[string]declared) {
	earlier, taken := seen[r.fold(d.name)]
	if !taken {
		seen[r.fold(d.name)] = d
		return
	}
	problem := r.badName(d, "the %s %.80q is already in use", what, d.name)
	if earlier.name != d.name {
		problem.Message += ": case is ignored, so it collides with " + strconv.Quote(earlier.name)
	}
	problem.Related = []Related{{Place: Place{Spot: earlier.spot}, Message: "also declared here"}}
}

func (r *reader) badName(d declared, format string, args ...any) *Problem {
	if !r.Full() {
		r.outline.BadNames = append(r.outline.BadNames, d.name)
	}
	return r.Add(InvalidID, d.spot, format, args...)
}
