// Package schema describes the types of Kubernetes fields: where they come from (built-in kinds, CRDs, SimpleSchema),
// and whether a value or another type fits them.
package schema

import (
	"maps"
	"slices"
)

// Kind is the shape of a Type.
type Kind int

// The kinds of Type.
const (
	// Dyn is anything at all.
	Dyn Kind = iota
	Bool
	Int
	Double
	String
	Bytes
	Timestamp
	Duration
	// IntOrString and Quantity are Dyn to an expression, but take only those literals.
	IntOrString
	Quantity
	List
	Map
	Struct
	// Null and Opaque are only the results of expressions. An Opaque one, such as uint or a URL, has a Name.
	Null
	Opaque
)

// Type is the type of a field or of an expression. It never changes once built. The nil Type is Dyn.
type Type struct {
	Kind Kind
	// Elem is the type of a list's items or a map's values.
	Elem *Type
	// Key is the type of a map's keys, if an expression made it with keys that are not strings.
	Key *Type
	// DynKeys says that an expression made a map whose keys could be anything, as those of {} are.
	DynKeys bool
	Fields  map[string]*Type
	// Open says that a struct keeps undeclared fields.
	Open bool
	Name string
	// Rules are set by SimpleSchema only: nothing else is defaulted or validated.
	Rules *Rules
}

// Of returns the type of a scalar kind.
func Of(kind Kind) *Type {
	if kind == Dyn {
		return nil
	}
	return &Type{Kind: kind}
}

// ListOf returns the type of a list.
func ListOf(elem *Type) *Type { return &Type{Kind: List, Elem: elem} }

// MapOf returns the type of a map with string keys.
func MapOf(elem *Type) *Type { return &Type{Kind: Map, Elem: elem} }

// StructOf returns the type of an object that has only these fields.
func StructOf(fields map[string]*Type) *Type { return &Type{Kind: Struct, Fields: fields} }

// Is reports whether the type is of one of the kinds.
func (t *Type) Is(kinds ...Kind) bool {
	if t == nil {
		return slices.Contains(kinds, Dyn)
	}
	return slices.Contains(kinds, t.Kind)
}

// IsDyn reports whether expressions see the type as dyn.
func (t *Type) IsDyn() bool { return t.Is(Dyn, IntOrString, Quantity) }

// Field returns the type of what is under a key. It is false only for a field that a closed struct lacks.
func (t *Type) Field(name string) (*Type, bool) {
	switch {
	case t.Is(Map):
		return t.Elem, true
	case t.Is(Struct):
		field, ok := t.Fields[name]
		return field, ok || t.Open
	default:
		return nil, true
	}
}

// Writable is Field for what is written there. Like kro, it checks nothing below an open struct, except an object's
// own metadata.
func (t *Type) Writable(name string) (*Type, bool) {
	field, ok := t.Field(name)
	if t.Is(Struct) && t.Open && field != ObjectMeta() {
		return nil, true
	}
	return field, ok
}

// Item returns the type of a list's items, and Dyn for anything else.
func (t *Type) Item() *Type {
	if !t.Is(List) {
		return nil
	}
	return t.Elem
}

// FieldNames returns a struct's fields, sorted.
func (t *Type) FieldNames() []string {
	if t == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(t.Fields))
}

// With returns a copy of a struct that has the field.
func (t *Type) With(name string, field *Type) *Type {
	changed := t.Without(name)
	changed.Fields[name] = field
	return changed
}

// Without returns a copy of a struct that lacks the field.
func (t *Type) Without(name string) *Type {
	changed := *t
	changed.Fields = make(map[string]*Type, len(t.Fields)+1)
	maps.Copy(changed.Fields, t.Fields)
	delete(changed.Fields, name)
	return &changed
}

// String names the type as CEL does, and any struct "object".
func (t *Type) String() string {
	switch {
	case t == nil:
		return "dyn"
	case t.Kind == List:
		return "list(" + t.Elem.String() + ")"
	case t.Kind == Map && t.Key != nil:
		return "map(" + t.Key.String() + ", " + t.Elem.String() + ")"
	case t.Kind == Map && t.DynKeys:
		return "map(dyn, " + t.Elem.String() + ")"
	case t.Kind == Map:
		return "map(string, " + t.Elem.String() + ")"
	case t.Kind == Opaque:
		return t.Name
	}
	return [...]string{
		Dyn: "dyn", Bool: "bool", Int: "int", Double: "double", String: "string", Bytes: "bytes", Timestamp: "timestamp",
		Duration: "duration", IntOrString: "int-or-string", Quantity: "quantity", Struct: "object", Null: "null",
	}[t.Kind]
}
