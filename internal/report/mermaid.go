package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
)

func writeMermaid(w io.Writer, diagrams []diagram) {
	fmt.Fprintln(w, "flowchart LR")
	for _, d := range diagrams {
		fmt.Fprintf(w, "  subgraph %s[%s]\n    direction LR\n", d.key, mermaidText(d.title))
		for _, n := range d.nodes {
			shape := "    %s([%s])\n"
			if n.creates {
				shape = "    %s[%s]\n"
			}
			fmt.Fprintf(w, shape, n.key, mermaidText(n.lines...))
		}
		for _, e := range d.edges {
			arrow := "-->"
			if e.soft {
				arrow = "-.->"
			}
			if len(e.lines) > 0 {
				arrow += "|" + mermaidText(e.lines...) + "|"
			}
			fmt.Fprintf(w, "    %s %s %s\n", e.from, arrow, e.to)
		}
		fmt.Fprintln(w, "  end")
	}
}

// mermaidText quotes lines. Mermaid reads a label as HTML and Markdown, so what is special to those becomes an entity.
func mermaidText(lines ...string) string {
	var b strings.Builder
	for i, line := range lines {
		if i > 0 {
			b.WriteString("<br>")
		}
		for _, r := range line {
			if strings.ContainsRune("\"#&<>`*%$\\", r) {
				fmt.Fprintf(&b, "#%d;", r)
			} else {
				b.WriteRune(r)
			}
		}
	}
	return `"` + cmp.Or(b.String(), " ") + `"`
}
