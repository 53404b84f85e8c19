package compile

import (
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
)

// refine types the computed fields of each def by their expressions, and reports whether that changed any.
func (u *unit) refine() bool {
	changed := false
	for _, n := range u.Nodes {
		if n.Body == graph.Def && n.Fields != nil && n.Fields.Text == nil {
			refined := u.infer(n.Fields, true)
			changed = changed || refined != n.item
			n.item = refined
		}
	}
	return changed
}

// infer returns the type of a def's field. Equal types are the same pointer.
func (u *unit) infer(f *Field, refine bool) *schema.Type {
	switch {
	case f.Text != nil:
		return u.inferText(f.Text, refine)
	case f.Children == nil:
		return u.inferLiteral(f.Value)
	case f.Value.Kind() == manifest.List:
		items := make([]*schema.Type, len(f.Children))
		for i, child := range f.Children {
			items[i] = u.infer(child, false)
		}
		return u.inferList(items)
	}
	fields := make(map[string]*schema.Type, len(f.Children))
	for _, child := range f.Children {
		fields[child.Key] = u.infer(child, refine)
	}
	return u.intern(schema.StructOf(fields))
}

func (u *unit) inferLiteral(v manifest.Value) *schema.Type {
	switch v.Kind() {
	case manifest.Bool:
		return u.intern(schema.Of(schema.Bool))
	case manifest.String:
		return u.intern(schema.Of(schema.String))
	case manifest.Number:
		if _, whole := v.Int(); whole {
			return u.intern(schema.Of(schema.Int))
		}
		return u.intern(schema.Of(schema.Double))
	case manifest.List:
		var items []*schema.Type
		for _, item := range v.Items() {
			items = append(items, u.inferLiteral(item))
		}
		return u.inferList(items)
	case manifest.Map:
		fields := map[string]*schema.Type{}
		for key, value := range v.Entries() {
			fields[key] = u.inferLiteral(value)
		}
		return u.intern(schema.StructOf(fields))
	default:
		return nil
	}
}

func (u *unit) inferList(items []*schema.Type) *schema.Type {
	if u.Dialect.Refining {
		items = items[:min(len(items), 1)]
	}
	return u.intern(listOfAlike(items))
}

// listOfAlike returns a list of the first item's type, or of dyn if the items differ in kind.
func listOfAlike(items []*schema.Type) *schema.Type {
	if len(items) == 0 || items[0] == nil {
		return schema.ListOf(nil)
	}
	for _, item := range items {
		if !item.Is(items[0].Kind) {
			return schema.ListOf(nil)
		}
	}
	return schema.ListOf(items[0])
}

func (u *unit) inferText(text *Text, refine bool) *schema.Type {
	switch source := text.Value.Text(); {
	case text.Standalone():
		if refine && !text.broken && !text.Parts[0].Expression.Optional {
			return u.withoutStructs(text.result().Type)
		}
		return nil
	case source == graph.DynPlaceholder || manifest.IsPending(source):
		return nil
	case !u.Dialect.Refining && (text.hasExpression() || graph.IsComputed(text.Value)):
		return nil
	default:
		return u.intern(schema.Of(schema.String))
	}
}

func (u *unit) withoutStructs(t *schema.Type) *schema.Type {
	switch {
	case t.IsDyn() || t.Is(schema.Struct, schema.Null, schema.Opaque) || t.Key != nil:
		return nil
	case t.Is(schema.List, schema.Map):
		return u.intern(&schema.Type{Kind: t.Kind, Elem: u.withoutStructs(t.Elem)})
	default:
		return u.intern(schema.Of(t.Kind))
	}
}

// intern returns the one type equal to t, whose parts are interned already.
func (u *unit) intern(t *schema.Type) *schema.Type {
	var key strings.Builder
	fmt.Fprintf(&key, "%d %p", t.Kind, t.Elem)
	for _, name := range t.FieldNames() {
		fmt.Fprintf(&key, " %q %p", name, t.Fields[name])
	}
	return u.inferred.Get(key.String(), func() *schema.Type { return t })
}
