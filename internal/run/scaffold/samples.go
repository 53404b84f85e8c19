package scaffold

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// isSampleName reports whether a directory of that name usually holds what is not deployed.
func isSampleName(name string) bool {
	return isTemplateName(name) || slices.Contains([]string{"test", "tests", "testdata", "e2e", "examples", "samples", "hack", "skeleton"}, name)
}

func isTemplateName(name string) bool { return strings.Contains(strings.ToLower(name), "template") }

func isTemplateWord(word string) bool {
	return strings.HasSuffix(strings.TrimSuffix(word, "s"), "template")
}

// excludeSamples excludes the directories of tests, samples and templates that nothing else reads, unless they are all
// there is. It reports whether it excluded any.
func (s *survey) excludeSamples() bool {
	found := slices.Concat(s.units, s.unread)
	for _, chart := range s.charts {
		found = append(found, &unit{path: chart, isDir: true, chart: &Chart{Path: chart}})
	}
	samples := s.sampleDirs(found)
	s.keepWhatIsRead(samples)
	excluded := map[string]string{}
	isAnyLeft := false
	for _, u := range found {
		if dir := highest(samples, u.dir()); dir != "" {
			excluded[dir] = "tests, samples or templates, by its name"
		} else if u.chart != nil || u.standsAlone() {
			isAnyLeft = true
		}
	}
	if isAnyLeft {
		maps.Copy(s.excluded, excluded)
	}
	return isAnyLeft && len(excluded) > 0
}

// sampleDirs returns the directories above what was found that have a sample's name, and no better explanation for it.
func (s *survey) sampleDirs(found []*unit) map[string]bool {
	samples := map[string]bool{}
	besideEnvironments := map[string]bool{}
	for _, u := range found {
		for dir := range upwards(u.dir()) {
			if name := path.Base(dir); isSampleName(name) && !strings.HasPrefix(dir, "../") && !path.IsAbs(dir) {
				samples[dir] = true
			} else if hasStage(name) {
				besideEnvironments[path.Dir(dir)] = true
			}
		}
	}
	namespaceDirs := s.namespaceDirs()
	maps.DeleteFunc(samples, func(dir string, _ bool) bool {
		name, parent := path.Base(dir), path.Dir(dir)
		isTestEnvironment := name == "test" && (besideEnvironments[parent] || holdsEnvironments(path.Base(parent)))
		isNamespace := namespaceDirs[dir] && (isTemplateName(name) || path.Base(parent) == "namespaces")
		// The chart of an application such as templatebot.
		isChart := slices.Contains(s.charts, dir) && isTemplateName(name) && !slices.ContainsFunc(words(name), isTemplateWord)
		return isTestEnvironment || isNamespace || isChart || name == "templates" && s.holdsRenderedChart(dir)
	})
	return samples
}

// holdsRenderedChart reports whether a directory has a file that "helm template --output-dir" wrote.
func (s *survey) holdsRenderedChart(dir string) bool {
	const limit = 64 << 20
	helmsComment := regexp.MustCompile(`(?m)^# Source: \S+/templates/`)
	return slices.ContainsFunc(s.units, func(u *unit) bool {
		if !u.isPlain() || !u.hasObjects() || !under(dir, u.path) {
			return false
		}
		text, _ := s.tree.ReadFile(u.Path, limit) // The walk has read it.
		return helmsComment.Match(text)
	})
}

// keepWhatIsRead takes from the samples those that a unit outside them builds on.
func (s *survey) keepWhatIsRead(samples map[string]bool) {
	readers := slices.DeleteFunc(slices.Clone(s.units), func(u *unit) bool { return highest(samples, u.dir()) != "" })
	for _, u := range readers {
		for _, file := range u.Reads {
			for dir := range upwards(s.relative(file)) {
				delete(samples, dir)
			}
		}
	}
}

// highest returns the highest of dirs that is name or above it, or "".
func highest(dirs map[string]bool, name string) string {
	found := ""
	for dir := range upwards(name) {
		if dirs[dir] {
			found = dir
		}
	}
	return found
}

// namespaceDirs returns the directories that are named for the namespace of an object below them.
func (s *survey) namespaceDirs() map[string]bool {
	dirs := map[string]bool{}
	for _, u := range s.units {
		names := slices.Collect(u.namespaces())
		for dir := range upwards(u.dir()) {
			if slices.Contains(names, path.Base(dir)) {
				dirs[dir] = true
			}
		}
	}
	return dirs
}
