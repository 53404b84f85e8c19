package mistake

import (
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
)

// maxUnknownKeys bounds the work on one mapping, which grows with the square of its unknown keys. After so many, only a
// near miss of a field is reported. The API server's own list ends at the same number.
const maxUnknownKeys = 100

// walker finds the keys of an object that its schema lacks. It allocates only for those, and can be used again.
type walker struct {
	// partial says that the schema has only some of the fields, so that only a near miss of one is reported.
	partial bool
	// stack leads from the top of the object to the value being walked.
	stack []frame
	found []unknownKey
}

// frame is a mapping or a list, and the step into it that the walk has taken.
type frame struct {
	typ   *schema.Type
	value manifest.Value
	key   string
	index int
	// unknown counts the keys of a mapping that have been reported.
	unknown int
}

// unknownKey is a key that is no field of its mapping.
type unknownKey struct {
	path  manifest.Path
	value manifest.Value
	// in is the type of the mapping.
	in *schema.Type
	// slip is nil if the key resembles nothing.
	slip *slip
}

// walk returns the unknown keys of an object.
func (w *walker) walk(t *objectType, object manifest.Value) []unknownKey {
	w.partial = t.partial
	w.found = nil
	w.value(t.schema, object)
	return w.found
}

func (w *walker) value(t *schema.Type, v manifest.Value) {
	if v.Kind() < manifest.List || t == nil {
		return
	}
	depth := len(w.stack)
	w.stack = append(w.stack, frame{typ: t, value: v})
	switch {
	case t.Kind == schema.Struct && len(t.Fields) > 0:
		for key, field := range v.Entries() {
			w.stack[depth].key = key
			w.field(t, key, field)
		}
	case t.Kind == schema.List:
		for i, item := range v.Items() {
			w.stack[depth].index = i
			w.value(t.Elem, item)
		}
	case t.Kind == schema.Map && t.Elem.Is(schema.Struct, schema.List, schema.Map):
		for key, entry := range v.Entries() {
			w.stack[depth].key = key
			w.value(t.Elem, entry)
		}
	}
	w.stack = w.stack[:depth]
}

func (w *walker) field(in *schema.Type, key string, v manifest.Value) {
	// The cluster writes the status, and SOPS takes its own key away again.
	if len(w.stack) == 1 && (key == "status" || key == "sops") {
		return
	}
	if t, declared := in.Fields[key]; declared {
		w.value(t, v)
		return
	}
	// kubectl apply drops a null. A deployer fills in a variable before the cluster sees the key.
	if in.Open || !v.IsSet() || manifest.IsPlaceholder(key) {
		return
	}
	unknown := unknownKey{value: v, in: in}
	here := &w.stack[len(w.stack)-1]
	// Every kind has its namespace in the same place, so that slip needs no schema.
	isStrayNamespace := len(w.stack) == 1 && key == "namespace" && in.Fields["metadata"] != nil
	if !w.partial && here.unknown < maxUnknownKeys || isStrayNamespace {
		unknown.slip = w.slipOf(key)
	} else if unknown.slip = w.misspelt(key); unknown.slip == nil {
		return
	}
	here.unknown++
	unknown.path = w.pathTo(len(w.stack))
	w.found = append(w.found, unknown)
}

// pathTo returns the path of the value in the frame at that depth.
func (w *walker) pathTo(depth int) manifest.Path {
	path := make(manifest.Path, depth)
	for i, f := range w.stack[:depth] {
		path[i] = f.key
		if f.typ.Kind == schema.List {
			path[i] = f.index
		}
	}
	return path
}
