package flux

import (
	"slices"

	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// WithoutTwins keeps one of the copies of an identity that do not overwrite each other. The others are left for the
// inventory to report.
func WithoutTwins(objects []*manifest.Object) []*manifest.Object {
	objects = slices.Clone(objects)
	latest := make(map[manifest.Identity]int, len(objects))
	for i, o := range objects {
		id := o.Identity()
		if inventory.KnownClusterScoped(o.Group(), o.Kind) {
			id.Namespace = ""
		}
		k, seen := latest[id]
		switch {
		case o.Name == "" || o.Kindless != "" || o.IdleHook:
			continue
		case !seen || o.Derivation.Parent == objects[k].Derivation.Parent:
		case isOnlyCreated(o):
			objects[k] = objects[k].StandingFor(o)
			objects[i] = nil
			continue
		case isOnlyCreated(objects[k]) || !inventory.Differ(withoutOwner(objects[k]), withoutOwner(o)):
			objects[i] = o.StandingFor(objects[k])
			objects[k] = nil
		}
		latest[id] = i
	}
	return slices.DeleteFunc(objects, func(o *manifest.Object) bool { return o == nil })
}

// isOnlyCreated reports whether an object's owner leaves one that exists as it is.
func isOnlyCreated(o *manifest.Object) bool {
	if template := manifest.TemplateOf(o.Origin); template != nil && template.InstalledOnce {
		return true
	}
	return toolkit.HasMarker(o, toolkit.SSAKey, "IfNotPresent")
}

// withoutOwner returns a copy that lacks the labels which name its owner.
func withoutOwner(o *manifest.Object) *manifest.Object {
	labels := o.Value.Get("metadata", "labels")
	for _, group := range []string{toolkit.KustomizeGroup, toolkit.HelmGroup, toolkit.ResourceSetGroup} {
		name, namespace := toolkit.OwnershipLabels(group)
		labels = labels.With(manifest.Path{name}, manifest.Value{})
		labels = labels.With(manifest.Path{namespace}, manifest.Value{})
	}
	if labels.Len() == 0 {
		labels = manifest.Value{}
	}
	return &manifest.Object{Value: o.Value.With(manifest.Path{"metadata", "labels"}, labels)}
}
