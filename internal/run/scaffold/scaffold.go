// Package scaffold works out a first configuration from what a repository holds. Where it has to guess, it keeps things
// apart: a sum that is missing a part is a smaller wrong than the sum of two environments.
package scaffold

import (
	"context"
	"errors"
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
	// Remarks are what the user should know or decide.
	Remarks []string
}

// Target is a proposed target.
type Target struct {
	Name             string
	Paths, Snapshots []string
	Charts           []Chart
}

// Chart is a chart with at most one values file.
type Chart struct{ Path, Values string }

// A unit is the smallest thing that can be given to a target: a file, a kustomization, or a chart with its values.
type unit struct {
	walker.Part
	// path is relative to the surveyed directory.
	path  string
	chart *Chart
	// environment is the name that its path suggests, or "".
	environment string
}

func (u *unit) isRoot() bool { return u.Reads != nil }

// ErrNothingFound says that a directory holds nothing to audit.
var ErrNothingFound = errors.New("found no manifest, kustomization or chart to write a configuration for")

// survey is all that is known about the directory.
type survey struct {
	dir   string
	units []*unit
	tree  *source.Tree
	// leftOut holds the paths of manifests and charts that no target may include.
	leftOut []string
	remarks []string
}

// Survey looks through dir and proposes a configuration to be kept there. Allow is as in source.Options.
func Survey(ctx context.Context, dir string, allow []string) (*Draft, error) {
	// Names are relative to dir, and its files may refer to the rest of its repository.
	s := &survey{dir: source.RealPath(dir)}
	if _, inRepository := source.WorkTree(dir); inRepository {
		allow = append([]string{dir}, allow...)
	} else {
		allow = []string{string(filepath.Separator)}
	}
	s.tree = source.New(source.Options{Root: dir, Allow: allow})
	parts, charts, err := walker.Survey(ctx, dir, walker.Options{Tree: s.tree})
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		s.add(part)
	}
	s.nameEnvironments()
	for _, chart := range charts {
		if err := s.addChart(ctx, chart); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(s.units, func(a, b *unit) int { return strings.Compare(a.path, b.path) })
	draft := &Draft{}
	for _, g := range s.groups() {
		draft.Targets = append(draft.Targets, s.target(g))
	}
	if len(draft.Targets) == 0 {
		return nil, errors.Join(ErrNothingFound, remarksError(s.remarks))
	}
	s.suggestPolicies()
	draft.Remarks = s.remarks
	return draft, nil
}

func remarksError(remarks []string) error {
	if len(remarks) == 0 {
		return nil
	}
	return errors.New(strings.Join(remarks, "\n"))
}

func (s *survey) relative(absolute string) string {
	return s.tree.ReportPath(absolute)
}

func (s *survey) add(part walker.Part) {
	u := &unit{Part: part, path: s.relative(part.Path)}
	u.Input.Objects = slices.DeleteFunc(u.Input.Objects, config.IsConfig)
	switch {
	case u.isRoot():
		for _, p := range u.Input.Problems {
			if p.Rule == manifest.RuleBuildFailed {
				s.remarks = append(s.remarks, p.Message)
			}
		}
	case !u.matters() || !filepath.IsLocal(u.path):
		return
	case kustomize.Exists(s.tree, filepath.Dir(part.Path)):
		s.leftOut = append(s.leftOut, u.path)
		s.remarks = append(s.remarks, u.path+" is left out: the kustomization beside it does not use it")
		return
	}
	s.units = append(s.units, u)
}

// matters reports whether auditing the unit alone would say anything.
func (u *unit) matters() bool { return len(u.Input.Objects)+len(u.Input.Problems) > 0 }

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

// target names the group's units by as few paths as will select just them.
func (s *survey) target(g group) Target {
	t := Target{Name: g.name}
	member := map[*unit]bool{}
	for _, u := range g.units {
		member[u] = true
	}
	covered := map[string]bool{}
	covers := func(dir string) bool {
		if _, known := covered[dir]; !known {
			covered[dir] = s.selectsOnly(dir, member)
		}
		return covered[dir]
	}
	for _, u := range g.units {
		switch {
		case u.chart != nil:
			t.Charts = append(t.Charts, *u.chart)
		case u.isSnapshot() && slices.ContainsFunc(g.units, func(other *unit) bool { return !other.isSnapshot() }):
			t.Snapshots = append(t.Snapshots, u.path)
		case !slices.ContainsFunc(t.Paths, func(dir string) bool { return under(dir, u.path) && covers(dir) }):
			name := u.path
			// A directory that is named for the environment is as far up as it is safe to go, however empty its parent.
			for dir := u.path; dir != "." && (u.environment == "" || path.Base(dir) != u.environment); {
				if dir = path.Dir(dir); !covers(dir) {
					break
				}
				name = dir
			}
			t.Paths = append(t.Paths, name)
		}
	}
	return t
}

func (u *unit) isSnapshot() bool {
	return !u.isRoot() && u.chart == nil && slices.Contains(strings.Split(path.Dir(u.path), "/"), "snapshots")
}

// selectsOnly reports whether a walk of dir would find members and nothing else.
func (s *survey) selectsOnly(dir string, member map[*unit]bool) bool {
	absolute := filepath.Join(s.dir, filepath.FromSlash(dir))
	// A walk passes over the charts that its target renders.
	strays := func(name string) bool {
		return under(dir, name) && !slices.ContainsFunc(s.units, func(u *unit) bool { return member[u] && u.chart != nil && u.path == name })
	}
	if kustomize.Exists(s.tree, absolute) || slices.ContainsFunc(s.leftOut, strays) {
		return false
	}
	// A base whose overlays are elsewhere would be a root of that walk.
	claimed := map[string]bool{}
	for _, u := range s.units {
		if under(dir, u.path) && !member[u] {
			return false
		}
		for _, file := range u.Reads {
			if strings.HasPrefix(file, absolute+string(filepath.Separator)) {
				claimed[file] = claimed[file] || under(dir, u.path)
			}
		}
	}
	for _, byMember := range claimed {
		if !byMember {
			return false
		}
	}
	return true
}
