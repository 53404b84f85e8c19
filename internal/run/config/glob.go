package config

import (
	"github.com/bmatcuk/doublestar/v4"

	"path"
	"strings"
)

// Glob is a pattern with *, ? and [classes].
type Glob string

func (g Glob) valid() bool { return doublestar.ValidatePattern(g.pattern()) }

// Match matches a name, in which a slash is like any other character.
func (g Glob) Match(name string) bool {
	if !strings.ContainsAny(string(g), globCharacters) {
		return string(g) == name
	}
	return doublestar.MatchUnvalidated(strings.ReplaceAll(g.pattern(), "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
}

// MatchFile matches a path with forward slashes: * stays within one element, ** stands for any number of them, and
// whatever matches a directory matches all that is in it.
func (g Glob) MatchFile(file string) bool {
	return doublestar.MatchUnvalidated(path.Join(g.pattern(), "**"), path.Clean(file))
}

// pattern returns the glob for doublestar, which would give braces and [! a meaning.
func (g Glob) pattern() string {
	return strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, `\[`, `\[`, "{", `\{`, "}", `\}`, "[!", `[\!`).Replace(string(g))
}

const globCharacters = `*?[\`

// covers reports whether g is sure to match all that other does. An empty glob matches everything.
func (g Glob) covers(other Glob, match func(Glob, string) bool) bool {
	literal := other != "" && !strings.ContainsAny(string(other), globCharacters)
	return g == "" || g == other || literal && match(g, string(other))
}
