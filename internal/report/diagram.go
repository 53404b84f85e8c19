package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// maxEdgeFields is how many field paths an edge of a diagram shows.
const maxEdgeFields = 6

// DiagramFormats returns the names that WriteDiagram accepts, the default first.
func DiagramFormats() []string { return []string{"mermaid", "dot"} }

// WriteDiagram draws the report's graphs in one diagram, with arrows the way the data flows.
func WriteDiagram(w io.Writer, format string, r *finding.Report) error {
	var out strings.Builder
	switch format {
	case "mermaid":
		writeMermaid(&out, diagramsOf(r))
	case "dot":
		writeDOT(&out, diagramsOf(r))
	default:
		return fmt.Errorf("unknown diagram format %q", format)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// diagram is one graph. Its keys are made up, because an id may be a keyword of the language, or in use by another graph.
type diagram struct {
	key, title string
	nodes      []diagramNode
	edges      []diagramEdge
}

type diagramNode struct {
	key   string
	lines []string
	// creates tells a template from a node that only reads, computes or changes something.
	creates bool
}

type diagramEdge struct {
	from, to string
	lines    []string
	soft     bool
}

func diagramsOf(r *finding.Report) []diagram {
	diagrams := make([]diagram, len(r.Graphs))
	for i := range r.Graphs {
		g, d := &r.Graphs[i], &diagrams[i]
		d.key, d.title = fmt.Sprintf("g%d", i+1), short(graphName(r, g))
		if !g.Valid {
			d.title += " (invalid)"
		}
		nodes, edges := nodesAndEdges(g)
		keys := make(map[string]string, len(nodes))
		for j, n := range nodes {
			keys[n.ID] = fmt.Sprintf("%sn%d", d.key, j+1)
			node := diagramNode{key: keys[n.ID], lines: []string{short(n.ID)}, creates: n.Body == "template"}
			if what := joinSet(" ", strings.TrimPrefix(n.Body, "template"), n.Kind); what != "" {
				node.lines = append(node.lines, short(what))
			}
			d.nodes = append(d.nodes, node)
		}
		for _, e := range edges {
			d.edges = append(d.edges, diagramEdge{from: keys[e.To], to: keys[e.From], lines: edgeLines(e.Fields), soft: e.Soft})
		}
	}
	return diagrams
}

// edgeLines leaves out the empty path, which is the node as a whole.
func edgeLines(fields []string) []string {
	lines := slices.DeleteFunc(shortAll(fields), func(field string) bool { return field == "" })
	if more := len(lines) - maxEdgeFields; more > 1 {
		return append(lines[:maxEdgeFields], fmt.Sprintf("and %d more", more))
	}
	return lines
}
