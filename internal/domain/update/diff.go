package update

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/manifest-audit/audit/internal/manifest"
)

// difference is the smallest part of two objects that is not the same. A side that lacks it has the zero reflect.Value.
type difference struct {
	path          manifest.Path
	before, after reflect.Value
}

// diff returns what equality.Semantic finds unequal in two values of one type, which may be unstructured.
func diff(before, after any, path manifest.Path) []difference {
	return diffValues(reflect.ValueOf(before), reflect.ValueOf(after), path)
}

func diffValues(before, after reflect.Value, path manifest.Path) []difference {
	if !before.IsValid() && !after.IsValid() ||
		before.IsValid() && after.IsValid() && equality.Semantic.DeepEqual(before.Interface(), after.Interface()) {
		return nil
	}
	if within := diffParts(indirect(before), indirect(after), path); len(within) > 0 {
		return within
	}
	return []difference{{path, before, after}}
}

// diffParts returns nothing for values that are compared whole: scalars, and lists that differ in length.
func diffParts(before, after reflect.Value, path manifest.Path) []difference {
	switch {
	case !before.IsValid() && !after.IsValid():
		return nil
	case !before.IsValid():
		before = reflect.Zero(after.Type())
	case !after.IsValid():
		after = reflect.Zero(before.Type())
	}
	if before.Type() != after.Type() || isScalar(before.Type()) {
		return nil
	}
	switch before.Kind() {
	case reflect.Struct:
		return diffFields(before, after, path)
	case reflect.Map:
		return diffEntries(before, after, path)
	case reflect.Slice:
		return diffItems(before, after, path)
	}
	return nil
}

// isScalar reports whether JSON shows nothing of a type's parts, as of a quantity or of bytes.
func isScalar(t reflect.Type) bool {
	return t == reflect.TypeFor[[]byte]() || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]())
}

func diffFields(before, after reflect.Value, path manifest.Path) []difference {
	var later []reflect.Value
	for _, field := range jsonFields(after) {
		later = append(later, field)
	}
	var found []difference
	for name, field := range jsonFields(before) {
		fieldPath := path
		if name != "" {
			fieldPath = path.With(name)
		}
		for _, d := range diffValues(field, later[0], fieldPath) {
			// A field that holds its type's zero is one that is not set.
			if len(d.path) == len(fieldPath) {
				d.before = unlessUnset(d.before)
				d.after = unlessUnset(d.after)
			}
			found = append(found, d)
		}
		later = later[1:]
	}
	return found
}

func diffEntries(before, after reflect.Value, path manifest.Path) []difference {
	keys := map[string]reflect.Value{}
	for _, key := range slices.Concat(before.MapKeys(), after.MapKeys()) {
		keys[key.String()] = key
	}
	var found []difference
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		found = append(found, diffValues(before.MapIndex(keys[name]), after.MapIndex(keys[name]), path.With(name))...)
	}
	return found
}

func diffItems(before, after reflect.Value, path manifest.Path) []difference {
	if before.Len() != after.Len() {
		return nil
	}
	var found []difference
	for i := range before.Len() {
		found = append(found, diffValues(before.Index(i), after.Index(i), path.With(i))...)
	}
	return found
}

func indirect(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	return v
}

func unlessUnset(v reflect.Value) reflect.Value {
	if isUnset(v) {
		return reflect.Value{}
	}
	return v
}

// oddItem narrows a difference in the length of a list to the first item that only one side has, if the items before it
// are the same. It returns the difference as it is otherwise.
func (d difference) oddItem() difference {
	before, after := indirect(d.before), indirect(d.after)
	if before.Kind() != reflect.Slice || after.Kind() != reflect.Slice || isScalar(before.Type()) {
		return d
	}
	shorter := min(before.Len(), after.Len())
	i := 0
	for i < shorter && equality.Semantic.DeepEqual(before.Index(i).Interface(), after.Index(i).Interface()) {
		i++
	}
	rest := func(list reflect.Value) any { return list.Slice(list.Len()-shorter+i, list.Len()).Interface() }
	switch {
	case !equality.Semantic.DeepEqual(rest(before), rest(after)):
		return d
	case before.Len() == after.Len()+1:
		return difference{path: d.path.With(i), before: before.Index(i)}
	case after.Len() == before.Len()+1:
		return difference{path: d.path.With(i), after: after.Index(i)}
	}
	return d
}

// hasPrefix reports whether path is prefix, or leads to something within it.
func hasPrefix(path, prefix manifest.Path) bool {
	return len(prefix) <= len(path) && slices.Equal(path[:len(prefix)], prefix)
}
