package compare

import (
	"cmp"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// source follows a field of an object that kro made back to the edit: in the instance, or else in its definition.
func (b *blame) source(f *field) *field {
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
