package compile

import (
	"slices"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Scope is a list of nodes that can read one another: a definition's, or an inline graph's.
type Scope struct {
	// Nodes are in declared order, and Order is the controller's order of evaluation.
	Nodes, Order []*Node
	// Steady is an order that also puts soft dependencies first, where no loop prevents it.
	Steady []*Node
	// Owner is the node whose body an inline graph is.
	Owner *Node
	byID  map[string]*Node
}

// Own finds a node of this scope, or returns nil.
func (s *Scope) Own(id string) *Node { return s.byID[id] }

// Lookup finds a node in this scope or one around it.
func (s *Scope) Lookup(id string) *Node {
	if n := s.byID[id]; n != nil || s.Owner == nil {
		return n
	}
	return s.Owner.Scope.Lookup(id)
}

// Node is a compiled node.
type Node struct {
	*graph.Node
	Scope *Scope
	// Index is the node's position in its Scope.
	Index int
	Kind  Kind
	// Dynamic says that the kind is known only when the body is rendered.
	Dynamic bool
	// Fields is the body. It is nil for an inline graph, which has Inner instead.
	Fields *Field
	Inner  *Scope
	// Lists are the expressions of ForEach, and Conditions those of IncludeWhen.
	Lists, Conditions []*Text
	Edges             []*Edge
	// Stamped says that the node is the template of a Graph, which was compiled with its parent.
	Stamped bool
	Timers  []Timer

	readyWhen, propagateWhen []*Text
	// item is the type of one object or value of the node.
	item      *schema.Type
	iterators []variable
	// selfRead is where the node reads itself, if it does.
	selfRead *manifest.Spot
}

// Edge is a node's dependency on another of the same Scope.
type Edge struct {
	To   *Node
	Soft bool
	// Fields are the paths that are read, without repeats.
	Fields map[string]bool
	// loops is the first reference that can close a cycle, or nil.
	loops *manifest.Spot
}

// Timer is a time gate whose instant may be known once the nodes have values.
type Timer struct {
	Spot    manifest.Spot
	Instant *cel.Expression
}

// hides reports whether what is read of the node may be dyn only because we lack what the cluster has.
func (n *Node) hides(use cel.Use) bool { return n.item.IsDyn() || n.Kind.hides(use.Path) }

func (n *Node) isPlain() bool {
	if n.Inner != nil {
		return slices.ContainsFunc(n.Inner.Nodes, (*Node).isPlain)
	}
	return !n.Repeats && (n.Fields == nil || n.Fields.firstExpression() == nil)
}

// declareScope gives each node its type and parses its strings. No expression is checked yet.
func (u *unit) declareScope(nodes []*graph.Node, owner *Node) *Scope {
	s := &Scope{Owner: owner, byID: map[string]*Node{}}
	for i, written := range nodes {
		n := &Node{Node: written, Scope: s, Index: i}
		s.Nodes = append(s.Nodes, n)
		if s.byID[n.ID] == nil && n.ID != "" {
			s.byID[n.ID] = n
		}
		u.declareNode(n)
	}
	return s
}

func (u *unit) declareNode(n *Node) {
	for _, iterator := range n.ForEach {
		n.Lists = append(n.Lists, u.wholeExpression(iterator.List))
	}
	n.Conditions, n.readyWhen, n.propagateWhen = u.conditions(n.IncludeWhen), u.conditions(n.ReadyWhen), u.conditions(n.PropagateWhen)
	switch {
	case n.Body == graph.Inline:
		n.Inner = u.declareScope(n.Nodes, n)
	case n.Body == "" || n.Malformed && n.Content.Value.Kind() != manifest.Map:
	default:
		if (n.Body.Reads() || n.Body.Writes()) && !n.Malformed {
			u.resolveKind(n)
		}
		known := len(u.List)
		n.Fields = u.field(n, n.Content, u.bodyType(n))
		if wellShaped := len(u.List) == known; wellShaped && n.Body.Reads() {
			u.checkSelector(n)
		}
		n.item = n.Kind.Type
	}
	if n.Body == graph.Def && n.Fields != nil {
		n.item = u.infer(n.Fields, false)
	}
	if n.Body == graph.Template && n.Fields != nil {
		u.checkCRD(n)
	}
}

func (u *unit) conditions(written []graph.Written) []*Text {
	texts := make([]*Text, len(written))
	for i, w := range written {
		texts[i] = u.wholeExpression(w)
	}
	return texts
}

func (u *unit) checkCRD(n *Node) {
	body := n.Content.Value
	if body.Get("kind").Str() != "CustomResourceDefinition" || manifest.GroupOf(body.Get("apiVersion").Str()) != "apiextensions.k8s.io" {
		return
	}
	for _, field := range n.Fields.Children {
		if text := field.firstExpression(); text != nil && !slices.Contains([]string{"metadata", "apiVersion"}, field.Key) {
			u.Judge(u.Dialect.ComputedCRD, text.Spot(), "an expression outside the metadata of a CustomResourceDefinition")
			return
		}
	}
}

// checkScope types the expressions of each node and gathers its edges, afresh.
func (u *unit) checkScope(s *Scope, typedIterators bool) {
	for _, n := range s.Nodes {
		n.Edges, n.Timers, n.selfRead, n.iterators = nil, nil, nil, nil
		at := func(r role) site { return site{scope: s, node: n, role: r} }
		for i, list := range n.Lists {
			n.iterators = append(n.iterators, u.checkList(n.ForEach[i].Name, list, at(inForEach), typedIterators))
		}
		u.checkConditions(n.Conditions, at(inIncludeWhen))
		if n.Fields != nil {
			u.checkField(n.Fields, at(inBody))
			u.checkIteratorsInName(n)
		}
		if n.Inner != nil {
			u.checkScope(n.Inner, typedIterators)
		}
		u.checkConditions(n.readyWhen, at(inReadyWhen))
		u.checkConditions(n.propagateWhen, at(inPropagateWhen))
	}
}

// refusesDyn reports whether the controller will see a condition or forEach as dyn, and refuse it.
func (u *unit) refusesDyn(text *Text) bool {
	return !u.Dialect.DynConditions && text.result().Type.IsDyn() && !text.readsOpaque()
}

func (u *unit) checkList(name string, text *Text, at site, typed bool) variable {
	u.checkText(text, at)
	result := text.result()
	iterator := variable{name: name, opaque: true}
	switch {
	case text.broken:
		return iterator
	case u.refusesDyn(text):
		u.Add(graph.TypeMismatch, text.Spot(), "forEach needs a list, and %s is dyn", text.quote()).
			Help = "Give the list a type: declare the field as []T in the schema, or end the expression with .map(x, x)."
		return iterator
	case !result.Type.IsDyn() && (!result.Type.Is(schema.List) || text.Parts[0].Expression.Optional):
		u.Add(graph.TypeMismatch, text.Spot(), "forEach needs a list, and %s is %s", text.quote(), text.resultName())
		return iterator
	case typed:
		iterator.Typed = result.Item()
	}
	iterator.opaque = text.readsOpaque()
	return iterator
}

func (u *unit) checkConditions(texts []*Text, at site) {
	for _, text := range texts {
		u.checkText(text, at)
		switch t := text.result().Type; {
		case text.broken || t.Is(schema.Bool) || t.Is(schema.String) && u.Dialect.StringConditions:
		case u.refusesDyn(text):
			u.Add(graph.TypeMismatch, text.Spot(), "%s needs a bool, and %s is dyn", at.role, text.quote()).Help = "Compare it: add == true."
		case !t.IsDyn():
			u.Add(graph.TypeMismatch, text.Spot(), "%s needs a bool, and %s is %s", at.role, text.quote(), text.resultName())
		}
	}
}

func (u *unit) checkIteratorsInName(n *Node) {
	metadata := n.Content.Get("metadata")
	if !u.Dialect.Strict || n.Body != graph.Template || len(n.ForEach) == 0 || metadata.Value.Get("name").Str() == "" {
		return
	}
	identity := []*Field{n.Fields.Child("metadata").Child("name")}
	if !n.Kind.Known || !n.Kind.ClusterScoped {
		identity = append(identity, n.Fields.Child("metadata").Child("namespace"))
	}
	used := map[string]bool{}
	for _, field := range identity {
		if field == nil || field.Text == nil {
			continue
		}
		if field.Text.unresolved {
			return
		}
		for _, v := range field.Text.reads {
			used[v.name] = true
		}
	}
	for _, iterator := range n.ForEach {
		if !used[iterator.Name] && !slices.Contains(u.badNames, iterator.Name) {
			u.Add(graph.IteratorNotInName, metadata.Get("name").Spot(),
				"the name of node %q does not use the iterator %q, so its items would all be one object", n.ID, iterator.Name).Subject = iterator.Name
		}
	}
}
