package engine

import (
	"github.com/manifest-audit/audit/internal/manifest"
)

// creatorsOf returns the places of the kro instances that o is created for, the nearest first.
func creatorsOf(o *manifest.Object) []manifest.Related {
	var places []manifest.Related
	for creator := o.Creator(); creator != nil; creator = creator.Creator() {
		places = append(places, manifest.Related{Message: "created by " + creator.Label(), Location: creator.Origin.Start()})
	}
	return places
}

// ownersOf returns the places of the objects that deploy o, the nearest first. It leaves out those that nobody wrote, and
// o itself, since a cluster's first Kustomization deploys itself.
func (r *run) ownersOf(o *manifest.Object) []manifest.Related {
	var places []manifest.Related
	for _, owner := range o.Deployers() {
		if owner.Implied || owner.Identity() == o.Identity() {
			continue
		}
		at := r.ownerNames.Get(owner, func() manifest.Location {
			name := owner.Origin.Locate(manifest.Spot{Path: manifest.Path{"metadata", "name"}})
			name.Excerpt = ""
			return name
		})
		places = append(places, manifest.Related{Message: "deployed by " + owner.Label(), Location: at, Owner: owner.Label()})
	}
	return places
}

// ownersBehind is ownersOf for a problem that a deriver found. That has no object, or a copy from before it was known what
// deploys it.
func (r *run) ownersBehind(p manifest.Problem) []manifest.Related {
	switch o := p.Object; {
	case p.Owner == nil:
		return nil
	case o == nil:
		return r.ownersOf(&manifest.Object{Derivation: manifest.Derivation{Parent: p.Owner, How: manifest.Deployed}})
	case o.Identity() == p.Owner.Identity():
		return r.ownersOf(p.Owner)
	}
	if held := r.env.Inventory.Get(p.Object.Type(), p.Object.Namespace, p.Object.Name); held != nil {
		return r.ownersOf(held)
	}
	return nil
}
