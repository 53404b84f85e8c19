package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// valuesKind has a space, so that no object of a cluster has it.
const valuesKind = "Helm values"

// Values returns a chart's values file as an object for a State, where an edit to it can be found.
func Values(value manifest.Value, origin manifest.Origin) *manifest.Object {
	return &manifest.Object{Kind: valuesKind, Name: origin.Start().File, Value: value, Origin: origin}
}

// source follows a field of an object that a template made back to the edit: in a chart's values, or in a kro
// instance or else its definition.
func (b *blame) source(f *field) *field {
	creator := f.object.Creator
	if creator == nil {
		if !strings.Contains(f.object.Origin.Start().File, "templates/") {
			return f
		}
		return cmp.Or(best(b.changed(b.after.ofKind("", valuesKind)...), f.copiedFrom), f)
	}
	creator = rootCreator(creator)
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
