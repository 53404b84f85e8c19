package scaffold

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// Two units conflict if they define one object differently, so that they cannot both be in one cluster.

// A definition is one unit's copy of an object. Equal copies have the same version.
type definition struct {
	unit    *unit
	object  *manifest.Object
	version int
}

// A dispute is all the definitions of an object that has more than one version.
type dispute struct {
	id          manifest.Identity
	definitions []definition
}

// findConflicts fills in the units' versions.
func (s *survey) findConflicts() {
	patches := map[*unit]bool{}
	for _, d := range disputesOf(s.units) {
		for _, mine := range d.definitions {
			isBuiltOtherwise := func(other definition) bool { return other.unit.isRoot() && other.version != mine.version }
			if mine.object.MayBePatch && mine.unit.isPlain() && slices.ContainsFunc(d.definitions, isBuiltOtherwise) {
				patches[mine.unit] = true
			}
		}
	}
	s.exclude("a patch or an old copy that no kustomization uses", func(u *unit) bool { return patches[u] })
	for _, d := range s.withoutSlips(disputesOf(s.units)) {
		for _, mine := range d.definitions {
			if mine.unit.versions == nil {
				mine.unit.versions = map[manifest.Identity]int{}
			}
			mine.unit.versions[d.id] = mine.version
		}
	}
}

// disputesOf returns the disputes in the order of their first definitions. A snapshot is expected to differ, and has none.
func disputesOf(units []*unit) []dispute {
	var all []dispute
	index := map[manifest.Identity]int{}
	for _, u := range slices.DeleteFunc(slices.Clone(units), (*unit).isSnapshot) {
		for _, o := range u.Input.Objects {
			if o.Name == "" || o.Kindless != "" || o.IdleHook {
				continue
			}
			id := identityOf(o)
			if _, known := index[id]; !known {
				index[id] = len(all)
				all = append(all, dispute{id: id})
			}
			all[index[id]].add(u, o)
		}
	}
	return slices.DeleteFunc(all, func(d dispute) bool {
		return !slices.ContainsFunc(d.definitions, func(mine definition) bool { return mine.version > 0 })
	})
}

// add numbers a version by the first definition that has it. Only a unit's first copy counts.
func (d *dispute) add(u *unit, o *manifest.Object) {
	version := len(d.definitions)
	if version > 0 && d.definitions[version-1].unit == u {
		return
	}
	for i, earlier := range d.definitions {
		if earlier.version == i && !inventory.Differ(earlier.object, o) {
			version = i
			break
		}
	}
	d.definitions = append(d.definitions, definition{u, o, version})
}

// withoutSlips passes over a few stray copies in a large repository. They are no sign of a second cluster, and the audit
// reports each of them.
func (s *survey) withoutSlips(disputes []dispute) []dispute {
	const objectsPerSlip = 1000
	objects := 0
	for _, u := range s.units {
		objects += len(u.Input.Objects)
	}
	var slips []string
	for _, d := range disputes {
		if d.mayBeSlip() {
			slips = append(slips, d.definitions[0].object.Label())
		}
	}
	if len(slips) == 0 || len(slips)*objectsPerSlip > objects {
		return disputes
	}
	s.remarks = append(s.remarks, fmt.Sprintf("plain files differ on %s; that was taken for a slip, and not for a second cluster", Few(slips)))
	return slices.DeleteFunc(disputes, dispute.mayBeSlip)
}

// mayBeSlip reports whether only plain files differ, and on no workload or limit that names its namespace.
func (d dispute) mayBeSlip() bool {
	return !slices.ContainsFunc(d.definitions, func(mine definition) bool {
		return !mine.unit.isPlain() || mine.object.Namespace != "" && bearsOnSums(mine.object)
	})
}

// bearsOnSums is true of every custom kind, since any may make pods.
func bearsOnSums(o *manifest.Object) bool {
	isCustom := strings.Contains(o.Group(), ".") && !strings.HasSuffix(o.Group(), ".k8s.io")
	return isCustom || slices.Contains([]string{"ResourceQuota", "LimitRange", "Pod", "batch/CronJob"}, o.Type()) || hasPodTemplate(o)
}

// Few lists the first names, and counts the rest.
func Few(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
