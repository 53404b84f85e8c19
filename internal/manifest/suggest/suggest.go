// Package suggest finds the name that someone probably meant.
package suggest

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxLength keeps the quadratic distance away from words that are no misspelling of anything.
const maxLength = 256

// Closest returns the name most like word, or "" if none is close. The first of equally close names wins.
// A name of the form area/rule is also found by its last part alone.
func Closest(word string, names []string) string {
	if len(word) > maxLength {
		return ""
	}
	word = strings.ToLower(word)
	best, least := "", max(len(word)/3, min(2, len(word)/2))+1
	for _, name := range names {
		lower := strings.ToLower(name)
		distance := min(
			levenshtein.ComputeDistance(word, lower),
			levenshtein.ComputeDistance(word, lower[strings.LastIndex(lower, "/")+1:]),
		)
		if distance == 2 && isSwap(word, lower) {
			distance = 1
		}
		if distance < least {
			best, least = name, distance
		}
	}
	return best
}

// isSwap reports whether two words differ only in the order of two neighbouring letters, which is one slip.
func isSwap(a, b string) bool {
	for i := 0; i+1 < len(a) && len(a) == len(b); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// hinted matches the ways in which a message or its help names the one word that was meant.
var hinted = regexp.MustCompile(`[Dd]id you mean (?:"([^"\\]+)"|\$\{(\w+)\}|(\$[\w-]+))[?,]|^write "([^"\\]+)"$`)

// Hinted returns the word that a text suggests, as Hint does, or "" unless there is just one.
func Hinted(text string) string {
	matches := hinted.FindAllStringSubmatch(text, 2)
	if len(matches) != 1 {
		return ""
	}
	return cmp.Or(matches[0][1:]...)
}

// Hint returns the end of a message about an unknown word: the closest name, or else a short list of all of them.
func Hint(word string, names []string) string {
	const mostListed = 12
	switch closest := Closest(word, names); {
	case closest != "":
		return fmt.Sprintf("; did you mean %q?", closest)
	case len(names) > 0 && len(names) <= mostListed:
		return "; expected one of: " + strings.Join(names, ", ")
	default:
		return ""
	}
}
