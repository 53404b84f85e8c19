package artifact

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
)

// A step is one item of an artifact's copy.
// https://github.com/fluxcd/source-watcher/blob/825fa15/internal/builder/builder.go
type step struct {
	source toolkit.Reference
	// from and to are clean names, and isIntoDir says that the second was written with a slash at its end.
	from, to  string
	isIntoDir bool
	exclude   []string
	strategy  string
}

func (s step) isUnknown() bool {
	return slices.ContainsFunc(append([]string{s.from, s.to}, s.exclude...), manifest.IsPlaceholder)
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[]") }

// fixedPrefix returns the start of from, up to its first segment with a wildcard.
func (s step) fixedPrefix() string {
	prefix := s.from
	for isGlob(prefix) {
		prefix = path.Dir(prefix)
	}
	return prefix
}

// excluded returns why a name of the source is not copied, or nil.
func (s step) excluded(name string, _ *node) *absence {
	below := strings.TrimPrefix(name, s.fixedPrefix()+"/")
	for _, pattern := range s.exclude {
		matches := func(name string) bool { return doublestar.MatchUnvalidated(pattern, name) }
		if matches(name) || matches(below) || !strings.Contains(pattern, "/") && matches(path.Base(name)) {
			return &absence{name: name, predicate: "is left out by the generator's exclude " + pattern}
		}
	}
	return nil
}

// A staging is an artifact that is being made.
type staging struct{ layers []*node }

// copyAll takes each step from its source.
func copyAll(steps []step, sources []*layout) (*node, *refusal) {
	artifact := &staging{layers: []*node{directoryOf(nil)}}
	for i, s := range steps {
		copyStep := artifact.copyNamed
		if isGlob(s.from) {
			copyStep = artifact.copyMatches
		}
		if obstacle := copyStep(s, sources[i]); obstacle != nil {
			return nil, &refusal{i, obstacle}
		}
	}
	return withoutDefaults(union(artifact.layers...)), nil
}

// A failure words why a step fails, at the step's from.
type failure = func(from manifest.Field) *derive.Obstacle

func (a *staging) copyNamed(s step, source *layout) failure {
	taken := source.top.get(s.from)
	if taken == nil {
		return func(from manifest.Field) *derive.Obstacle { return source.require(from, "from", s.from) }
	}
	if !taken.isDir() && s.excluded(s.from, taken) != nil {
		return nil
	}
	to := s.to
	if existing := union(a.layers...).get(to); taken.isDir() || s.isIntoDir || existing != nil && existing.isDir() {
		to = path.Join(to, path.Base(s.from))
	}
	return a.put(s, s.from, taken, to)
}

// copyMatches matches as fs.Glob does, to which ** is one segment. A directory that matches is copied whole.
func (a *staging) copyMatches(s step, source *layout) failure {
	matches := glob(source.top, s.from)
	kept := slices.DeleteFunc(slices.Clone(matches), func(name string) bool { return s.excluded(name, nil) != nil })
	if len(kept) == 0 {
		return func(from manifest.Field) *derive.Obstacle {
			if obstacle := source.require(from, "from", s.fixedPrefix()); obstacle != nil {
				return obstacle
			}
			format := "the from %q of %s matches nothing in %s"
			if len(matches) > 0 {
				format = "the from %q of %s matches only what it excludes in %s"
			}
			return derive.Mistake(toolkit.RulePathNotFound, from, format, from.Text(), from.Object.Label(), source.label())
		}
	}
	// Only the contents of a directory lose the way to them.
	dir, isContents := strings.CutSuffix("/"+s.from, "/**")
	if isContents && !isGlob(dir) {
		stripped := directoryOf(nil)
		original, _ := source.top.find(clean(dir))
		stripped.originals = original.originals
		a.layers = append(a.layers, stripped.at(s.to))
	}
	for _, name := range kept {
		to := path.Join(s.to, name)
		if isContents && !isGlob(dir) {
			to = path.Join(s.to, path.Base(name))
		}
		taken, _ := source.top.find(name)
		if obstacle := a.put(s, name, taken, to); obstacle != nil {
			return obstacle
		}
	}
	return nil
}

// glob returns the names that match a pattern, in order.
func glob(top *node, pattern string) []string {
	matches := []string{"."}
	for segment := range strings.SplitSeq(pattern, "/") {
		var deeper []string
		for _, name := range matches {
			dir, _ := top.find(name)
			for _, base := range dir.names() {
				// A pattern that is malformed matches nothing.
				if isMatch, _ := path.Match(segment, base); isMatch && dir.entries()[base].mayExist() {
					deeper = append(deeper, path.Join(name, base))
				}
			}
		}
		matches = deeper
	}
	return matches
}

// put copies a file or directory. Only a file that the step names or matches is merged, and none within a directory.
func (a *staging) put(s step, name string, taken *node, to string) failure {
	if s.strategy == "Merge" && !taken.isDir() && taken.absence() == nil {
		if earlier := union(a.layers...).get(to); earlier != nil {
			var err error
			if taken, err = merge(earlier, taken); err != nil {
				return func(from manifest.Field) *derive.Obstacle {
					return derive.Mistake(manifest.RuleBuildFailed, from, "%s cannot merge %s into @artifact/%s: %v", from.Object.Label(), name, to, err)
				}
			}
		}
	}
	if len(s.exclude) > 0 {
		taken = taken.without(name, s.excluded)
	}
	a.layers = append(a.layers, taken.at(to))
	return nil
}
