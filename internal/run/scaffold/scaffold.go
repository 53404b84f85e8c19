// Package scaffold works out a first configuration from what a repository holds: the fewest targets in which nothing
// conflicts. All that it finds is in a target, under exclude, or in a remark.
package scaffold

import (
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Draft is a proposed configuration. Its paths have forward slashes, and are relative to the directory surveyed.
type Draft struct {
	Targets []Target
	Exclude []Exclusion
	// Remarks are what the user should know or decide.
	Remarks []string
	// IsFollowed says that the targets are the clusters of a deployer, and were not guessed from paths.
	IsFollowed bool
	HasArgoCD  bool
}

// Target is a proposed target.
type Target struct {
	Name                      string
	Paths, Exclude, Snapshots []string
	Charts                    []Chart
	// Unknown, if set, describes the clusters that it deploys to and that the repository does not define.
	Unknown *UnknownClusters
}

// Chart is a chart with at most one values file.
type Chart struct{ Path, Values, Namespace string }

// Exclusion is a file or directory that is taken not to be deployed.
type Exclusion struct{ Path, Reason string }

// ErrNothingFound says that a directory holds nothing to audit.
var ErrNothingFound = errors.New("found no manifest, kustomization or chart to write a configuration for")

// survey is all that is known about the directory.
type survey struct {
	dir  string
	tree *source.Tree
	// units are in the order of their paths.
	units []*unit
	// unread holds what a walk only reports, and charts the paths of the charts.
	unread []*unit
	charts []string
	// values are the files that look like a chart's values, and that no build reads.
	values []string
	// excluded holds the reason for each path that goes under exclude.
	excluded map[string]string
	labels   map[string]*label
	remarks  []string
}

// Survey looks through dir and proposes a configuration to be kept there. Allow is as in source.Options.
func Survey(ctx context.Context, dir string, allow []string) (*Draft, error) {
	// Names are relative to dir, and its files may refer to the rest of its repository.
	s := &survey{dir: source.RealPath(dir), excluded: map[string]string{}, labels: map[string]*label{}}
	if _, inRepository := source.WorkTree(dir); inRepository {
		allow = append([]string{dir}, allow...)
	} else {
		allow = []string{string(filepath.Separator)}
	}
	s.tree = source.New(source.Options{Root: dir, Allow: allow})
	if draft, err := s.draftForFlux(ctx, dir); draft != nil || err != nil {
		return draft, err
	}
	if err := s.walk(ctx, dir); err != nil {
		return nil, err
	}
	// A base that only a sample used is a root once the sample is excluded.
	if s.excludeSamples() {
		if err := s.walk(ctx, dir); err != nil {
			return nil, err
		}
	}
	if s.mayHaveArgoCD() {
		if draft, err := s.draftForArgoCD(ctx, dir); draft != nil || err != nil {
			return draft, err
		}
	}
	s.excludeUnlisted()
	if err := s.addCharts(ctx); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(s.units, (*unit).matters) {
		return nil, ErrNothingFound
	}
	s.addUnread()
	return s.draft(s.guessClusters()), nil
}

// walk replaces what is known with all that is not excluded.
func (s *survey) walk(ctx context.Context, dir string) error {
	layout, err := walker.Survey(ctx, dir, s.walkOptions())
	s.units = nil
	s.unread = nil
	s.charts = nil
	s.values = nil
	for _, part := range layout.Parts {
		part.Input.Objects = slices.DeleteFunc(part.Input.Objects, config.IsConfig)
		if u := s.unitOf(part); u.isRoot() || u.matters() && filepath.IsLocal(u.path) {
			s.units = append(s.units, u)
		} else if slices.Contains(words(u.path), "values") {
			s.values = append(s.values, u.path)
		}
	}
	for _, top := range layout.Hierarchies {
		s.addHierarchy(top)
	}
	for _, part := range layout.Unread {
		s.unread = append(s.unread, s.unitOf(part))
	}
	for _, chart := range layout.Charts {
		s.charts = append(s.charts, s.relative(chart))
	}
	sortByPath(s.units)
	return err
}

func (s *survey) walkOptions() walker.Options {
	isExcluded := func(resolved string) bool { return len(s.excluded) > 0 && s.excluded[s.relative(resolved)] != "" }
	return walker.Options{Tree: s.tree, Excludes: isExcluded}
}

func (s *survey) unitOf(part walker.Part) *unit {
	return &unit{Part: part, path: s.relative(part.Path), isDir: part.Reads != nil}
}

// addHierarchy makes one unit of a hierarchical repository of Config Sync, whose directories are namespaces.
func (s *survey) addHierarchy(top string) {
	whole := &unit{Part: walker.Part{Path: top}, path: s.relative(top), isDir: true}
	s.units = slices.DeleteFunc(s.units, func(u *unit) bool {
		isPart := !u.isDir && under(whole.path, u.path)
		if isPart {
			whole.Input.Append(u.Input)
		}
		return isPart
	})
	s.units = append(s.units, whole)
}

// excludeUnlisted excludes the files that the kustomization beside them does not use.
func (s *survey) excludeUnlisted() {
	s.exclude("the kustomization beside it does not use it", func(u *unit) bool {
		return len(u.Input.Unbuilt) > 0 && !u.isDir && kustomize.Exists(s.tree, filepath.Dir(u.Path))
	})
}

// exclude takes the units that pass a test out of the survey.
func (s *survey) exclude(reason string, test func(*unit) bool) {
	s.units = slices.DeleteFunc(s.units, func(u *unit) bool {
		matches := test(u)
		if matches {
			s.excluded[u.path] = reason
		}
		return matches
	})
}

// addUnread makes a unit of each directory that holds nothing but what a walk only reports, so that some target reports it.
func (s *survey) addUnread() {
	occupied := countBelow(s.units)
	byDir := map[string]*unit{}
	for _, u := range s.unread {
		for _, p := range u.Input.Problems {
			dir := path.Dir(p.Location.File)
			if occupied[dir] > 0 || !filepath.IsLocal(dir) || slices.ContainsFunc(s.charts, func(chart string) bool { return under(chart, dir) }) {
				continue
			}
			if byDir[dir] == nil {
				byDir[dir] = &unit{path: dir, isDir: true}
				s.units = append(s.units, byDir[dir])
			}
			byDir[dir].Input.Problems = append(byDir[dir].Input.Problems, p)
		}
	}
	sortByPath(s.units)
}

// guessClusters groups the units by their paths and their conflicts.
func (s *survey) guessClusters() []*group {
	s.findConflicts()
	s.nameEnvironments()
	return s.groups()
}

// draft proposes a target for each group.
func (s *survey) draft(groups []*group) *Draft {
	draft := &Draft{}
	selector := s.newSelector()
	for _, g := range groups {
		draft.Targets = append(draft.Targets, selector.target(g))
	}
	for _, name := range slices.Sorted(maps.Keys(s.excluded)) {
		draft.Exclude = append(draft.Exclude, Exclusion{name, s.excluded[name]})
	}
	s.remarkOnFailures()
	s.remarkOnUnread(draft.Targets)
	s.remarkOnValues()
	s.suggestPolicies()
	draft.Remarks = s.remarks
	return draft
}

func (s *survey) relative(absolute string) string {
	return s.tree.ReportPath(absolute)
}

func (s *survey) remarkOnFailures() {
	var failures []string
	for _, u := range s.units {
		if slices.ContainsFunc(u.Input.Problems, isFailure) {
			failures = append(failures, u.path)
		}
	}
	if len(failures) > 0 {
		s.remarks = append(s.remarks, "what cannot be built stays in a target, and the audit says why: "+Few(slices.Compact(failures)))
	}
}

func isFailure(p manifest.Problem) bool { return p.Rule == manifest.RuleBuildFailed }

// remarkOnUnread passes on the warnings that no target's walk will come to.
func (s *survey) remarkOnUnread(targets []Target) {
	walked := map[string]bool{}
	for _, t := range targets {
		for _, name := range t.Paths {
			walked[name] = true
		}
	}
	for _, u := range s.unread {
		for _, p := range u.Input.Problems {
			if !slices.ContainsFunc(slices.Collect(upwards(p.Location.File)), func(dir string) bool { return walked[dir] }) {
				s.remarks = append(s.remarks, "in no target: "+p.Message)
			}
		}
	}
}

func (s *survey) suggestPolicies() {
	for _, dir := range []string{"policy", "policies"} {
		if found, _ := filepath.Glob(filepath.Join(s.dir, dir, "*.rego")); len(found) > 0 {
			s.remarks = append(s.remarks, "to run the Rego in "+dir+" too, add this to spec: policies: ["+dir+"]")
		}
	}
}

// under reports whether name is dir or lies below it.
func under(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}
