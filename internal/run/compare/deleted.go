package compare

import (
	"cmp"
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
	r := removal{gone: map[manifest.Identity]*manifest.Object{}, deployed: map[manifest.Identity]bool{}, inhabited: map[string]bool{}}
	var exported []*manifest.Object
	for _, o := range p.after.objects {
		if o.Snapshot {
			exported = append(exported, o)
			continue
		}
		r.deployed[o.Identity()] = true
		r.inhabited[o.Namespace] = r.inhabited[o.Namespace] || !o.Implied && !o.RootCreator().Snapshot
	}
	for _, o := range p.before.objects {
		isOurs := o.Name != "" && !o.RootCreator().Snapshot && !o.Borrowed && !o.IfAbsent && !o.MayBePatch && inventory.Applied(o)
		if isOurs && !r.deployed[o.Identity()] && p.isRemoved(o) {
			r.gone[o.Identity()] = o
		}
	}
	deleted := Deleted{}
	for hasGrown := len(r.gone) > 0; hasGrown; {
		hasGrown = false
		for _, o := range exported {
			if !deleted.Has(o) && r.takes(o) {
				r.gone[o.Identity()] = cmp.Or(r.gone[o.Identity()], o)
				deleted[asWritten(o)] = true
				hasGrown = true
			}
		}
	}
	return deleted
}

// A removal is what a change takes out of a cluster.
type removal struct {
	gone map[manifest.Identity]*manifest.Object
	// deployed are the later manifests, and inhabited their namespaces.
	deployed  map[manifest.Identity]bool
	inhabited map[string]bool
}

// takes reports whether an object of a snapshot goes with those that are gone.
func (r removal) takes(o *manifest.Object) bool {
	return r.gone[o.Identity()] != nil || r.isCollected(o) || r.emptiesNamespace(o.Namespace) || r.isPruned(o)
}

// emptiesNamespace reports whether a namespace is deleted. One that is still deployed to has only lost its manifest.
func (r removal) emptiesNamespace(name string) bool {
	namespace := r.gone[manifest.Identity{Type: "Namespace", Name: name}]
	return namespace != nil && !isKept(namespace) && !r.inhabited[name]
}

// isPruned reports whether Flux deletes an object together with the HelmRelease or Kustomization that its labels name.
// https://fluxcd.io/flux/components/kustomize/kustomizations/#deletion-policy
func (r removal) isPruned(o *manifest.Object) bool {
	// What a controller makes may have inherited the labels, and goes only with its owners.
	if r.deployed[o.Identity()] || isKept(o) || o.Value.Get("metadata", "ownerReferences").IsSet() {
		return false
	}
	labels := o.Value.Get("metadata", "labels")
	deployer := func(group, kind string) *manifest.Object {
		return r.gone[manifest.Identity{
			Type: manifest.TypeOf(group, kind), Namespace: labels.Get(group + "/namespace").Str(), Name: labels.Get(group + "/name").Str(),
		}]
	}
	if release := deployer("helm.toolkit.fluxcd.io", "HelmRelease"); release != nil {
		return !release.Value.Get("spec", "suspend").IsTrue()
	}
	kustomization := deployer("kustomize.toolkit.fluxcd.io", "Kustomization")
	return kustomization != nil && prunesWhenDeleted(kustomization.Value.Get("spec"))
}

func prunesWhenDeleted(spec manifest.Value) bool {
	policy := cmp.Or(spec.Get("deletionPolicy").Str(), "MirrorPrune")
	return !spec.Get("suspend").IsTrue() && policy != "Orphan" && (policy != "MirrorPrune" || spec.Get("prune").IsTrue())
}

// isKept reports whether an object asks Helm, Flux or Argo CD not to delete it.
func isKept(o *manifest.Object) bool {
	const prune = "kustomize.toolkit.fluxcd.io/prune"
	labels, annotations := o.Value.Get("metadata", "labels"), o.Value.Get("metadata", "annotations")
	return annotations.Get("helm.sh/resource-policy").Str() == "keep" ||
		annotations.Get(prune).Str() == "disabled" || labels.Get(prune).Str() == "disabled" ||
		strings.Contains(annotations.Get("argocd.argoproj.io/sync-options").Str(), "Prune=false")
}

// isCollected reports whether an object has owners, all of which are gone.
// https://kubernetes.io/docs/concepts/architecture/garbage-collection/
func (r removal) isCollected(o *manifest.Object) bool {
	references := o.Value.Get("metadata", "ownerReferences")
	for _, reference := range references.Items() {
		typ := manifest.TypeOf(manifest.GroupOf(reference.Get("apiVersion").Str()), reference.Get("kind").Str())
		owner := manifest.Identity{Type: typ, Namespace: o.Namespace, Name: reference.Get("name").Str()}
		if cmp.Or(r.gone[owner], r.gone[manifest.Identity{Type: typ, Name: owner.Name}], r.gone[aboveReplicaSet(o, owner)]) == nil {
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
