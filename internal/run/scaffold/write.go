package scaffold

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/run/config"
)

// YAML returns the text of the configuration.
func (d *Draft) YAML() string {
	plain := regexp.MustCompile(`^[\w./][\w./-]*$`)
	quote := func(text string) string {
		if value, err := document.ParseValue("", []byte(text)); err == nil && value.Str() == text && plain.MatchString(text) {
			return text
		}
		return strconv.Quote(text)
	}
	var b strings.Builder
	b.WriteString("# Each target is one cluster: what it lists is summed together, and nothing is summed across targets.\n")
	if d.IsFollowed {
		b.WriteString("# Each starts where Flux does, and has all that Flux deploys from there.\n")
	} else {
		b.WriteString("# These were guessed from the names of directories, so review them.\n")
	}
	for _, remark := range d.Remarks {
		fmt.Fprintf(&b, "# Note: %s\n", OneLine(remark))
	}
	fmt.Fprintf(&b, "apiVersion: %s\nkind: %s\nmetadata:\n  name: audit\nspec:\n  failOn: error\n", config.APIVersion, config.Kind)
	if len(d.Exclude) > 0 {
		b.WriteString("  exclude:\n")
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
	for _, e := range d.Exclude {
		fmt.Fprintf(&b, "    - %s # %s\n", quote(literal.Replace(e.Path)), e.Reason)
	}
	b.WriteString("  targets:\n")
	list := func(key string, items []string) {
		if len(items) > 0 {
			fmt.Fprintf(&b, "      %s:\n", key)
		}
		for _, item := range items {
			fmt.Fprintf(&b, "        - %s\n", quote(item))
		}
	}
	for _, t := range d.Targets {
		fmt.Fprintf(&b, "    - name: %s\n", quote(t.Name))
		list("paths", t.Paths)
		var globs []string
		for _, name := range t.Exclude {
			globs = append(globs, literal.Replace(name))
		}
		list("exclude", globs)
		list("snapshots", t.Snapshots)
		if len(t.Charts) > 0 {
			b.WriteString("      charts:\n")
		}
		for _, chart := range t.Charts {
			fmt.Fprintf(&b, "        - path: %s\n", quote(chart.Path))
			if chart.Values != "" {
				fmt.Fprintf(&b, "          values: [%s]\n", quote(chart.Values))
			}
		}
	}
	return b.String()
}

// OneLine makes text that holds names from a repository fit for a comment or a terminal.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
