package scaffold

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/manifest-audit/audit/internal/manifest"
)

// A label is a name in paths that may be that of a cluster, a stage or a region. A unit's labels are its environment.
type label struct {
	name string
	// isDeclared says that it is more than a name with a stage in it, and so counts wherever it appears.
	isDeclared bool
	// isCluster says that it stands where only clusters are named, as in clusters/alpha.
	isCluster bool
	// parents are the directories in which it appears.
	parents map[string]bool
}

func (s *survey) label(name string) *label {
	if s.labels[name] == nil {
		s.labels[name] = &label{name: name, parents: map[string]bool{}}
	}
	return s.labels[name]
}

func (s *survey) isDeclared(name string) bool {
	return s.labels[name] != nil && s.labels[name].isDeclared
}

// give adds a label to a unit's environment.
func (s *survey) give(u *unit, name, parent string) {
	l := s.label(name)
	l.parents[parent] = true
	u.addLabel(l)
}

func (u *unit) addLabel(l *label) {
	if !slices.Contains(u.labels, l) {
		u.labels = append(u.labels, l)
	}
}

// holdsEnvironments reports whether each entry of a directory of that name is by convention a cluster or an environment.
func holdsEnvironments(name string) bool {
	return slices.Contains([]string{"overlays", "clusters", "environments", "envs", "env", "stages", "snapshots"}, name)
}

// isShared reports whether a directory of that name is part of several environments, even among them.
func isShared(name string) bool {
	return slices.Contains([]string{"base", "bases", "common", "shared", "components", "all", "global"}, strings.Trim(name, "_"))
}

func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

// steps returns the directories of a unit's path, and for a file in a directory of environments its name too.
func (u *unit) steps() []string {
	steps := strings.Split(u.path, "/")
	last := len(steps) - 1
	switch {
	case u.isDir:
		return steps
	case last > 0 && holdsEnvironments(steps[last-1]):
		return append(steps[:last], strings.TrimSuffix(steps[last], path.Ext(steps[last])))
	}
	return steps[:last]
}

// declareEntries declares the entries of the directories of environments.
func (s *survey) declareEntries() {
	for _, u := range s.units {
		steps := u.steps()
		for i := 1; i < len(steps); i++ {
			if holdsEnvironments(steps[i-1]) && !isShared(steps[i]) && !holdsEnvironments(steps[i]) {
				l := s.label(steps[i])
				l.isDeclared = true
				// An overlay is as often an option of one application.
				l.isCluster = l.isCluster || steps[i-1] != "overlays" || isStage(steps[i])
			}
		}
	}
}

// declareForks declares the names that set conflicting directories apart in several places, and that mostly lie beside
// others of their kind. So web/eu, web/us, db/eu and db/us are of two clusters.
func (s *survey) declareForks() {
	forks := map[string]int{}
	_, dirs := forksOf(s.units)
	for dir := range dirs {
		forks[path.Base(dir)]++
	}
	maps.DeleteFunc(forks, func(name string, count int) bool { return count < 2 || isShared(name) || holdsEnvironments(name) })
	places := countBelow(s.units)
	entries := map[string]int{}
	for dir := range places {
		if forks[path.Base(dir)] > 0 {
			entries[path.Dir(dir)]++
		}
	}
	votes := map[string]int{}
	for dir := range places {
		if dirs[dir] || entries[path.Dir(dir)] > 1 {
			votes[path.Base(dir)]++
		} else {
			votes[path.Base(dir)]--
		}
	}
	for name := range forks {
		if votes[name] > 0 {
			s.label(name).isDeclared = true
		}
	}
}

// nameEnvironments gives each unit the labels in its path. All of them count, since eu/prod is neither eu/staging nor us/prod.
func (s *survey) nameEnvironments() {
	s.declareEntries()
	s.declareForks()
	namespaceDirs := s.namespaceDirs()
	for _, u := range s.units {
		steps := u.steps()
		for i, step := range steps {
			// One cluster may well have the namespaces shop-dev and shop-prod.
			isNamespace := len(words(step)) > 1 && namespaceDirs[path.Join(steps[:i+1]...)]
			if s.isDeclared(step) || hasStage(step) && !isNamespace {
				s.give(u, step, path.Join(steps[:i]...))
			}
		}
		if u.chart != nil && u.chart.Values != "" {
			name := environmentOfValues(u.chart.Values)
			s.give(u, name, u.path)
			s.label(name).isCluster = true
		}
	}
	s.nameFiles()
	s.mergeSpellings()
	s.forgetSharedFiles()
	s.forgetFalseLabels()
}

// forgetSharedFiles takes the label from a file that lies among environments and serves them all, as clusters/quotas.yaml
// or snapshots/nodes.yaml does. Nothing else has its name, it deploys no pods, and no file beside it has objects of its kinds.
func (s *survey) forgetSharedFiles() {
	type typeIn struct{ dir, name string }
	bearers, holders := map[*label]int{}, map[typeIn]int{}
	for _, u := range s.units {
		for _, l := range u.labels {
			bearers[l]++
		}
		for _, name := range u.types() {
			holders[typeIn{u.dir(), name}]++
		}
	}
	for _, u := range s.units {
		hasRival := len(u.versions) > 0 || slices.ContainsFunc(u.types(), func(name string) bool { return holders[typeIn{u.dir(), name}] > 1 })
		if u.isDir || !u.hasObjects() || hasRival || slices.ContainsFunc(u.Input.Objects, deploysPods) {
			continue
		}
		u.labels = slices.DeleteFunc(u.labels, func(l *label) bool { return bearers[l] == 1 && l.parents[u.dir()] && !hasStage(l.name) })
	}
}

// deploysPods is true of a workload, and of what Flux and Argo CD deploy one with.
func deploysPods(o *manifest.Object) bool {
	isDeployer := strings.Contains(o.Group(), "fluxcd") || o.Group() == "argoproj.io"
	return isDeployer || hasPodTemplate(o) || o.Type() == "Pod" || o.Type() == "batch/CronJob"
}

// nameFiles gives an environment to files of workloads whose names differ only in it, as shop-dev.yaml and shop-prod.yaml
// do. One such name alone says little, and so do two without workloads: a cluster has issuer-staging beside issuer-prod.
func (s *survey) nameFiles() {
	siblings := map[string]map[*unit]string{}
	for _, u := range s.units {
		name := words(path.Base(u.path))
		i := slices.IndexFunc(name, isStage)
		if i < 0 || u.isDir || len(u.labels) > 0 || !slices.ContainsFunc(u.Input.Objects, hasPodTemplate) {
			continue
		}
		key := path.Join(path.Dir(u.path), strings.Replace(strings.ToLower(path.Base(u.path)), name[i], "*", 1))
		if siblings[key] == nil {
			siblings[key] = map[*unit]string{}
		}
		siblings[key][u] = name[i]
	}
	for _, files := range siblings {
		for u, stage := range files {
			if len(files) > 1 {
				s.give(u, stage, u.dir())
			}
		}
	}
}

func hasPodTemplate(o *manifest.Object) bool { return o.Value.Get("spec", "template").IsSet() }

// forgetFalseLabels takes away the labels that nothing sets apart from the rest, such as that of apps/load-test.
func (s *survey) forgetFalseLabels() {
	bearers := map[*label]*group{}
	for _, u := range s.units {
		for _, l := range u.labels {
			if bearers[l] == nil {
				bearers[l] = newGroup(l.name)
			}
			bearers[l].add(u)
		}
	}
	alternatives := alternativesAmong(bearers)
	apart := map[*label]bool{}
	isAnyStageApart := false
	for l, g := range bearers {
		// Together, the two would be summed. What did not build might be.
		mayMeet := func(other *label) bool {
			return shareNamespace(g, bearers[other], g.namespaces) || slices.ContainsFunc(g.units, (*unit).isUnfinishedBuild)
		}
		apart[l] = l.isCluster || len(g.versions) > 0 || slices.ContainsFunc(alternatives[l], mayMeet)
		isAnyStageApart = isAnyStageApart || apart[l] && hasStage(l.name)
	}
	isFalse := func(l *label) bool {
		// Where staging is a cluster, so is production.
		isReal := apart[l] || isAnyStageApart && isStage(l.name) ||
			slices.ContainsFunc(alternatives[l], func(other *label) bool { return apart[other] })
		return !isReal || !slices.ContainsFunc(bearers[l].units, (*unit).standsAlone)
	}
	for _, u := range s.units {
		u.labels = slices.DeleteFunc(u.labels, isFalse)
	}
}

// alternativesAmong returns the labels that each one is an alternative to: those that differ only in their stage, as
// shop-dev and shop-prod do, and those that lie beside a declared one or a bare stage.
func alternativesAmong(bearers map[*label]*group) map[*label][]*label {
	byStem, byParent := map[string][]*label{}, map[string][]*label{}
	for l := range bearers {
		if hasStage(l.name) {
			stem := strings.Join(slices.DeleteFunc(words(l.name), isStage), "-")
			byStem[stem] = append(byStem[stem], l)
		}
		for parent := range l.parents {
			byParent[parent] = append(byParent[parent], l)
		}
	}
	alternatives := map[*label][]*label{}
	relate := func(family []*label) {
		for i, l := range family {
			alternatives[l] = slices.Concat(alternatives[l], family[:i], family[i+1:])
		}
	}
	for _, family := range byStem {
		relate(family)
	}
	for _, family := range byParent {
		if slices.ContainsFunc(family, func(l *label) bool { return l.isDeclared || isStage(l.name) }) {
			relate(family)
		}
	}
	return alternatives
}

// isOption reports whether the label is only that of one application's overlay, such as postgres or ha.
func (l *label) isOption() bool { return !l.isCluster && !hasStage(l.name) && len(l.parents) == 1 }
