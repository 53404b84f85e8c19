package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// Outline is a definition's nodes, with nothing yet known about their expressions.
type Outline struct {
	Nodes []*Node
	// BadNames are the ids and iterators that were reported. An expression that trips over one adds nothing new.
	BadNames []string
}

// reader is the front end of every dialect.
type reader struct {
	*Dialect
	*Problems
	outline Outline
}

// Nodes returns a definition's list of nodes.
func (d *Dialect) Nodes(definition manifest.Value) Written {
	spec := Written{Value: definition}.Get("spec")
	if !d.Strict {
		return spec.Get(d.NodesKey)
	}
	return spec.Meant(d.NodesKey, d.specKeys()...)
}

func (d *Dialect) specKeys() []string { return append([]string{d.NodesKey}, d.OtherKeys...) }

// Read finds a definition's nodes, and what is wrong with their shape and names.
func (d *Dialect) Read(definition manifest.Value, problems *Problems) Outline {
	r := reader{Dialect: d, Problems: problems}
	spec := Written{Value: definition}.Get("spec")
	if r.isMapping(spec) {
		if d.Strict {
			r.onlyKeys(spec, d.specKeys()...)
		}
		r.outline.Nodes = r.nodes(d.Nodes(definition))
	}
	return r.outline
}

func (r *reader) invalid(spot manifest.Spot, format string, args ...any) *Problem {
	return r.Add(InvalidStructure, spot, format, args...)
}

// is checks a value's JSON type. A value that the parent computes is not wrong, but is not of the kind either.
func (r *reader) is(kind manifest.Kind, w Written) bool {
	switch {
	case w.Value.Kind() == kind:
		return true
	case !w.Value.IsSet():
		r.invalid(w.Spot(), "%s is required", w.Path).Subject = w.Path.String()
	case !IsComputed(w.Value):
		r.invalid(w.Spot(), "%s must be %s, not %s", w.Path, kind, schema.Describe(w.Value))
	}
	return false
}

func (r *reader) isMapping(w Written) bool { return r.is(manifest.Map, w) }

// onlyKeys reports the other keys of a mapping.
func (r *reader) onlyKeys(w Written, known ...string) {
	for key := range w.Value.Entries() {
		if !slices.Contains(known, key) {
			r.invalid(KeyAt(w.Path, key), "%s has no field %.80q%s", w.Path, key, suggest.Hint(key, known))
		}
	}
}

func (r *reader) nodes(list Written) []*Node {
	if r.HasSchema && !list.Value.IsSet() || !r.is(manifest.List, list) {
		return nil
	}
	count := list.Value.Len()
	if count < r.MinNodes {
		r.invalid(list.Spot(), "%s is empty; a Graph needs at least one node", list.Path)
	}
	if count > r.MaxNodes {
		r.invalid(list.Spot(), "%s has %d nodes, and the limit is %d", list.Path, count, r.MaxNodes)
	}
	if count > MaxNodes {
		return nil
	}
	var nodes []*Node
	for i, item := range list.Value.Items() {
		if w := (Written{item, list.Path.With(i)}); r.isMapping(w) {
			nodes = append(nodes, r.node(w))
		}
	}
	r.checkNames(nodes)
	r.checkFinalizers(nodes)
	return nodes
}

func (r *reader) node(w Written) *Node {
	n := &Node{ID: w.Value.Get("id").Str(), Path: w.Path}
	if id := w.Get("id"); r.is(manifest.String, id) && n.ID == "" {
		r.Add(InvalidID, id.Spot(), "the id is empty")
	}
	var bodies []Body
	known := true
	for key, value := range w.Value.Entries() {
		switch {
		case slices.Contains(r.Bodies, Body(key)):
			if value.IsSet() {
				bodies = append(bodies, Body(key))
			}
		case slices.Contains(r.Modifiers, key):
			if value.IsSet() {
				r.modifier(n, key, w.Get(key))
			}
		case key != "id":
			r.unknownKey(n, key)
			known = false
		}
	}
	if meant := w.Meant("forEach", r.nodeKeys()...); r.Strict && meant.Value.IsSet() && !w.Value.Get("forEach").IsSet() {
		r.forEach(n, meant)
	}
	switch {
	case len(bodies) == 1:
		n.Body, n.Content = bodies[0], w.Get(string(bodies[0]))
		r.body(n, w)
	case len(bodies) > 1:
		r.invalid(KeyAt(w.Path, string(bodies[1])), "node %q has both %s and %s, and may have only one", n.ID, bodies[0], bodies[1])
	case known || !r.Strict: // Otherwise the unknown key was probably meant as the body.
		r.invalid(w.Spot(), "node %q needs one of: %s", n.ID, strings.Join(r.bodyNames(), ", "))
	}
	return n
}

func (r *reader) bodyNames() []string {
	names := make([]string, len(r.Bodies))
	for i, body := range r.Bodies {
		names[i] = string(body)
	}
	return names
}

func (r *reader) nodeKeys() []string {
	return slices.Concat([]string{"id"}, r.bodyNames(), r.Modifiers)
}

func (r *reader) unknownKey(n *Node, key string) {
	hint := suggest.Hint(key, r.nodeKeys())
	spot := KeyAt(n.Path, key)
	if !r.Strict {
		r.Add(IgnoredKey, spot, "node %q has the unknown key %.80q, which the controller ignores%s", n.ID, key, hint)
		return
	}
	problem := r.invalid(spot, "node %q has the unknown key %.80q", n.ID, key)
	switch key {
	case string(Watch), "propagateWhen", "lifecycle":
		problem.Help = fmt.Sprintf("Only the experimental Graph has %s. To read a list of objects, use %s with metadata.selector.", key, r.Bodies[1])
	case "dependsOn":
		problem.Help = "Remove it: a node depends on the nodes that its expressions read."
	default:
		problem.Message += hint
	}
}

func (r *reader) modifier(n *Node, key string, w Written) {
	switch key {
	case "includeWhen":
		n.IncludeWhen = r.conditions(w)
	case "readyWhen":
		n.ReadyWhen = r.conditions(w)
	case "propagateWhen":
		n.PropagateWhen = r.conditions(w)
	case "forEach":
		r.forEach(n, w)
	case "finalizes":
		if r.is(manifest.String, w) {
			n.Finalizes = w.Value.Str()
		}
	case "lifecycle":
		if apply := w.Get("apply"); r.isMapping(w) && apply.Value.IsSet() && apply.Value.Str() != "Force" && !IsComputed(apply.Value) {
			r.invalid(apply.Spot(), "lifecycle.apply can only be Force, not %s", schema.Describe(apply.Value))
		}
	}
}

func (r *reader) conditions(list Written) []Written {
	if IsComputed(list.Value) {
		return []Written{list}
	}
	if !r.is(manifest.List, list) {
		return nil
	}
	var conditions []Written
	for i, item := range list.Value.Items() {
		if w := (Written{item, list.Path.With(i)}); r.is(manifest.String, w) {
			conditions = append(conditions, w)
		}
	}
	if r.MaxConditions > 0 && len(conditions) > r.MaxConditions {
		r.invalid(list.Spot(), "%s has %d conditions, and the limit is %d", list.Path, len(conditions), r.MaxConditions)
	}
	return conditions
}

func (r *reader) forEach(n *Node, w Written) {
	dimensions := []Written{w}
	if w.Value.Kind() != manifest.Map {
		dimensions = nil
		for i, item := range w.Value.Items() {
			dimensions = append(dimensions, Written{item, w.Path.With(i)})
		}
	}
	n.Repeats = len(dimensions) > 0
	if r.MaxIterators > 1 && len(dimensions) > r.MaxIterators || len(dimensions) > MaxNodes {
		r.invalid(w.Spot(), "forEach has %d dimensions, and the limit is %d", len(dimensions), cmp.Or(r.MaxIterators, MaxNodes))
		dimensions = dimensions[:min(len(dimensions), MaxNodes)]
	}
	wellFormed := w.Value.Kind() == manifest.List || r.MaxIterators == 1 && n.Repeats
	for _, dimension := range dimensions {
		wellFormed = wellFormed && dimension.Value.Kind() == manifest.Map && dimension.Value.Len() == 1
		for name := range dimension.Value.Entries() {
			if len(n.ForEach) < MaxNodes {
				n.ForEach = append(n.ForEach, Iterator{name, dimension.Get(name)})
				r.is(manifest.String, dimension.Get(name))
			}
		}
	}
	switch {
	case r.MaxIterators == 1 && (!wellFormed || len(n.ForEach) != 1):
		r.invalid(w.Spot(), "forEach of node %q must have exactly one variable, as in {name: ${list}}", n.ID)
	case !wellFormed:
		r.invalid(w.Spot(), "forEach of node %q must be a list of one-entry maps, as in [{name: ${list}}]", n.ID)
	}
}
