package compile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// The variables that are neither nodes nor iterators.
const (
	// Schema is the instance.
	Schema = "schema"
	each   = "each"
)

// role is the part of a definition in which an expression stands.
type role string

const (
	inBody             role = "body"
	inForEach          role = "forEach"
	inIncludeWhen      role = "includeWhen"
	inReadyWhen        role = "readyWhen"
	inPropagateWhen    role = "propagateWhen"
	inStatus           role = "status"
	inStatusConditions role = "status.conditions"
)

func (r role) isGate() bool { return r == inReadyWhen || r == inPropagateWhen }

// site is where an expression stands. Its node is nil in the status.
type site struct {
	scope *Scope
	node  *Node
	role  role
	// isIdentity says that the field is one without which the object cannot be addressed.
	isIdentity bool
}

// variable is what a name means at a site. Its node is nil for schema, each and an iterator.
type variable struct {
	name string
	cel.Typed
	node *Node
	// opaque says that the value may be dyn only because we lack what the cluster has, or because of a mistake.
	opaque bool
}

// bind resolves the free variables of an expression, and returns their declarations. A name that means nothing is dyn.
func (u *unit) bind(t *Text, part *Part, at site, found *graph.Problems) []cel.Var {
	var vars []cel.Var
	reported := map[string]bool{}
	for _, use := range part.Syntax.Uses {
		spot := part.within(use.Span)
		v, refusal, ok := u.resolve(use, at)
		switch {
		case ok:
			t.reads = append(t.reads, v)
			u.checkUse(use, v, spot, at, found)
			u.depend(use, v.node, spot, at)
		case refusal == "" && u.env(u.Dialect.Library).IsTypeName(use.Name) && u.Dialect.TypeNames:
			continue
		case !use.Doubtful && !reported[use.Name]:
			reported[use.Name], t.unresolved = true, true
			u.undeclared(use, refusal, part, at, found)
		}
		if !slices.ContainsFunc(vars, func(declared cel.Var) bool { return declared.Name == use.Name }) {
			vars = append(vars, cel.Var{Name: use.Name, Typed: v.Typed})
		}
	}
	slices.SortFunc(vars, func(a, b cel.Var) int { return strings.Compare(a.Name, b.Name) })
	return vars
}

// resolve finds what a name means. If it exists but may not be read here, refusal says why.
func (u *unit) resolve(use cel.Use, at site) (v variable, refusal string, ok bool) {
	name, own := use.Name, at.node
	if at.role == inReadyWhen && !u.Dialect.OpenGates {
		return u.resolveSelf(use, own)
	}
	if own != nil && slices.ContainsFunc(own.ForEach, func(i graph.Iterator) bool { return i.Name == name }) {
		if at.role != inForEach && at.role != inIncludeWhen {
			return own.iterators[slices.IndexFunc(own.iterators, func(i variable) bool { return i.name == name })], "", true
		}
		refusal = fmt.Sprintf("%s cannot read the iterator %q", at.role, name)
	}
	if name == Schema && u.Instances != nil {
		return variable{name: name, Typed: cel.Typed{Type: u.Instances.Variable, Path: name}, opaque: u.Instances.broken}, "", true
	}
	switch n := at.scope.Lookup(name); {
	case n == nil || n == own && refusal != "":
		return variable{}, refusal, false
	case n.Body == graph.Patch && u.Dialect.ReadPatch == graph.Refused:
		return variable{}, fmt.Sprintf("%q is a patch, which has no value to read", name), false
	case n == own && at.role == inPropagateWhen && !n.Repeats && !use.Dependencies:
		return variable{}, fmt.Sprintf("propagateWhen cannot read its own node %q, except through %[1]s.dependencies()", name), false
	default:
		t := u.typeOf(n, at)
		return variable{name: name, Typed: cel.Typed{Type: t, Path: name}, node: n, opaque: t == nil || n.hides(use)}, "", true
	}
}

// resolveSelf is resolve for a readyWhen that sees only its own node.
func (u *unit) resolveSelf(use cel.Use, own *Node) (v variable, refusal string, ok bool) {
	name, self := use.Name, own.ID
	if own.Repeats {
		self = each
	}
	switch {
	case name == self:
		t := own.item
		if own.ReadsList() && !own.Repeats {
			t = schema.ListOf(t)
		}
		return variable{name: name, Typed: cel.Typed{Type: t, Path: name}, opaque: own.hides(use)}, "", true
	case own.Scope.Lookup(name) != nil || name == each || name == Schema && u.Instances != nil ||
		slices.ContainsFunc(own.ForEach, func(i graph.Iterator) bool { return i.Name == name }):
		return variable{}, fmt.Sprintf("readyWhen of node %q can read only %q, not %q", own.ID, self, name), false
	default:
		return variable{}, "", false
	}
}

// typeOf returns the type of a node's id at a site.
func (u *unit) typeOf(n *Node, at site) *schema.Type {
	t := n.item
	if n.ReadsList() {
		t = schema.ListOf(t)
	}
	switch {
	case n.Scope != at.scope || n.Malformed || n.Body == "" || slices.Contains(u.badNames, n.ID):
		return nil
	case !n.Repeats || n == at.node && at.role == inReadyWhen:
		return t
	case u.Dialect.Refining && (n.Body != graph.Def || n == at.node):
		return nil
	default:
		return schema.ListOf(t)
	}
}

func (u *unit) undeclared(use cel.Use, refusal string, part *Part, at site, found *graph.Problems) {
	problem := found.Add(graph.UndeclaredReference, part.within(use.Span), "%s", refusal)
	problem.Subject = use.Name
	if refusal != "" || u.Full() {
		return
	}
	visible, owner := u.visible(use.Name, at)
	nearest := suggest.Closest(use.Name, visible)
	problem.Message = fmt.Sprintf("%.80q is not declared", use.Name)
	switch {
	case owner != nil:
		problem.Message = fmt.Sprintf("%q is an iterator of node %q, and only that node can read it", use.Name, owner.ID)
	case u.env(u.Dialect.Library).IsTypeName(use.Name):
		problem.Message = fmt.Sprintf("the type %q cannot be used as a value in this kind of graph", use.Name)
	case u.Instances != nil && (use.Name == "spec" || use.Name == "metadata"):
		problem.Message += fmt.Sprintf("; did you mean %q?", Schema+"."+use.Name)
	case nearest != "" && !looksLikeShell(part.Content):
		problem.Message += fmt.Sprintf("; did you mean %q?", nearest)
	case strings.TrimSpace(part.Content) == use.Name || looksLikeShell(part.Content):
		problem.Help = u.shellHelp()
	case u.depth > 0:
		problem.Help = "A child Graph sees only its own nodes. To use a value of the parent, do not defer the expression."
	default:
		problem.Message += suggest.Hint(use.Name, visible)
	}
}

// visible lists the names that a site can read, and finds the node, if any, that has an iterator of this name.
func (u *unit) visible(name string, at site) (names []string, owner *Node) {
	if u.Instances != nil {
		names = append(names, Schema)
	}
	for s := at.scope; s != nil; s = s.enclosing() {
		for _, n := range s.Nodes {
			if n != at.node || at.role == inReadyWhen {
				names = append(names, n.ID)
			}
			for _, iterator := range n.ForEach {
				if n == at.node {
					names = append(names, iterator.Name)
				} else if iterator.Name == name {
					owner = n
				}
			}
		}
	}
	return names, owner
}

func (s *Scope) enclosing() *Scope {
	if s.Owner == nil {
		return nil
	}
	return s.Owner.Scope
}

func (u *unit) checkUse(use cel.Use, v variable, spot manifest.Spot, at site, found *graph.Problems) {
	switch n := v.node; {
	case use.Dependencies && n != at.node:
		found.Add(graph.InvalidExpression, spot, "dependencies() can be called only on the node's own id, %q", at.node.ID).Subject = use.Name
	case n == nil:
	case use.Ranged && n.Repeats && n.Body == graph.Template:
		found.Judge(u.Dialect.RangeOverForEach, spot, fmt.Sprintf("a macro directly on %q, the id of a forEach template,", n.ID)).Subject = use.Name
	case n.Body == graph.Def && n.Fields != nil && n.Fields.Text != nil && n.Fields.Text.Standalone() && use.ReadsField():
		found.Judge(graph.Unsettled, spot, fmt.Sprintf("reading a field of %q, a def that is one expression,", n.ID)).Subject = use.Name + "." + use.Field()
	}
}

// depend records an edge. What an inline graph captures is a dependency of its node in the scope of what is captured.
func (u *unit) depend(use cel.Use, to *Node, spot manifest.Spot, at site) {
	from := at.node
	if from == nil || to == nil || use.Dependencies {
		return
	}
	for from.Scope != to.Scope {
		from = from.Scope.Owner
	}
	if from == to {
		if !at.role.isGate() && from.selfRead == nil {
			from.selfRead = &spot
		}
		return
	}
	i := slices.IndexFunc(from.Edges, func(e *Edge) bool { return e.To == to })
	if i < 0 {
		i, from.Edges = len(from.Edges), append(from.Edges, &Edge{To: to, Soft: true, Fields: map[string]bool{}})
	}
	edge, soft := from.Edges[i], use.Soft && u.Dialect.OpenGates
	edge.Soft, edge.Fields[use.Field()] = edge.Soft && soft, true
	// The prototype looks for cycles in the text, before it knows which edges are soft, but only at the first token.
	if edge.loops == nil && (!soft || use.First) {
		edge.loops = &spot
	}
}
