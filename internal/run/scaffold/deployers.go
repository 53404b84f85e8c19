package scaffold

import (
	"path"
	"slices"
	"strings"
)

// A reach says which deployers count.
type reach int

const (
	// ownCluster is for those that deploy to the cluster they are in.
	ownCluster reach = iota
	anyCluster
)

// deployedDirs returns the directories that the unit's Argo CD Applications name.
func deployedDirs(u *unit, r reach) []string {
	var dirs []string
	for _, o := range u.Input.Objects {
		spec := o.Value.Get("spec")
		to := spec.Get("destination")
		isOwn := to.Get("server").Str() == "https://kubernetes.default.svc" || to.Get("name").Str() == "in-cluster"
		if o.Type() != "argoproj.io/Application" || r == ownCluster && !isOwn {
			continue
		}
		dirs = append(dirs, spec.Get("source", "path").Str())
		for _, source := range spec.Get("sources").Items() {
			dirs = append(dirs, source.Get("path").Str())
		}
	}
	for i, dir := range dirs {
		dirs[i] = path.Clean(strings.TrimPrefix(dir, "/"))
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "." })
}

// deployedBy returns the units that from deploys to the cluster it is in. A unit of another environment counts only if
// this one is a case of it, as prod-eu is of prod.
func (s *survey) deployedBy(environment string, from *unit) []*unit {
	isForeign := func(word string) bool {
		return word != "" && !slices.ContainsFunc(strings.Split(environment, "-"), func(own string) bool { return sameName(own, word) })
	}
	var found []*unit
	for _, dir := range deployedDirs(from, ownCluster) {
		isRoot := slices.ContainsFunc(s.units, func(u *unit) bool { return u.isRoot() && u.path == dir })
		for _, u := range s.units {
			isNamed := u.path == dir || !isRoot && under(dir, u.path)
			if isNamed && u.chart == nil && !slices.ContainsFunc(strings.Split(u.environment(), "-"), isForeign) {
				found = append(found, u)
			}
		}
	}
	return found
}
