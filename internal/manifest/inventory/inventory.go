// Package inventory holds one target's objects as the cluster would: namespaces filled in, one copy of each identity,
// and lookups by identity, type and owner.
package inventory

import (
	"fmt"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Inventory is safe for concurrent reading. Its lists are in input order, and callers must not change them.
type Inventory struct {
	defaultNamespace string
	// all is indexed by ID. It keeps the copies that were replaced, so that IDs stay valid.
	all        []*manifest.Object
	byIdentity map[manifest.Identity]*manifest.Object
	custom     map[string]customKind

	parts       []*manifest.Object
	objects     []*manifest.Object
	byType      map[string][]*manifest.Object
	byNamespace map[string][]*manifest.Object
	// byPlace is keyed by type and namespace, and children by the identity of the controller.
	byPlace  map[manifest.Identity][]*manifest.Object
	children map[manifest.Identity][]*manifest.Object
}

// hasIdentity is false for a Chart.yaml, an AICR snapshot and an idle hook: there can be several of one name, and none
// replaces another.
func hasIdentity(o *manifest.Object) bool {
	return o.Name != "" && o.Kindless == "" && !o.IdleHook && (o.Kind != "Snapshot" || !manifest.IsAICR(o.Group()))
}

// New takes copies of the objects. Of several with one identity the last wins, as with kubectl apply, except that a
// snapshot's never replaces a manifest.
func New(objects []*manifest.Object, defaultNamespace string) (*Inventory, []manifest.Problem) {
	inv := &Inventory{
		defaultNamespace: defaultNamespace,
		byIdentity:       make(map[manifest.Identity]*manifest.Object, len(objects)),
		custom:           map[string]customKind{},
	}
	return inv, inv.Add(objects)
}

// Add takes copies of more objects. One that an expansion created replaces an input of its identity silently.
func (inv *Inventory) Add(objects []*manifest.Object) []manifest.Problem {
	for _, o := range objects {
		inv.learnKind(o)
	}
	var problems []manifest.Problem
	copies := make([]manifest.Object, len(objects))
	for i := range objects {
		o := &copies[i]
		*o = *objects[i]
		o.ID, o.Namespace = len(inv.all), inv.namespaceOf(o)
		inv.all = append(inv.all, o)
		if manifest.IsPlaceholder(o.Namespace) {
			problems = append(problems, unresolvedNamespace(o))
		}
		if !hasIdentity(o) {
			continue
		}
		id := o.Identity()
		earlier := inv.byIdentity[id]
		if earlier != nil && o.Snapshot && !earlier.Snapshot {
			continue
		}
		if earlier != nil && !earlier.Snapshot && o.Creator() == nil && Differ(earlier, o) {
			problems = append(problems, duplicate(earlier, o))
		}
		inv.byIdentity[id] = o
	}
	inv.index()
	return problems
}

// AddPart gives a part an ID. It is no object, so only ByID, Mentioning and its instance lead to it.
func (inv *Inventory) AddPart(part *manifest.Object) {
	part.ID = len(inv.all)
	inv.all, inv.parts = append(inv.all, part), append(inv.parts, part)
	part.Instance().Parts = append(part.Instance().Parts, part)
}

// AddVariant returns a copy of an object with another value, and an ID of its own. Only ByID leads to it.
func (inv *Inventory) AddVariant(o *manifest.Object, value manifest.Value) *manifest.Object {
	variant := *o
	variant.ID = len(inv.all)
	variant.Value = value
	inv.all = append(inv.all, &variant)
	return &variant
}

func (inv *Inventory) namespaceOf(o *manifest.Object) string {
	switch {
	case o.Kindless != "" || inv.ClusterScoped(o.Group(), o.Kind):
		return ""
	case o.Namespace == "":
		return inv.defaultNamespace
	default:
		return o.Namespace
	}
}

func (inv *Inventory) index() {
	inv.objects = make([]*manifest.Object, 0, len(inv.all))
	inv.byType, inv.byNamespace = map[string][]*manifest.Object{}, map[string][]*manifest.Object{}
	inv.byPlace, inv.children = map[manifest.Identity][]*manifest.Object{}, map[manifest.Identity][]*manifest.Object{}
	for _, o := range inv.all {
		id := o.Identity()
		if hasIdentity(o) && inv.byIdentity[id] != o || o.Instance() != nil {
			continue
		}
		inv.objects = append(inv.objects, o)
		inv.byType[id.Type] = append(inv.byType[id.Type], o)
		inv.byNamespace[o.Namespace] = append(inv.byNamespace[o.Namespace], o)
		place := manifest.Identity{Type: id.Type, Namespace: o.Namespace}
		inv.byPlace[place] = append(inv.byPlace[place], o)
		if owner, ok := ControllerOf(o); ok {
			parent := manifest.Identity{Type: owner.Type, Namespace: o.Namespace, Name: owner.Name}
			inv.children[parent] = append(inv.children[parent], o)
		}
	}
}

// Differ compares two copies of one identity. It ignores whether the namespace is written or filled in.
func Differ(a, b *manifest.Object) bool {
	namespace := manifest.Path{"metadata", "namespace"}
	return !a.Value.Equal(b.Value) &&
		!a.Value.With(namespace, manifest.Value{}).Equal(b.Value.With(namespace, manifest.Value{}))
}

func duplicate(earlier, later *manifest.Object) manifest.Problem {
	name := manifest.Spot{Path: manifest.Path{"metadata", "name"}}
	return manifest.Problem{
		Rule:     "input/duplicate-object",
		Message:  later.Label() + " is defined again with different content; this later copy replaces the earlier one",
		Object:   later,
		Location: later.Origin.Locate(name),
		Related:  []manifest.Related{{Message: "the earlier copy", Location: earlier.Origin.Locate(name)}},
	}
}

func unresolvedNamespace(o *manifest.Object) manifest.Problem {
	return manifest.Problem{
		Rule:     "input/unresolved-value",
		Message:  fmt.Sprintf("the namespace of %s/%s is the placeholder %.60q, so it could add to any namespace", o.Kind, o.Name, o.Namespace),
		Object:   o,
		Location: o.Origin.Locate(manifest.Spot{Path: manifest.Path{"metadata", "namespace"}}),
		Lost:     true, HidesNoNode: true,
	}
}

// Objects returns every object that was not replaced.
func (inv *Inventory) Objects() []*manifest.Object { return inv.objects }

// ByID returns the object with that ID, or nil.
func (inv *Inventory) ByID(id int) *manifest.Object {
	if id < 0 || id >= len(inv.all) {
		return nil
	}
	return inv.all[id]
}

// Get returns one object, or nil. The type is that of manifest.TypeOf; a cluster-scoped object has namespace "".
func (inv *Inventory) Get(typ, namespace, name string) *manifest.Object {
	return inv.byIdentity[manifest.Identity{Type: typ, Namespace: namespace, Name: name}]
}

// OfType returns the objects of one type, from all namespaces.
func (inv *Inventory) OfType(typ string) []*manifest.Object { return inv.byType[typ] }

// OfTypeIn returns the objects of one type in one namespace.
func (inv *Inventory) OfTypeIn(typ, namespace string) []*manifest.Object {
	return inv.byPlace[manifest.Identity{Type: typ, Namespace: namespace}]
}

// ByLabel groups the objects of one type that have a label by its value. It scans them on every call.
func (inv *Inventory) ByLabel(typ, label string) map[string][]*manifest.Object {
	groups := map[string][]*manifest.Object{}
	for _, o := range inv.byType[typ] {
		if value := o.Value.Get("metadata", "labels", label); value.Kind() == manifest.String {
			groups[value.Str()] = append(groups[value.Str()], o)
		}
	}
	return groups
}

// Mentioning returns the objects of one type that may have the text in a key or a string. It scans them on every call.
func (inv *Inventory) Mentioning(typ, text string) []*manifest.Object {
	candidates := inv.byType[typ]
	if typ == manifest.PartType {
		candidates = inv.parts
	}
	var found []*manifest.Object
	for _, o := range candidates {
		if o.Value.MayContain(text) {
			found = append(found, o)
		}
	}
	return found
}

// In returns the objects of one namespace, or the cluster-scoped ones for "".
func (inv *Inventory) In(namespace string) []*manifest.Object { return inv.byNamespace[namespace] }

// Types returns the types of which there is an object, sorted.
func (inv *Inventory) Types() []string { return slices.Sorted(maps.Keys(inv.byType)) }

// Namespaces returns the namespaces that hold an object, sorted.
func (inv *Inventory) Namespaces() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(inv.byNamespace)), func(name string) bool { return name == "" })
}

// Owner names the object that controls another, in the same namespace.
type Owner struct {
	Type string `json:"type"`
	Name string `json:"name"`
}

// ControllerOf returns the entry of o's ownerReferences that has controller: true.
func ControllerOf(o *manifest.Object) (Owner, bool) {
	for _, ref := range o.Value.Get("metadata", "ownerReferences").Items() {
		if ref.Get("controller").IsTrue() {
			group := manifest.GroupOf(ref.Get("apiVersion").Str())
			return Owner{Type: manifest.TypeOf(group, ref.Get("kind").Str()), Name: ref.Get("name").Str()}, true
		}
	}
	return Owner{}, false
}

// Children returns the objects that o controls, as a dump of a cluster shows them.
func (inv *Inventory) Children(o *manifest.Object) []*manifest.Object {
	if len(inv.children) == 0 {
		return nil
	}
	return inv.children[o.Identity()]
}

// Applied reports whether deploying the input creates o. It does not create local configuration or an idle Helm hook.
func Applied(o *manifest.Object) bool { return !o.LocalConfig && !o.IdleHook }
