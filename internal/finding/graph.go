package finding

import "github.com/manifest-audit/audit/internal/manifest"

// Graph is one compiled kro definition.
type Graph struct {
	Target    string `json:"target"`
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	// Dialect is ResourceGraphDefinition, Graph or ExperimentalGraph.
	Dialect string `json:"dialect"`
	Valid   bool   `json:"valid"`
	// Dependencies maps each top-level node to the nodes that it reads, sorted.
	Dependencies map[string][]string `json:"dependencies"`
	// Order is the order of evaluation.
	Order    []string          `json:"order"`
	Nodes    []GraphNode       `json:"nodes"`
	Edges    []GraphEdge       `json:"edges"`
	Location manifest.Location `json:"location"`
}

// GraphNode is one top-level node of a Graph.
type GraphNode struct {
	ID string `json:"id"`
	// Body is template, externalRef, def and so on.
	Body string `json:"body"`
	Kind string `json:"kind,omitempty"`
	// ForEach says that the node is repeated, and IncludeWhen that it has a condition.
	ForEach     bool `json:"forEach,omitempty"`
	IncludeWhen bool `json:"includeWhen,omitempty"`
}

// GraphEdge says that node From reads these field paths of node To.
type GraphEdge struct {
	From   string   `json:"from"`
	To     string   `json:"to"`
	Soft   bool     `json:"soft,omitempty"`
	Fields []string `json:"fields"`
}
