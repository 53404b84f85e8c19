package engine

import (
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// edit is what admission changes in one object.
type edit struct {
	object  *manifest.Object
	changes []fieldEdit
}

type fieldEdit struct {
	Path  manifest.Path  `json:"path"`
	Value manifest.Value `json:"value"`
	// Over is set for a list of containers. It gives for each item the index of the written one that it adds to, or -1.
	Over []int `json:"over"`
}

// appliedTo returns what the field becomes.
func (e fieldEdit) appliedTo(written manifest.Value) manifest.Value {
	if len(e.Over) == 0 {
		return orderedLike(e.Value, written)
	}
	var b manifest.Builder
	list := b.Open(manifest.List)
	for i, item := range e.Value.Items() {
		if e.Over[i] >= 0 {
			item = merged(written.At(manifest.Path{e.Over[i]}), item)
		}
		b.Value(item)
	}
	b.Close(list)
	return orderedLike(b.Finish(), written)
}

// merged lays a patch over a value, as object.union does in Rego.
func merged(value, patch manifest.Value) manifest.Value {
	if value.Kind() != manifest.Map || patch.Kind() != manifest.Map {
		return patch
	}
	for key, field := range patch.Entries() {
		value = value.With(manifest.Path{key}, merged(value.Get(key), field))
	}
	return value
}

// Admitted is an object of the user's, and what admission does to it. Its Value is as written, Secrets included.
type Admitted struct {
	*manifest.Object
	edit edit
}

// admitted returns the objects that deploying the target creates.
func (r *run) admitted(edits []edit) []Admitted {
	editOf := make(map[*manifest.Object]edit, len(edits))
	for _, e := range edits {
		editOf[e.object] = e
	}
	objects := make([]Admitted, 0, len(r.env.Inventory.Objects()))
	for _, o := range r.env.Inventory.Objects() {
		if !isContext(o) && o.Kindless == "" && inventory.Applied(o) {
			objects = append(objects, Admitted{o, editOf[o]})
		}
	}
	return objects
}

// IsIdentical is a quick test that two objects are written and admitted alike. It can be wrong only by saying no.
func (a Admitted) IsIdentical(b Admitted) bool {
	return a.Value == b.Value && a.Namespace == b.Namespace && slices.EqualFunc(a.edit.changes, b.edit.changes, func(c, d fieldEdit) bool {
		return c.Value == d.Value && slices.Equal(c.Path, d.Path) && slices.Equal(c.Over, d.Over)
	})
}

// InCluster returns the value as the cluster will see it, Secrets included.
func (a Admitted) InCluster() manifest.Value {
	value := a.Value
	for _, change := range a.edit.changes {
		value = value.With(change.Path, change.appliedTo(value.At(change.Path)))
	}
	return a.inNamespace(value)
}

func (a Admitted) inNamespace(value manifest.Value) manifest.Value {
	if a.Namespace == "" {
		return value
	}
	return value.With(manifest.Path{"metadata", "namespace"}, manifest.StringValue(a.Namespace))
}

func (r *run) rendered() []manifest.Value {
	var values []manifest.Value
	for _, a := range r.admitted(r.results.edits) {
		inCluster := *a.Object
		inCluster.Value = a.InCluster()
		// The namespace is shown even where what is around it is not.
		values = append(values, a.inNamespace(inCluster.WithoutSecrets()))
	}
	return values
}

// awaitsRendering reports whether this pass over a side is the one that keeps the edits of admission.
func (r *run) awaitsRendering() bool { return r.target.Renders && r.env.Base == nil }

// orderedLike undoes Rego's sorting of keys: those that model has come first, in its order. List items are paired
// by name.
func orderedLike(value, model manifest.Value) manifest.Value {
	var b manifest.Builder
	switch {
	case value.Equal(model):
		return model
	case value.Kind() == manifest.List:
		byName := map[string]manifest.Value{}
		for _, each := range model.Items() {
			byName[each.Get("name").Str()] = each
		}
		list := b.Open(manifest.List)
		for _, each := range value.Items() {
			b.Value(orderedLike(each, byName[each.Get("name").Str()]))
		}
		b.Close(list)
	case value.Kind() == manifest.Map:
		mapping := b.Open(manifest.Map)
		for key, like := range model.Entries() {
			if field := value.Get(key); field.Kind() != manifest.Absent {
				b.Key(key)
				b.Value(orderedLike(field, like))
			}
		}
		for key, field := range value.Entries() {
			if model.Get(key).Kind() == manifest.Absent {
				b.Key(key)
				b.Value(field)
			}
		}
		b.Close(mapping)
	default:
		return value
	}
	return b.Finish()
}
