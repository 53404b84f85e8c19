package scaffold

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/walker"
)

// A unit is the smallest thing that can be given to a target: a file, a kustomization, a hierarchy of Config Sync, or a
// chart with its values.
type unit struct {
	walker.Part
	// path is relative to the surveyed directory.
	path  string
	isDir bool
	chart *Chart
	// labels are in the order of the path.
	labels []*label
	// versions holds, for each object that units define differently, the number of this unit's definition.
	versions map[manifest.Identity]int
	// selected are the namespaces that its cluster quotas select in any unit.
	selected []string
}

// environment returns the name that the unit's labels make, or "".
func (u *unit) environment() string {
	names := make([]string, len(u.labels))
	for i, l := range u.labels {
		names[i] = l.name
	}
	return strings.Join(names, "-")
}

func (u *unit) isRoot() bool { return u.Reads != nil }

// isPlain reports whether the unit is a file that is applied as it stands.
func (u *unit) isPlain() bool { return !u.isDir }

func (u *unit) isSnapshot() bool {
	return u.isPlain() && slices.Contains(strings.Split(path.Dir(u.path), "/"), "snapshots")
}

// matters reports whether auditing the unit alone would say anything.
func (u *unit) matters() bool { return u.hasObjects() || len(u.Input.Problems) > 0 }

func (u *unit) hasObjects() bool { return len(u.Input.Objects) > 0 }

// isIncomplete reports whether the unit deploys more than is known.
func (u *unit) isIncomplete() bool {
	return len(u.Input.Gaps) > 0 || slices.ContainsFunc(u.Input.Problems, func(p manifest.Problem) bool { return p.Lost })
}

func (u *unit) isUnfinishedBuild() bool { return u.isDir && u.isIncomplete() }

// standsAlone reports whether a target of nothing else would be audited, and not called empty.
func (u *unit) standsAlone() bool {
	return u.hasObjects() || u.Input.MayBeEmpty || slices.ContainsFunc(u.Input.Problems, isFailure)
}

// dir returns the directory that the unit is, or is in.
func (u *unit) dir() string {
	if u.isDir {
		return u.path
	}
	return path.Dir(u.path)
}

// namespaces yields the namespace of each object that is one or is in one.
func (u *unit) namespaces() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, o := range u.Input.Objects {
			if name := namespaceOf(o); name != "" && !yield(name) {
				return
			}
		}
	}
}

func namespaceOf(o *manifest.Object) string {
	if o.Type() == "Namespace" {
		return o.Name
	}
	return identityOf(o).Namespace
}

func identityOf(o *manifest.Object) manifest.Identity {
	if o.Kindless != "" || inventory.KnownClusterScoped(o.Group(), o.Kind) {
		return manifest.Identity{Type: o.Type(), Name: o.Name}
	}
	return manifest.Identity{Type: o.Type(), Namespace: cmp.Or(o.Namespace, "default"), Name: o.Name}
}

func (u *unit) holds(types ...string) bool {
	return slices.ContainsFunc(u.Input.Objects, func(o *manifest.Object) bool { return slices.Contains(types, o.Type()) })
}

// types returns those of the unit's objects, each once.
func (u *unit) types() []string {
	var types []string
	for _, o := range u.Input.Objects {
		if !slices.Contains(types, o.Type()) {
			types = append(types, o.Type())
		}
	}
	return types
}

func sortByPath(units []*unit) {
	slices.SortStableFunc(units, func(a, b *unit) int { return strings.Compare(a.path, b.path) })
}

// upwards yields a path and each directory above it.
func upwards(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := name; yield(at) && at != path.Dir(at); {
			at = path.Dir(at)
		}
	}
}

// nearest returns the lowest of paths that is name or above it, or "".
func nearest(paths map[string]bool, name string) string {
	for dir := range upwards(name) {
		if paths[dir] {
			return dir
		}
	}
	return ""
}
