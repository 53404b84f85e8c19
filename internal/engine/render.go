package engine

import (
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// edit is what admission changes in one object.
type edit struct {
	object  *manifest.Object
	changes []struct {
		Path  manifest.Path  `json:"path"`
		Value manifest.Value `json:"value"`
	}
}

func (r *run) rendered() []manifest.Value {
	edited := map[*manifest.Object]manifest.Value{}
	for _, e := range r.results.edits {
		value := e.object.Value
		for _, change := range e.changes {
			value = value.With(change.Path, orderedLike(change.Value, value.At(change.Path)))
		}
		edited[e.object] = value
	}
	var values []manifest.Value
	for _, o := range r.env.Inventory.Objects() {
		if isContext(o) || o.Kindless != "" || !inventory.Applied(o) {
			continue
		}
		admitted := *o
		if value, ok := edited[o]; ok {
			admitted.Value = value
		}
		value := admitted.WithoutSecrets()
		if o.Namespace != "" {
			value = value.With(manifest.Path{"metadata", "namespace"}, manifest.StringValue(o.Namespace))
		}
		values = append(values, value)
	}
	return values
}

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
