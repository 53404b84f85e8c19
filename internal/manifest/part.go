package manifest

import "strings"

// PartType is the Type of a part: one workload of a custom resource, which is its instance. Nobody writes a part.
const PartType = "audit.k8s.local/Part"

// PartOrigin is the Origin of a part.
type PartOrigin interface {
	Origin
	// Trace returns the instance's field that gave the value at a spot of the part, or else its spec.
	Trace(spot Spot) Spot
}

// NewPart returns a part with this spec. It is context wherever its instance is.
func NewPart(instance *Object, name string, spec Value, origin PartOrigin) *Object {
	var b Builder
	top := b.Open(Map)
	b.Key("spec")
	b.Value(spec)
	b.Close(top)
	return &Object{
		APIVersion: "audit.k8s.local/v1alpha1", Kind: "Part", Name: name, Namespace: instance.Namespace,
		Value: b.Finish(), Origin: origin, Derivation: Derivation{Parent: instance, How: Created},
		Snapshot: instance.Snapshot, MayBePatch: instance.MayBePatch,
	}
}

// Instance returns the object that o is a part of, or nil.
func (o *Object) Instance() *Object {
	if _, isPart := o.Origin.(PartOrigin); !isPart {
		return nil
	}
	return o.Derivation.Parent
}

// Written returns the object and the spot that stand for a spot of o in a report. Only for a part are they others.
func (o *Object) Written(spot Spot) (*Object, Spot) {
	if origin, isPart := o.Origin.(PartOrigin); isPart {
		return o.Instance(), origin.Trace(spot)
	}
	return o, spot
}

// PartLabel names a part for people: Kind/namespace/name:part, or as its instance if it has that one's name.
func PartLabel(instance *Object, name string) string {
	if name == instance.Name {
		return instance.Label()
	}
	return instance.Label() + ":" + name
}

// WithoutPart returns the label of the instance for that of a part, and that of any other workload as it is.
func WithoutPart(label string) string {
	instance, _, _ := strings.Cut(label, ":")
	return instance
}
