package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker"
)

var plainText = regexp.MustCompile(`^[\w./][\w./-]*$`)

func quote(text string) string {
	if value, err := document.ParseValue("", []byte(text)); err == nil && value.Str() == text && plainText.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// literal returns the glob that matches only a name.
func literal(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)
}

// YAML returns the text of the configuration.
func (d *Draft) YAML() string {
	var b strings.Builder
	if d.IsFollowed {
		b.WriteString("# Each target starts where Flux or Argo CD does, and has all that is deployed from there.\n")
		b.WriteString("# Nothing is summed across targets, nor across the clusters of one.\n")
	} else {
		b.WriteString("# Each target is one cluster: what it lists is summed together, and nothing is summed across targets.\n")
		b.WriteString("# These were guessed from the names of directories, so review them.\n")
	}
	if d.HasArgoCD {
		b.WriteString("# Argo CD is not to apply this file: " + walker.ArgoSkip + "\n")
	}
	for _, remark := range d.Remarks {
		fmt.Fprintf(&b, "# Note: %s\n", OneLine(remark))
	}
	fmt.Fprintf(&b, "apiVersion: %s\nkind: %s\nmetadata:\n  name: audit\nspec:\n  failOn: error\n", config.APIVersion, config.Kind)
	if len(d.Exclude) > 0 {
		b.WriteString("  exclude:\n")
	}
	for _, e := range d.Exclude {
		fmt.Fprintf(&b, "    - %s # %s\n", quote(literal(e.Path)), e.Reason)
	}
	b.WriteString("  targets:\n")
	for _, t := range d.Targets {
		for _, line := range t.lines() {
			fmt.Fprintf(&b, "    %s\n", line)
		}
		for _, line := range t.destinationLines() {
			fmt.Fprintf(&b, "    # %s\n", line)
		}
	}
	return b.String()
}

// lines returns the target as an item of a list.
func (t Target) lines() []string {
	lines := []string{"- name: " + quote(t.Name)}
	list := func(key string, items []string) {
		if len(items) > 0 {
			lines = append(lines, "  "+key+":")
		}
		for _, item := range items {
			lines = append(lines, "    - "+quote(item))
		}
	}
	list("paths", t.Paths)
	var globs []string
	for _, name := range t.Exclude {
		globs = append(globs, literal(name))
	}
	list("exclude", globs)
	list("snapshots", t.Snapshots)
	if len(t.Charts) > 0 {
		lines = append(lines, "  charts:")
	}
	for _, chart := range t.Charts {
		lines = append(lines, "    - path: "+quote(chart.Path))
		if chart.Values != "" {
			lines = append(lines, "      values: ["+quote(chart.Values)+"]")
		}
		if chart.Namespace != "" {
			lines = append(lines, "      namespace: "+quote(chart.Namespace))
		}
	}
	return lines
}

// destinationLines returns the model of a target for each cluster that the repository does not define.
func (t Target) destinationLines() []string {
	if t.Unknown == nil {
		return nil
	}
	lines := []string{"# Its generators select clusters that the repository does not define. Copy this for each, with its own labels."}
	model := t
	model.Name = t.Name + "-cluster"
	model.Snapshots = nil
	if names := t.Unknown.Names; len(names) > 0 {
		model.Name = names[0]
		lines = append(lines, "# They name these: "+OneLine(strings.Join(names, ", ")))
	}
	lines = append(lines, model.lines()...)
	if len(t.Unknown.Labels)+len(t.Unknown.Annotations) == 0 {
		return append(lines, "  destination: {}")
	}
	lines = append(lines, "  destination:")
	if len(t.Unknown.Annotations) > 0 {
		lines = append(lines, "    annotations:")
	}
	for _, key := range t.Unknown.Annotations {
		lines = append(lines, "      "+quote(key)+`: ""`)
	}
	if len(t.Unknown.Labels) > 0 {
		lines = append(lines, "    labels:")
	}
	for _, key := range slices.Sorted(maps.Keys(t.Unknown.Labels)) {
		values := t.Unknown.Labels[key]
		line := "      " + quote(key) + ": " + quote(cmp.Or(values...))
		if len(values) > 1 {
			line += " # One of: " + OneLine(strings.Join(values, ", "))
		}
		lines = append(lines, line)
	}
	return lines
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
