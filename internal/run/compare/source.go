package compare

import (
	"cmp"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// source follows a field of an object that kro made back to the edit: in the instance, or else in its definition.
// It is nil for a field of a part that no edit explains.
func (b *blame) source(f *field) *field {
	if f.object.Instance() != nil {
		if f = b.sourceOfPart(f); f == nil {
			return nil
		}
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

// sourceOfPart follows a field of a part back to the edit: in the instance, its autoscaler, another object of its namespace
// that the declaration looks up, or the declaration.
func (b *blame) sourceOfPart(f *field) *field {
	instance, spot := f.object.Written(manifest.Spot{Path: f.path})
	edits := b.changed(instance)
	if i := slices.IndexFunc(edits, func(edit field) bool { return slices.Equal(edit.path, spot.Path) }); i >= 0 {
		return &edits[i]
	}
	var scaler *field
	if f.name() == "replicas" || f.name() == "maxReplicas" {
		scaler = best(b.changed(b.after.scalers[instance.Label()]...), named("minReplicas", "minReplicaCount", "maxReplicas", "maxReplicaCount"))
	}
	declarations := slices.DeleteFunc(b.after.ofKind("", "Reservation"), func(o *manifest.Object) bool {
		return o.Value.Get("spec", "kind").Str() != instance.Kind
	})
	if own := cmp.Or(scaler, best(edits, growing(b.key)), best(edits, anyEdit)); own != nil {
		return own
	}
	others := slices.DeleteFunc(slices.Clone(b.after.in(instance.Namespace)), func(o *manifest.Object) bool { return o.Group() != instance.Group() })
	return cmp.Or(best(b.changed(declarations...), beneath("spec")), best(b.changed(others...), f.copiedFrom))
}

// anyEdit scores every field that an author writes, since a declaration may read any.
func anyEdit(f field) float64 {
	if f.path[0] == "status" {
		return 0
	}
	return 1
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
