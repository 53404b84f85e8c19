package operator

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// kind is a declaration at work in one target. Its instances are evaluated one after another, so that they can share what
// they look up, and so that where their joint limit runs out depends neither on scheduling nor on the order of the input.
type kind struct {
	inv         *inventory.Inventory
	typ         string
	declaration *Declaration
	// document is the user's Reservation, and nil for a built-in one.
	document    *manifest.Object
	invalid     bool
	assumedHelp string

	// mutex guards the rest once the parts are made, when any evaluation of a policy may ask for a trace.
	mutex sync.Mutex
	state cel.State
	// constants are the values of the bindings that read nothing of an instance.
	constants map[*expression]cel.Value
	// schemas have the type of the spec by apiVersion, and nil for one without a CRD.
	schemas map[string]*schema.Type
	// budget is what is left of maxKindCost.
	budget int64
	// pieces is what its instances have used of maxKindPieces.
	pieces int
	// retried is what has been used of maxRetryCost.
	retried int64
}

func newKind(inv *inventory.Inventory, typ string, reservation manifest.Value, declaration *Declaration) *kind {
	k := &kind{
		inv: inv, typ: typ, declaration: declaration, budget: maxKindCost,
		constants: map[*expression]cel.Value{}, schemas: map[string]*schema.Type{},
		assumedHelp: cmp.Or(reservation.Get("metadata", "annotations", assumedHelpAnnotation).Str(),
			"Add to the inputs what the Reservation of this kind needs to know the size, or leave room for it."),
	}
	k.state.Target = &cel.Target{Lookup: func(typ string) []*manifest.Object { return sorted(inv.OfType(typ)) }, Show: visible}
	return k
}

// sorted returns the objects that a cluster will hold, by namespace and name.
func sorted(objects []*manifest.Object) []*manifest.Object {
	held := slices.DeleteFunc(slices.Clone(objects), func(o *manifest.Object) bool { return o.IdleHook })
	slices.SortStableFunc(held, func(a, b *manifest.Object) int {
		return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
	})
	return held
}

// visible returns an object as expressions see it: in its namespace, with labels and annotations, and without what a
// Secret holds, which could otherwise reach a message.
func visible(o *manifest.Object) manifest.Value {
	value := o.Value
	if o.ResemblesSecret() || value.MayContain("Secret") {
		// What a deployer filled in from a Secret stays, since it may be a size. Reports conceal it.
		value = (&manifest.Object{Value: value, Sensitive: o.Sensitive}).WithoutSecrets()
	}
	written := value.Get("metadata")
	var b manifest.Builder
	metadata := b.Open(manifest.Map)
	for key, field := range written.Entries() {
		if key != "name" && key != "namespace" && key != "labels" && key != "annotations" {
			b.Key(key)
			b.Value(field)
		}
	}
	b.Key("name")
	b.Str(o.Name)
	b.Key("namespace")
	b.Str(o.Namespace)
	for _, key := range []string{"labels", "annotations"} {
		b.Key(key)
		b.Value(orEmpty(written.Get(key)))
	}
	b.Close(metadata)
	return value.With(manifest.Path{"metadata"}, b.Finish())
}

func orEmpty(v manifest.Value) manifest.Value {
	if v.IsSet() {
		return v
	}
	return empty(manifest.Map)
}

func empty(kind manifest.Kind) manifest.Value {
	var b manifest.Builder
	b.Close(b.Open(kind))
	return b.Finish()
}

func listOf(item manifest.Value) manifest.Value {
	var b manifest.Builder
	list := b.Open(manifest.List)
	b.Value(item)
	b.Close(list)
	return b.Finish()
}

func number(n int64) manifest.Value {
	value, _ := manifest.ValueOf(n) // An integer always converts.
	return value
}

// withDefaults fills in a spec from the CRD, if that is among the inputs. It is false if the result is too large.
func (k *kind) withDefaults(instance *manifest.Object, spec manifest.Value) (manifest.Value, bool) {
	t, known := k.schemas[instance.APIVersion]
	if !known {
		t = specType(k.inv, instance)
		k.schemas[instance.APIVersion] = t
	}
	if t == nil {
		return spec, true
	}
	return t.WithDefaults(spec)
}

func specType(inv *inventory.Inventory, instance *manifest.Object) *schema.Type {
	for _, crd := range sorted(inv.OfType(manifest.CRDType)) {
		spec := crd.Value.Get("spec")
		if spec.Get("group").Str() != instance.Group() || spec.Get("names", "kind").Str() != instance.Kind {
			continue
		}
		for _, version := range spec.Get("versions").Items() {
			if instance.Group()+"/"+version.Get("name").Str() == instance.APIVersion {
				return schema.WithOpenAPIDefaults(version.Get("schema", "openAPIV3Schema", "properties", "spec"))
			}
		}
	}
	return nil
}
