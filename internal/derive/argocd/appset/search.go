package appset

import (
	"fmt"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// A syntax says how the pattern of a git generator is read.
type syntax int

const (
	// byDirectory finds directories with path.Match. The others find files: byPathspec as git ls-files does.
	byDirectory syntax = iota
	byPathspec
	byDoublestar
)

// globMagic starts a pathspec in which * stays within one segment.
// https://git-scm.com/docs/gitglossary#Documentation/gitglossary.txt-pathspec
const globMagic = ":(glob)"

// refuses returns the obstacle of a pattern that cannot be searched for.
func (how syntax) refuses(at manifest.Field) *derive.Obstacle {
	pattern := strings.TrimPrefix(at.Str(), globMagic)
	switch {
	case manifest.IsPlaceholder(pattern):
		return argo.NotFollowed(at, "the path of its git generator is not known")
	case how != byPathspec:
		return nil
	case strings.HasPrefix(pattern, ":"):
		return argo.NotFollowed(at, "the path of its git generator has pathspec magic other than "+globMagic)
	case strings.Contains(pattern, "[[:"):
		return argo.NotFollowed(at, "the path of its git generator has a named class of characters")
	case path.IsAbs(pattern) || strings.HasPrefix(path.Clean(pattern)+"/", "../"):
		return derive.Mistake(argo.RuleInvalidObject, at, "%s cannot be generated: git refuses the path %q, which leads outside the repository", at.Object.Label(), pattern)
	}
	return nil
}

// A search is for one pattern in one repository.
type search struct {
	files   *repository.Files
	how     syntax
	pattern string
}

// A listing is what a search found.
type listing struct {
	names []string
	// emptyDirs are the absolute paths of the directories that could have held a match, and hold nothing.
	emptyDirs []string
	err       error
}

// A matcher tells the names that a pattern matches, and the directories that may hold one.
type matcher struct{ matches, enters func(name string) bool }

func (s search) run() listing {
	var found listing
	found.err = s.walk(".", s.matcher(), &found)
	return found
}

func (s search) walk(dir string, m matcher, found *listing) error {
	entries, err := s.files.Tree.ReadDir(s.files.Path(dir))
	if err != nil {
		return fmt.Errorf("the directory %s %s", dir, source.Explain(err))
	}
	if len(entries) == 0 {
		found.emptyDirs = append(found.emptyDirs, s.files.Path(dir))
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if s.how == byDirectory && strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if entry.IsDir() == (s.how == byDirectory) && m.matches(name) {
			found.names = append(found.names, name)
		}
		if entry.IsDir() && m.enters(name) {
			if err := s.walk(name, m, found); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s search) matcher() matcher {
	switch s.how {
	case byDirectory:
		return directoryMatcher(s.pattern)
	case byDoublestar:
		return globMatcher(s.pattern)
	case byPathspec:
	}
	m := pathspecMatcher(s.pattern)
	if pattern, isGlob := strings.CutPrefix(s.pattern, globMagic); isGlob {
		glob, dir := globMatcher(pattern), path.Clean(pattern)+"/"
		m = matcher{matches: func(name string) bool { return glob.matches(name) || strings.HasPrefix(name, dir) }, enters: glob.enters}
	}
	// Git does not list the files of a submodule.
	submodules := gitrev.Submodules(s.files.Tree, s.files.Root)
	return matcher{matches: m.matches, enters: func(dir string) bool { return submodules[s.files.Path(dir)] == 0 && m.enters(dir) }}
}

// directoryMatcher matches nothing if the pattern is not valid, as the controller does.
func directoryMatcher(pattern string) matcher {
	segments := strings.Split(pattern, "/")
	return matcher{
		matches: func(name string) bool { return isMatch(pattern, name) },
		enters: func(dir string) bool {
			depth := strings.Count(dir, "/") + 1
			return depth < len(segments) && isMatch(strings.Join(segments[:depth], "/"), dir)
		},
	}
}

func isMatch(pattern, name string) bool {
	matches, _ := path.Match(pattern, name)
	return matches
}

func globMatcher(pattern string) matcher {
	pattern = strings.TrimPrefix(path.Clean(pattern), "/")
	return matcher{
		matches: func(name string) bool {
			matches, _ := doublestar.Match(pattern, name)
			return matches
		},
		enters: leadsTo(pattern),
	}
}

// pathspecMatcher takes a pattern as the name of a file or directory, and as a glob in which a slash is like any letter.
func pathspecMatcher(pattern string) matcher {
	isDir := strings.HasSuffix(pattern, "/")
	pattern = path.Clean(pattern)
	if pattern == "." {
		pattern, isDir = "*", false
	}
	glob := strings.NewReplacer("/", "\x00", "[!", "[^").Replace(pattern)
	return matcher{
		matches: func(name string) bool {
			return strings.HasPrefix(name, pattern+"/") || !isDir && (name == pattern || isMatch(glob, strings.ReplaceAll(name, "/", "\x00")))
		},
		enters: leadsTo(pattern),
	}
}

// leadsTo returns the test for the directories that agree with what a pattern has before its first wildcard.
func leadsTo(pattern string) func(dir string) bool {
	if wildcard := strings.IndexAny(pattern, `*?[{\`); wildcard >= 0 {
		pattern = pattern[:wildcard]
	}
	return func(dir string) bool {
		return strings.HasPrefix(dir+"/", pattern) || strings.HasPrefix(pattern, dir+"/")
	}
}
