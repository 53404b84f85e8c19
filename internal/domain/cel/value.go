package cel

import (
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// Marks are qualities that pass from what an expression reads to its result.
type Marks uint8

// The marks.
const (
	// Secret is a Secret's value.
	Secret Marks = 1 << iota
	// Partial is a selection from the inputs, of which the cluster may hold more.
	Partial
)

// Marked puts marks on everything at and below a path of keys.
type Marked struct {
	Path  []string
	Marks Marks
}

// Value is what a variable holds or an expression gives. It belongs to the State that made it.
type Value struct {
	val ref.Val
	// Marks pass to whatever reads the value as a variable.
	Marks Marks
}

// The ids of CEL unknowns: a value that is pending, and a node that may not exist at all.
const (
	pendingID = iota + 1
	undecidedID
)

func unknown(source string) ref.Val {
	return types.NewUnknown(pendingID, types.NewAttributeTrail(source))
}

// Pending returns a value that only a live cluster knows.
func Pending(source string) Value { return Value{val: unknown(source)} }

// Undecided is Pending for a node of which it is not even known whether it is included.
func Undecided(source string) Value {
	return Value{val: types.NewUnknown(undecidedID, types.NewAttributeTrail(source))}
}

// Absent returns the value of an excluded node, optional.none().
func Absent() Value { return Value{val: types.OptionalNone} }

// ListOf returns a list, with all the marks of its items.
func ListOf(items []Value) Value {
	var marks Marks
	list := make([]ref.Val, len(items))
	for i, item := range items {
		list[i], marks = item.val, marks|item.Marks
	}
	return Value{types.NewRefValList(types.DefaultTypeAdapter, list), marks}
}

// MapOf returns a map. Reading an entry takes on that entry's marks.
func (s *State) MapOf(entries map[string]Value) Value {
	o := &object{state: s, children: make(map[string]ref.Val, len(entries)), complete: true}
	for key, entry := range entries {
		o.children[key] = entry.val
		o.marked = append(o.marked, Marked{[]string{key}, entry.Marks})
	}
	return Value{val: o}
}

// Pending returns the source of a value that is pending as a whole.
func (v Value) Pending() (string, bool) {
	u, ok := v.val.(*types.Unknown)
	if !ok {
		return "", false
	}
	trails, _ := u.GetAttributeTrails(u.IDs()[0])
	return trails[0].Variable(), true
}

// Unwrapped returns what an optional holds, and false for none. Any other value is returned as it is.
func (v Value) Unwrapped() (Value, bool) {
	optional, ok := v.val.(*types.Optional)
	if !ok || !optional.HasValue() {
		return v, !ok
	}
	return Value{optional.GetValue(), v.Marks}.Unwrapped()
}

// Bool returns the value if it is a bool.
func (v Value) Bool() (value, ok bool) {
	b, ok := v.val.(types.Bool)
	return bool(b), ok
}

// Str returns the value if it is a string.
func (v Value) Str() (string, bool) {
	s, ok := v.val.(types.String)
	return string(s), ok
}

// Len returns the length of a list, and false for anything else.
func (v Value) Len() (int, bool) {
	list, ok := v.val.(traits.Lister)
	if !ok {
		return 0, false
	}
	return int(sizeOf(list)), true
}

// Index returns one item of a list, with the list's marks.
func (v Value) Index(i int) Value { return Value{v.val.(traits.Lister).Get(types.Int(i)), v.Marks} }

// TypeName names the value's type as CEL does.
func (v Value) TypeName() string { return v.val.Type().TypeName() }

func asString(val ref.Val) string {
	s, _ := val.(types.String)
	return string(s)
}

func sizeOf(val traits.Sizer) int64 {
	n, _ := val.Size().(types.Int)
	return int64(n)
}
