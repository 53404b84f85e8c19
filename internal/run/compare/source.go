package compare

import (
	"cmp"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// withLayers adds the values that templates read to a target's objects, so that an edit to one can be found.
func withLayers(objects []*manifest.Object) []*manifest.Object {
	all := slices.Clip(objects)
	seen := map[string]bool{}
	for _, o := range objects {
		templated, ok := o.Origin.(*manifest.Templated)
		if !ok {
			continue
		}
		for _, layer := range templated.Layers() {
			if !seen[layer.Name] {
				seen[layer.Name] = true
				all = append(all, layer)
			}
		}
	}
	return all
}

// source follows a field of an object that a template made back to the edit: in a chart's values, or in a kro
// instance or else its definition.
func (b *blame) source(f *field) *field {
	// A baseline has no values to compare with.
	if templated, ok := f.object.Origin.(*manifest.Templated); ok && b.before.objects != nil {
		return cmp.Or(best(b.changed(templated.Layers()...), f.copiedFrom), f)
	}
	if f.object.Creator() == nil {
		return f
	}
	creator := f.object.RootCreator()
	definitions := slices.DeleteFunc(b.after.ofKind("", "ResourceGraphDefinition"), func(o *manifest.Object) bool {
		return o.Value.Get("spec", "schema", "kind").Str() != creator.Kind
	})
	instance, definition := b.changed(creator), b.changed(definitions...)
	return cmp.Or(
		best(instance, f.copiedFrom), best(definition, f.copiedFrom), best(definition, named(f.name())),
		best(instance, growing(b.key)), best(definition, growing(b.key)), f,
	)
}

// copiedFrom scores another field as the source of f's value: it must be the same, and the more keys they end in alike
// the better.
func (f *field) copiedFrom(other field) float64 {
	if !f.after.IsSet() || other.after.Text() != f.after.Text() {
		return 0
	}
	alike := 1
	for alike <= min(len(f.path), len(other.path)) && f.path[len(f.path)-alike] == other.path[len(other.path)-alike] {
		alike++
	}
	return float64(alike)
}
