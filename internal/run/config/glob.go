package config

import (
	"path"
	"slices"
	"strings"
)

// Glob is a pattern with *, ? and [classes].
type Glob string

func (g Glob) valid() bool {
	_, err := path.Match(string(g), "")
	return err == nil
}

// Match matches a name, in which a slash is like any other character.
func (g Glob) Match(name string) bool {
	if !strings.ContainsAny(string(g), globCharacters) {
		return string(g) == name
	}
	return matches(strings.ReplaceAll(string(g), "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
}

// MatchFile matches a path with forward slashes: * stays within one element, ** stands for any number of them, and
// whatever matches a directory matches all that is in it.
func (g Glob) MatchFile(file string) bool {
	elements := strings.Split(path.Clean(file), "/")
	// reached[i] says that the pattern so far matches the first i elements.
	reached := make([]bool, len(elements)+1)
	reached[0] = true
	for part := range strings.SplitSeq(path.Clean(string(g)), "/") {
		switch part {
		case ".":
		case "**":
			for i := range elements {
				reached[i+1] = reached[i+1] || reached[i]
			}
		default:
			for i, element := range slices.Backward(elements) {
				reached[i+1] = reached[i] && matches(part, element)
			}
			reached[0] = false
		}
	}
	return slices.Contains(reached, true)
}

func matches(pattern, name string) bool {
	ok, err := path.Match(pattern, name)
	return ok && err == nil
}

const globCharacters = `*?[\`

// covers reports whether g is sure to match all that other does. An empty glob matches everything.
func (g Glob) covers(other Glob, match func(Glob, string) bool) bool {
	literal := other != "" && !strings.ContainsAny(string(other), globCharacters)
	return g == "" || g == other || literal && match(g, string(other))
}
