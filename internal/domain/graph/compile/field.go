package compile

import (
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/graph/scan"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Field is a part of a node's body. One with neither Text nor Children is emitted as it was written.
type Field struct {
	graph.Written
	// Key is the field's key, if its parent is a mapping.
	Key string
	// Within is the path from the top of the body.
	Within   manifest.Path
	Type     *schema.Type
	Text     *Text
	Children []*Field
}

// Child returns a mapping's field, or nil if it is absent or the whole mapping is literal.
func (f *Field) Child(key string) *Field {
	if f == nil {
		return nil
	}
	for _, child := range f.Children {
		if child.Key == key {
			return child
		}
	}
	return nil
}

func (f *Field) firstExpression() *Text {
	if f.Text != nil && f.Text.hasExpression() {
		return f.Text
	}
	for _, child := range f.Children {
		if text := child.firstExpression(); text != nil {
			return text
		}
	}
	return nil
}

// field walks a part of a body with its type, and reports the keys and literals that do not fit.
func (u *unit) field(n *Node, w graph.Written, t *schema.Type) *Field {
	f := &Field{Written: w, Within: w.Path[len(n.Content.Path):], Type: t}
	switch {
	case graph.IsComputed(w.Value) && !scan.Has(w.Value.Text()):
		f.Text = u.text(w)
		return f
	case w.Value.Kind() == manifest.String && scan.Has(w.Value.Text()):
		if f.Text = u.text(w); f.Text.hasExpression() || f.Text.broken {
			return f
		}
		fallthrough
	case !w.Value.MayContain("${") && !graph.HoldsComputed(w.Value):
		u.literal(n, f, w.Value)
		return f
	case !t.Takes(w.Value):
		u.literal(n, f, w.Value)
		t = nil
	}
	for i, item := range w.Value.Items() {
		f.Children = append(f.Children, u.field(n, graph.Written{Value: item, Path: w.Path.With(i)}, t.Item()))
	}
	for key, value := range w.Value.Entries() {
		u.checkKey(w.Path, key)
		fieldType, declared := t.Writable(key)
		if !declared && !u.Full() {
			u.misfit(n, schema.UnknownField(t, f.Within, key))
		}
		child := u.field(n, graph.Written{Value: value, Path: w.Path.With(key)}, fieldType)
		child.Key, f.Children = key, append(f.Children, child)
	}
	return f
}

func (u *unit) checkKey(parent manifest.Path, key string) {
	if scan.Has(key) {
		u.Add(graph.IgnoredKey, graph.KeyAt(parent, key), "the key %.80q is emitted as it stands: expressions are evaluated only in values", key).
			Help = "Build the whole mapping in one expression, as in ${{name: value}}."
	}
}

func (u *unit) literal(n *Node, f *Field, v manifest.Value) {
	validator := schema.Validator{ShapeOnly: true, Discreet: n.Content.Value.ResemblesSecret()}
	for _, fault := range validator.Validate(f.Type, v, f.Within) {
		u.misfit(n, fault)
	}
}

func (u *unit) misfit(n *Node, fault schema.Fault) {
	code, path := graph.TypeMismatch, n.Content.Path.With(fault.Spot.Path...)
	switch {
	case isHeader(fault.Spot.Path) && !fault.UnknownField && (n.Body != graph.Watch || fault.Spot.Path[0] != "metadata"),
		n.IsMisspelt(path):
		return // The front end has reported it.
	case n.Body.Reads():
		code = graph.InvalidStructure
	case fault.UnknownField:
		code = graph.UnknownField
	}
	fault.Spot.Path = path
	problem := u.Add(code, fault.Spot, "in node %q, %s", n.ID, fault.Message)
	if code == graph.TypeMismatch {
		problem.Help = "Write a value of the field's type. A number or boolean is a string only if it is quoted."
	}
}

func isHeader(within manifest.Path) bool {
	return len(within) == 1 && (within[0] == "apiVersion" || within[0] == "kind" || within[0] == "metadata")
}

// isIdentity recognises metadata.name, and metadata.namespace where a cluster-scoped instance has none to give.
func (u *unit) isIdentity(within manifest.Path, n *Node) bool {
	if len(within) != 2 || within[0] != "metadata" || n.Body == graph.Def {
		return false
	}
	return within[1] == "name" || within[1] == "namespace" && n.Kind.Known && u.Instances != nil && u.Instances.ClusterScoped
}

// checkField types the expressions of a body and holds each against its field.
func (u *unit) checkField(f *Field, at site) {
	for _, child := range f.Children {
		u.checkField(child, at)
	}
	if f.Text == nil {
		return
	}
	at.isIdentity = u.isIdentity(f.Within, at.node)
	u.checkText(f.Text, at)
	if f.Text.broken || !f.Text.hasExpression() || isHeader(f.Within) && u.Dialect.Strict && f.Within[0] == "metadata" {
		return
	}
	from, what := schema.Of(schema.String), "an interpolated string"
	if f.Text.Standalone() {
		from, what = f.Text.result().Type, f.Text.quote()+" is "+f.Text.resultName()
	} else {
		what = "the value is " + what
	}
	if len(f.Within) == 0 && !from.IsDyn() && !from.Is(schema.Map, schema.Struct) {
		u.Add(graph.TypeMismatch, f.Spot(), "the %s of node %q must be a mapping, and %s", at.node.Body, at.node.ID, what)
	}
	why := u.whyNot(f, from, at.node)
	// Keys that come from a kind with no schema are dyn only to us.
	if why == "" || strings.HasSuffix(why, schema.KeysMisfit) && f.Text.readsOpaque() {
		return
	}
	problem := u.Add(graph.TypeMismatch, f.Spot(), "in node %q, %s takes %s, and %s", at.node.ID, f.Within, f.Type, what)
	switch {
	case from.Is(schema.List, schema.Map, schema.Struct) && f.Type.Is(schema.List, schema.Map, schema.Struct):
		problem.Message += ": " + why
		if strings.HasSuffix(why, schema.KeysMisfit) {
			problem.Help = "Wrap the map in dyn(...), as in ${dyn({})}, or write {} with no expression."
		} else if strings.HasPrefix(why, schema.SpreadMisfit) {
			problem.Help = "Wrap one of the map's values in dyn(...), which makes the controller check the result only when it is applied."
		}
	case f.Type.Is(schema.Bytes):
		problem.Help = BytesHelp
	case f.Type.Is(schema.String, schema.Int, schema.Double) && f.Text.Standalone() && from.Is(schema.String, schema.Int, schema.Double, schema.Bool, schema.Bytes, schema.Timestamp):
		problem.Help = fmt.Sprintf("Convert it with %s(...).", f.Type)
	}
}

// BytesHelp is the way out of the trap that a field of format byte is.
const BytesHelp = "Write clear text to stringData, or wrap the value as dyn(base64.encode(...))."

// whyNot says why a result does not fit its field, or returns "".
func (u *unit) whyNot(f *Field, from *schema.Type, n *Node) string {
	switch {
	case n.Body.Reads() && f.Key == "selector" && from.Is(schema.Map) && from.Key == nil:
		return ""
	case !f.Text.Standalone() && (!f.Type.Is(schema.Bytes) || u.Dialect.ScalarChecks):
		if f.Type.TakesString() {
			return ""
		}
	case !u.Dialect.ScalarChecks:
	case !from.Is(schema.String, schema.Int, schema.Bool, schema.Double),
		from.Is(schema.String) && (f.Type.TakesString() || f.Text.Standalone() && f.Text.readsPlaceholder()),
		from.Is(schema.Int) && f.Type.Is(schema.Double):
		return ""
	}
	return schema.Misfit(from, f.Type)
}
