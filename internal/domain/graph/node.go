package graph

import (
	"slices"

	"github.com/manifest-audit/audit/internal/domain/graph/scan"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// MaxNodes bounds a list of nodes in the dialects whose controller does not.
const MaxNodes = 2000

// Placeholders stand in a child graph, until it is rendered, for what its parent computes. They are of one length.
const (
	placeholderPrefix = "__kro_parent_"
	// DynPlaceholder is any value.
	DynPlaceholder = placeholderPrefix + "expr__"
	// TextPlaceholder fits any field too, but in a def it is a string, as when the prototype precompiles a child.
	TextPlaceholder = placeholderPrefix + "text__"
)

// IsComputed reports whether a value of a child graph is not known yet: it holds a placeholder, or is pending.
func IsComputed(v manifest.Value) bool { return v.Kind() == manifest.String && HoldsComputed(v) }

// HoldsComputed is IsComputed for anything inside the value.
func HoldsComputed(v manifest.Value) bool { return v.MayContain(placeholderPrefix) || v.HoldsPending() }

// Written is a value, and its path in the definition.
type Written struct {
	Value manifest.Value
	Path  manifest.Path
}

// Get returns a field of the value.
func (w Written) Get(key string) Written { return Written{w.Value.Get(key), w.Path.With(key)} }

// Meant is Get for one of the known keys. If that is absent and another is a misspelling of it, it returns that one,
// so that what it holds is not missed by all its users. The caller reports the misspelling.
func (w Written) Meant(key string, known ...string) Written {
	if w.Value.Get(key).Kind() == manifest.Absent {
		for other := range w.Value.Entries() {
			if suggest.Closest(other, known) == key {
				return w.Get(other)
			}
		}
	}
	return w.Get(key)
}

// Spot returns where the value is.
func (w Written) Spot() manifest.Spot { return manifest.Spot{Path: w.Path} }

// Iterator is one dimension of a forEach.
type Iterator struct {
	Name string
	List Written
}

// Node is one entry of a definition, in any dialect.
type Node struct {
	ID   string
	Path manifest.Path
	// Body is empty if the node has none, or several. Its readers then see it as dyn.
	Body    Body
	Content Written
	// Malformed says that Content lacks the shape of its Body.
	Malformed bool
	// Misspelt are the keys of Content that were reported in place of a required one.
	Misspelt []manifest.Path
	// Repeats says that the node has a forEach, even if a broken one.
	Repeats                               bool
	ForEach                               []Iterator
	IncludeWhen, ReadyWhen, PropagateWhen []Written
	Finalizes                             string
	// Nodes are those of an inline graph.
	Nodes []*Node
}

// Selector returns the selector of a reference or a watch, which is absent if it has none.
func (n *Node) Selector() Written {
	if top := n.Content.Get("selector"); n.Body == Watch && top.Value.IsSet() {
		return top
	}
	return n.Content.Get("metadata").Get("selector")
}

// IsMisspelt reports whether the key at a path is among Misspelt.
func (n *Node) IsMisspelt(path manifest.Path) bool {
	return slices.ContainsFunc(n.Misspelt, func(reported manifest.Path) bool { return slices.Equal(reported, path) })
}

// ReadsList reports whether the node looks up a list of objects.
func (n *Node) ReadsList() bool {
	return n.Body == Watch || n.Body.Reads() && n.Selector().Value.IsSet()
}

// IsSettled reports whether a child graph's nodes, their ids and their iterators are all known.
func (d *Dialect) IsSettled(definition manifest.Value) bool {
	spec := definition.Get("spec")
	return !IsComputed(spec) && isSettled(spec.Get(d.NodesKey))
}

func isSettled(nodes manifest.Value) bool {
	for _, node := range nodes.Items() {
		inline, forEach := node.Get(string(Inline)), node.Get("forEach")
		if slices.ContainsFunc([]manifest.Value{node, node.Get("id"), inline, forEach}, IsComputed) || !isSettled(inline.Get("nodes")) {
			return false
		}
		for _, dimension := range forEach.Items() {
			if IsComputed(dimension) {
				return false
			}
		}
	}
	return !IsComputed(nodes)
}

// HasExpression reports whether a value is a string with something to evaluate in it.
func (d *Dialect) HasExpression(v manifest.Value) bool {
	return slices.ContainsFunc(d.Syntax.Split(v.Str()), func(p scan.Part) bool { return p.Kind == scan.Expression || p.Kind == scan.Nested })
}
