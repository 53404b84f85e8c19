package reservation

import (
	"maps"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/manifest-audit/audit/internal/manifest"
)

// field is one node of an application's values. It is defaulted only when an expression reaches it, so the many fields
// that no declaration reads cost nothing, and defaults that multiply one another cannot fill the memory.
type field struct {
	value  manifest.Value
	schema *Schema
	parent *field
	// step is the key or index under parent.
	step any
	// defaulted says that the value comes from the schema, and was not written.
	defaulted bool
	opened    ref.Val
}

func (f *field) path() manifest.Path {
	var path manifest.Path
	for ; f.parent != nil; f = f.parent {
		path = append(path, f.step)
	}
	slices.Reverse(path)
	return path
}

// child applies the rule for nulls, which differs from that of CRDs: a null takes the default whatever its schema says
// about being nullable.
func (f *field) child(step any, value manifest.Value, schema *Schema) *field {
	child := &field{value: value, schema: schema, parent: f, step: step, defaulted: f.defaulted}
	if !value.IsSet() && schema != nil && schema.fallback.IsSet() {
		child.value, child.defaulted = schema.fallback, true
	}
	return child
}

// kind is that of the value, except that a null object or list counts as an empty one.
func (f *field) kind() manifest.Kind {
	switch {
	case f.value.IsSet():
		return f.value.Kind()
	case f.parent == nil || f.schema != nil && f.schema.shape == object:
		return manifest.Map
	case f.schema != nil && f.schema.shape == array:
		return manifest.List
	default:
		return manifest.Null
	}
}

// reader gives fields to CEL, and remembers the strings that were read so that a bad one can be pointed at.
type reader struct {
	strings []*field
	// fields counts those reached. Past maxFields no more are opened.
	fields, maxFields int
	// unknown is the first field read whose value is not known yet.
	unknown *field
}

// NativeToValue implements types.Adapter.
func (r *reader) NativeToValue(value any) ref.Val {
	f, ok := value.(*field)
	if !ok {
		return types.DefaultTypeAdapter.NativeToValue(value)
	}
	if f.opened == nil {
		f.opened = r.open(f)
	}
	return f.opened
}

func (r *reader) open(f *field) ref.Val {
	if r.fields > r.maxFields {
		return types.WrapErr(errTooManyValues)
	}
	switch f.kind() {
	case manifest.Map:
		entries := f.entries()
		r.fields += len(entries)
		return newSortedMap(r, entries)
	case manifest.List:
		var items []*field
		for i, item := range f.value.Items() {
			items = append(items, f.child(i, item, f.schema.item()))
		}
		r.fields += len(items)
		return types.NewDynamicList(r, items)
	case manifest.String:
		if r.unknown == nil && !f.defaulted && standsIn(f.value) {
			r.unknown = f
		}
		r.strings = append(r.strings, f)
		return types.String(f.value.Text())
	default:
		if n, ok := wholeNumber(f.value); ok {
			return types.Int(n)
		}
		return types.DefaultTypeAdapter.NativeToValue(f.value.Any())
	}
}

func (f *field) entries() map[string]any {
	var properties map[string]*Schema
	if f.schema != nil {
		properties = f.schema.properties
	}
	entries := make(map[string]any, len(properties))
	for key, value := range f.value.Entries() {
		entries[key] = f.child(key, value, f.schema.entry(key))
	}
	for key, property := range properties {
		if property != nil && property.fallback.IsSet() && entries[key] == nil {
			entries[key] = f.child(key, manifest.Value{}, property)
		}
	}
	return entries
}

// written returns the paths of the written strings that were read and are equal to text, in the order of reading.
func (r *reader) written(text string) []manifest.Path {
	var paths []manifest.Path
	for _, f := range r.strings {
		if !f.defaulted && f.value.Text() == text {
			paths = append(paths, f.path())
		}
	}
	return paths
}

// sortedMap is a CEL map that macros visit in key order, so that the same failure comes first in every run.
type sortedMap struct {
	traits.Mapper
	entries map[string]any
	keys    traits.Lister
}

func newSortedMap(adapter types.Adapter, entries map[string]any) *sortedMap {
	return &sortedMap{Mapper: types.NewStringInterfaceMap(adapter, entries), entries: entries}
}

// Iterator implements traits.Iterable.
func (m *sortedMap) Iterator() traits.Iterator {
	if m.keys == nil {
		m.keys = types.NewStringList(types.DefaultTypeAdapter, slices.Sorted(maps.Keys(m.entries)))
	}
	return m.keys.Iterator()
}
