// Package update holds a target's objects against their earlier copies: which fields differ as the API server sees
// them, which transition rules fail, and which changes to a schema kro takes as breaking. Whether a difference is
// refused is for the policies to say.
package update

import (
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

// Change is one target, at the base and now. It is safe for concurrent use.
type Change struct {
	// Edited are the later objects that differ from their earlier copies.
	Edited []*manifest.Object
	// Removed are the earlier objects that the target no longer deploys.
	Removed []*manifest.Object
	// HasMoves says that an object that is not edited has other deployers than it had.
	HasMoves bool
	// Redact is applied to each value that a report will repeat. A chart can put one value in a Secret and in a Job.
	Redact func(string) string

	earlier, later *inventory.Inventory
	// live holds the objects of the snapshots, also those that a manifest replaces.
	live map[manifest.Identity]*manifest.Object
	// replaced holds the base's manifests that a later one of the same identity replaces.
	replaced map[manifest.Identity][]*manifest.Object
	// deployers holds those of the later objects, which may be on another cluster or in no file. deployed pairs each with
	// all that it deploys, whichever copy wins.
	deployers map[manifest.Identity]*manifest.Object
	deployed  map[deployment]bool
	schemas   once.Map[schemaKey, *ruledSchema]
}

// NewChange pairs the objects of two states of a target. Owners may deploy to it now, and need not be in it.
func NewChange(earlier, later *inventory.Inventory, owners []*manifest.Object) *Change {
	c := &Change{
		earlier: earlier, later: later,
		Redact: func(text string) string { return text },
		live:   map[manifest.Identity]*manifest.Object{}, replaced: map[manifest.Identity][]*manifest.Object{},
	}
	for id := 0; earlier.ByID(id) != nil; id++ {
		if o := earlier.ByID(id); isDeployed(o) && earlier.Get(o.Type(), o.Namespace, o.Name) != o {
			c.replaced[o.Identity()] = append(c.replaced[o.Identity()], o)
		}
	}
	// What the change deletes is dropped from the later snapshot, and is in the cluster until then.
	for id := 0; earlier.ByID(id) != nil; id++ {
		if o := earlier.ByID(id); o.Snapshot && isDeployed(earlier.Get(o.Type(), o.Namespace, o.Name)) && later.Get(o.Type(), o.Namespace, o.Name) == nil {
			c.live[o.Identity()] = asEarlier(o)
		}
	}
	for id := 0; later.ByID(id) != nil; id++ {
		if o := later.ByID(id); o.Snapshot {
			c.live[o.Identity()] = o
		}
	}
	c.indexDeployers(owners)
	for _, o := range earlier.Objects() {
		if !isDeployed(o) {
			continue
		}
		switch now := later.Get(o.Type(), o.Namespace, o.Name); {
		// A file that has left its kustomization's resources may still lie beside it.
		case now == nil || now.Snapshot || now.MayBePatch && !o.MayBePatch:
			c.Removed = append(c.Removed, asEarlier(o))
		case isDeployed(now) && inventory.Differ(o, now):
			c.Edited = append(c.Edited, now)
		case !c.HasMoves:
			c.HasMoves = isRehomed(o, now)
		}
	}
	return c
}

// isDeployed reports whether the target itself sends an object to its cluster, under a name of the user's choice.
func isDeployed(o *manifest.Object) bool {
	return o != nil && o.Name != "" && o.Kindless == "" && !o.Snapshot && !o.Borrowed && inventory.Applied(o) && o.Instance() == nil
}

// asEarlier returns a copy of an object of the base. Its ID is negative, which no later object's is.
func asEarlier(o *manifest.Object) *manifest.Object {
	earlier := *o
	earlier.ID = -1 - o.ID
	return &earlier
}

// IsEarlier reports whether an object that a Change gave is of the base.
func IsEarlier(o *manifest.Object) bool { return o.ID < 0 }

// ByID returns the object of the base that has a negative ID, or nil.
func (c *Change) ByID(id int) *manifest.Object {
	if o := c.earlier.ByID(-1 - id); o != nil {
		return asEarlier(o)
	}
	return nil
}

// Earlier returns what the base deploys under an identity, or nil. A snapshot's object is no earlier copy.
//
// Of several, it is the last, unless another is in the file of the later copy. Two such are usually for different
// clusters, and removing one is no edit of the other.
func (c *Change) Earlier(id manifest.Identity) *manifest.Object {
	last := c.earlier.Get(id.Type, id.Namespace, id.Name)
	if !isDeployed(last) {
		return nil
	}
	if later := c.later.Get(id.Type, id.Namespace, id.Name); later != nil && len(c.replaced[id]) > 0 {
		for _, o := range slices.Backward(append(slices.Clip(c.replaced[id]), last)) {
			if o.Origin.Start().File == later.Origin.Start().File {
				return asEarlier(o)
			}
		}
	}
	return asEarlier(last)
}

// Live returns a snapshot's copy of an object, or nil.
func (c *Change) Live(id manifest.Identity) *manifest.Object { return c.live[id] }

// Known returns the objects of a type that the cluster may hold: the target's, then those that only the base has.
func (c *Change) Known(typ string) []*manifest.Object {
	known := slices.Clone(c.later.OfType(typ))
	for _, o := range c.earlier.OfType(typ) {
		if c.later.Get(typ, o.Namespace, o.Name) == nil {
			known = append(known, asEarlier(o))
		}
	}
	return slices.DeleteFunc(known, func(o *manifest.Object) bool { return !inventory.Applied(o) })
}
