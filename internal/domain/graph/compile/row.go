package compile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/finding"
)

// Row describes the definition for the report, all but its target and location.
func (d *Definition) Row() finding.Graph {
	row := finding.Graph{
		Name: d.Object.Name, Namespace: d.Object.Namespace, Dialect: d.Dialect.Name, Valid: !d.Invalid,
		Dependencies: map[string][]string{}, Order: []string{}, Nodes: []finding.GraphNode{}, Edges: []finding.GraphEdge{},
	}
	for _, n := range d.Order {
		if d.byID[n.ID] == n {
			row.Order = append(row.Order, n.ID)
		}
	}
	for _, n := range d.Nodes {
		if d.byID[n.ID] != n {
			continue
		}
		node := finding.GraphNode{ID: n.ID, Body: string(n.Body), ForEach: n.Repeats, IncludeWhen: len(n.IncludeWhen) > 0}
		if !n.Dynamic && (n.Body.Reads() || n.Body.Writes()) {
			node.Kind = n.Content.Value.Get("kind").Str()
		}
		row.Nodes, row.Dependencies[n.ID] = append(row.Nodes, node), []string{}
		for _, edge := range slices.SortedFunc(slices.Values(n.Edges), func(a, b *Edge) int { return cmp.Compare(a.To.ID, b.To.ID) }) {
			row.Dependencies[n.ID] = append(row.Dependencies[n.ID], edge.To.ID)
			row.Edges = append(row.Edges, finding.GraphEdge{From: n.ID, To: edge.To.ID, Soft: edge.Soft, Fields: slices.Sorted(maps.Keys(edge.Fields))})
		}
	}
	return row
}
