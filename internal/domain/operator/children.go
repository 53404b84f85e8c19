package operator

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// export finds what a dump of a cluster shows of an instance.
type export struct {
	// owned has the objects by each of their owners, controlling or not.
	owned map[manifest.Identity][]*manifest.Object
	// orphans has the Pods whose owner is absent by the name of the workload behind that, and numbered the claims by their
	// name without one or more of its last numbers. Neither key has a type.
	orphans, numbered map[manifest.Identity][]*manifest.Object
}

func newExport(inv *inventory.Inventory) *export {
	x := &export{
		owned:   map[manifest.Identity][]*manifest.Object{},
		orphans: map[manifest.Identity][]*manifest.Object{}, numbered: map[manifest.Identity][]*manifest.Object{},
	}
	for _, o := range inv.Objects() {
		if inventory.Applied(o) {
			x.addOwners(inv, o)
		}
	}
	for _, claim := range inv.OfType("PersistentVolumeClaim") {
		for stem, ok := withoutNumber(claim.Name); ok; stem, ok = withoutNumber(stem) {
			key := manifest.Identity{Namespace: claim.Namespace, Name: stem}
			x.numbered[key] = append(x.numbered[key], claim)
		}
	}
	return x
}

func (x *export) addOwners(inv *inventory.Inventory, o *manifest.Object) {
	for _, ref := range o.Value.Get("metadata", "ownerReferences").Items() {
		typ := manifest.TypeOf(manifest.GroupOf(ref.Get("apiVersion").Str()), ref.Get("kind").Str())
		owner := manifest.Identity{Type: typ, Namespace: o.Namespace, Name: ref.Get("name").Str()}
		x.owned[owner] = append(x.owned[owner], o)
		if o.Type() != "Pod" || inv.Get(owner.Type, owner.Namespace, owner.Name) != nil {
			continue
		}
		key := manifest.Identity{Namespace: o.Namespace, Name: owner.Name}
		if hash := o.Value.Get("metadata", "labels", "pod-template-hash"); hash.IsSet() && typ == "apps/ReplicaSet" {
			key.Name = strings.TrimSuffix(key.Name, "-"+hash.Written())
		}
		x.orphans[key] = append(x.orphans[key], o)
	}
}

func withoutNumber(name string) (string, bool) {
	digitless := strings.TrimRight(name, "0123456789")
	stem, dashed := strings.CutSuffix(digitless, "-")
	return stem, dashed && digitless != name
}

// children returns the inputs that the operator made for an instance with these parts.
func (x *export) children(instance *manifest.Object, parts []part) []*manifest.Object {
	pending := slices.Clone(x.owned[instance.Identity()])
	for _, p := range parts {
		if p.template.IsSet() {
			pending = append(pending, x.orphans[manifest.Identity{Namespace: instance.Namespace, Name: p.name}]...)
		}
		for _, claim := range p.claims.Items() {
			stem := claim.Get("metadata", "name").Str() + "-" + p.name
			pending = append(pending, x.numbered[manifest.Identity{Namespace: instance.Namespace, Name: stem}]...)
		}
	}
	var children []*manifest.Object
	met := map[*manifest.Object]bool{}
	for i := 0; i < len(pending); i++ {
		// Objects that own one another would each leave the count to the other.
		if pending[i] == instance {
			return nil
		}
		if o := pending[i]; !met[o] {
			met[o] = true
			children = append(children, o)
			pending = append(pending, x.owned[o.Identity()]...)
		}
	}
	return children
}

// hasFinished reports whether o is a Pod or a Job that has run to its end. Such a child, as a database's bootstrap is,
// does not show what the instance runs.
func hasFinished(o *manifest.Object) bool {
	status := o.Value.Get("status")
	if o.Type() == "Pod" {
		return slices.Contains([]string{"Succeeded", "Failed"}, status.Get("phase").Str())
	}
	for _, condition := range status.Get("conditions").Items() {
		isEnd := slices.Contains([]string{"Complete", "Failed"}, condition.Get("type").Str())
		if o.Type() == "batch/Job" && isEnd && condition.Get("status").Str() == "True" {
			return true
		}
	}
	return false
}
