package compare

import (
	"slices"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// Deleted is a set of a snapshot's objects, by their identities as they are written.
type Deleted map[manifest.Identity]bool

// Has reports whether an object that was read for a target is among them.
func (d Deleted) Has(o *manifest.Object) bool { return o.Snapshot && d[asWritten(o)] }

func asWritten(o *manifest.Object) manifest.Identity {
	return manifest.Identity{Type: o.Type(), Namespace: o.Value.Get("metadata", "namespace").Str(), Name: o.Name}
}

// DeletedFromSnapshots returns, for each later target that has any, the objects of its snapshots that the change deletes,
// with all that they own.
func DeletedFromSnapshots(before, after State) map[string]Deleted {
	all := map[string]Deleted{}
	sidesOf := sync.OnceValues(func() (sides, sides) { return before.byTarget(), after.byTarget() })
	for _, target := range after.Report.Targets {
		if !slices.ContainsFunc(after.Objects[target], func(o *manifest.Object) bool { return o.Snapshot }) {
			continue
		}
		was, is := sidesOf()
		if deleted := newPair(target, before, after, was, is, after.Counterparts).deletedFromSnapshots(); len(deleted) > 0 {
			all[target] = deleted
		}
	}
	return all
}

func (p *pair) deletedFromSnapshots() Deleted {
	var exported []*manifest.Object
	deployed := map[manifest.Identity]bool{}
	for _, o := range p.after.objects {
		if o.Snapshot {
			exported = append(exported, o)
		} else {
			deployed[o.Identity()] = true
		}
	}
	gone := map[manifest.Identity]bool{}
	for _, o := range p.before.objects {
		isOurs := o.Name != "" && !o.RootCreator().Snapshot && !o.Borrowed && !o.IfAbsent && !o.MayBePatch && inventory.Applied(o)
		if isOurs && !deployed[o.Identity()] && p.isRemoved(o) {
			gone[o.Identity()] = true
		}
	}
	deleted := Deleted{}
	for hasGrown := len(gone) > 0; hasGrown; {
		hasGrown = false
		for _, o := range exported {
			if !deleted.Has(o) && (gone[o.Identity()] || isCollected(o, gone)) {
				gone[o.Identity()] = true
				deleted[asWritten(o)] = true
				hasGrown = true
			}
		}
	}
	return deleted
}

// isCollected reports whether an object has owners, all of which are gone.
// https://kubernetes.io/docs/concepts/architecture/garbage-collection/
func isCollected(o *manifest.Object, gone map[manifest.Identity]bool) bool {
	references := o.Value.Get("metadata", "ownerReferences")
	for _, reference := range references.Items() {
		typ := manifest.TypeOf(manifest.GroupOf(reference.Get("apiVersion").Str()), reference.Get("kind").Str())
		owner := manifest.Identity{Type: typ, Namespace: o.Namespace, Name: reference.Get("name").Str()}
		if !gone[owner] && !gone[manifest.Identity{Type: typ, Name: owner.Name}] && !gone[aboveReplicaSet(o, owner)] {
			return false
		}
	}
	return references.Kind() == manifest.List && references.Len() > 0
}

// aboveReplicaSet returns the workload of a pod whose owner is a ReplicaSet, which an export may lack. That is named
// after the workload and the hash in the pod's label. For any other pod it returns the owner.
func aboveReplicaSet(pod *manifest.Object, owner manifest.Identity) manifest.Identity {
	for label, typ := range map[string]string{"pod-template-hash": "apps/Deployment", "rollouts-pod-template-hash": "argoproj.io/Rollout"} {
		name, isHashed := strings.CutSuffix(owner.Name, "-"+pod.Value.Get("metadata", "labels", label).Text())
		if isHashed && owner.Type == "apps/ReplicaSet" {
			return manifest.Identity{Type: typ, Namespace: owner.Namespace, Name: name}
		}
	}
	return owner
}
