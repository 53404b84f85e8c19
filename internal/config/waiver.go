package config

import (
	"path"
	"slices"
	"strings"
	"time"
)

// Waiver takes the findings that match all of its globs out of the results. An empty glob is not given.
type Waiver struct {
	Rule     Glob
	Resource Glob
	// File is relative to the configuration's directory.
	File   Glob
	Target Glob
	Reason string
	// Expires is the last day on which the waiver applies, as 2030-01-31, or empty.
	Expires string
	at      Place
}

// Place returns one of the waiver's fields.
func (w Waiver) Place(key string) Place {
	at := w.at
	at.spot.Path = at.spot.Path.With(key)
	return at
}

// Expired reports whether the waiver's last day has ended in UTC, so that every machine agrees.
func (w Waiver) Expired(now time.Time) bool {
	return w.Expires != "" && now.UTC().Format(time.DateOnly) > w.Expires
}

// String describes what the waiver covers.
func (w Waiver) String() string {
	words := []string{string(w.Rule)}
	for _, part := range [][2]Glob{{" on ", w.Resource}, {" in ", w.File}, {" for target ", w.Target}} {
		if part[1] != "" {
			words = append(words, string(part[0]+part[1]))
		}
	}
	return strings.Join(words, "")
}

// Glob is a pattern with *, ? and [classes].
type Glob string

func (g Glob) valid() bool {
	_, err := path.Match(string(g), "")
	return err == nil
}

// Match matches a name, in which a slash is like any other character.
func (g Glob) Match(name string) bool {
	if !strings.ContainsAny(string(g), `*?[\`) {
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
