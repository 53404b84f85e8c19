package report

import (
	"fmt"
	"io"
	"strings"
)

func writeDOT(w io.Writer, diagrams []diagram) {
	fmt.Fprint(w, "digraph {\n  rankdir=LR\n  node [shape=box]\n")
	for _, d := range diagrams {
		fmt.Fprintf(w, "  subgraph cluster_%s {\n    label=%s\n", d.key, dotText(d.title))
		for _, n := range d.nodes {
			style := ", style=rounded"
			if n.creates {
				style = ""
			}
			fmt.Fprintf(w, "    %s [label=%s%s]\n", n.key, dotText(n.lines...), style)
		}
		for _, e := range d.edges {
			style := ""
			if e.soft {
				style = ", style=dashed"
			}
			fmt.Fprintf(w, "    %s -> %s [label=%s%s]\n", e.from, e.to, dotText(e.lines...), style)
		}
		fmt.Fprintln(w, "  }")
	}
	fmt.Fprintln(w, "}")
}

func dotText(lines ...string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`).Replace(strings.Join(lines, "\n")) + `"`
}
