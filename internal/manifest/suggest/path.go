package suggest

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Path ends a message about a path that was written and does not exist, or is "". Rest is the part of it that is missing
// from a directory with those names. It suggests the path that, but for a slip in the first step of rest, is there.
func Path(written, rest string, names []string, exists func(name string) bool) string {
	wrong, below, _ := strings.Cut(rest, "/")
	right := Closest(wrong, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !exists(path.Join(name, below)) }))
	at := strings.LastIndex("/"+written+"/", "/"+rest+"/")
	if right == "" || at < 0 {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", written[:at]+right+written[at+len(wrong):])
}
