package toolkit

import (
	"github.com/manifest-audit/audit/internal/manifest"
)

// OwnershipLabels returns the keys of the labels that name the owner of an object, for a controller's API group.
func OwnershipLabels(group string) (name, namespace string) {
	return group + "/name", group + "/namespace"
}

// Stamp sets an owner's commonMetadata, and then the labels that name it, on each object's own metadata.
// https://github.com/fluxcd/pkg/blob/ssa/v0.60.0/ssa/utils/meta.go
func Stamp(objects []*manifest.Object, owner *manifest.Object) {
	stamp(objects, owner, manifest.FieldOf(owner, "spec", "commonMetadata"))
}

// StampOwner is Stamp without the commonMetadata.
func StampOwner(objects []*manifest.Object, owner *manifest.Object) {
	stamp(objects, owner, manifest.Field{})
}

func stamp(objects []*manifest.Object, owner *manifest.Object, common manifest.Field) {
	group := owner.Group()
	if owner.Type() == ResourceSet {
		group = ResourceSetGroup
	}
	nameKey, namespaceKey := OwnershipLabels(group)
	for _, o := range objects {
		if o.Kindless != "" {
			continue
		}
		metadata := o.Value.Get("metadata")
		for _, field := range []string{"labels", "annotations"} {
			for key, value := range common.Get(field).Entries() {
				metadata = metadata.With(manifest.Path{field, key}, value)
			}
		}
		metadata = metadata.With(manifest.Path{"labels", nameKey}, manifest.StringValue(owner.Name))
		metadata = metadata.With(manifest.Path{"labels", namespaceKey}, manifest.StringValue(owner.Namespace))
		o.Value = o.Value.With(manifest.Path{"metadata"}, metadata)
		if common.IsSet() {
			o.Origin = stampedOrigin{manifest.Relayed{Origin: o.Origin}, common}
		}
	}
}

// stampedOrigin locates a label or annotation at the commonMetadata that sets it.
type stampedOrigin struct {
	manifest.Relayed
	common manifest.Field
}

func (o stampedOrigin) Locate(spot manifest.Spot) manifest.Location {
	const depth = 3
	if len(spot.Path) == depth && spot.Path[0] == "metadata" && o.common.At(spot.Path[1:]).IsSet() {
		spot.Path = o.common.Path.With(spot.Path[1:]...)
		return o.common.Object.Origin.Locate(spot)
	}
	return o.Origin.Locate(spot)
}
