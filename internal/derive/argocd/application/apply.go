package application

import (
	"cmp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
)

// keepApplied puts the objects in their namespaces, and takes out those that a sync does not apply: the copies that a
// later source overrides, be that with a hook that skips them, and the hooks that are for something else.
func (r *refresh) keepApplied(outputs []output) {
	var all []*manifest.Object
	for _, out := range outputs {
		all = append(all, out.Objects...)
	}
	scopes := argo.ScopesOf(all)
	last := map[manifest.Identity]int{}
	for i, out := range outputs {
		for _, o := range out.Objects {
			o.IdleHook = false
			o.HookQueue = ""
			if scopes.Of(o) == argo.ClusterScoped {
				dropNamespace(o)
			} else if o.Kindless == "" {
				o.Namespace = cmp.Or(o.Namespace, r.namespace)
			}
			last[o.Identity()] = i
		}
	}
	for i := range outputs {
		isDropped := func(o *manifest.Object) bool {
			return o.Name != "" && o.Kindless == "" && last[o.Identity()] > i || !isSynced(o)
		}
		out := &outputs[i]
		out.Objects = slices.DeleteFunc(out.Objects, isDropped)
		out.Problems = slices.DeleteFunc(out.Problems, func(p manifest.Problem) bool { return !p.Lost && p.Object != nil && isDropped(p.Object) })
	}
}

// dropNamespace does what Argo CD does to an object of a kind that has none.
func dropNamespace(o *manifest.Object) {
	o.Namespace = ""
	o.Value = o.Value.With(manifest.Path{"metadata", "namespace"}, manifest.Value{})
}

// isSynced reports whether a sync that succeeds creates an object.
// https://github.com/argoproj/argo-cd/blob/master/gitops-engine/pkg/sync/hook/hook.go
func isSynced(o *manifest.Object) bool {
	if !argo.IsHook(o) {
		return true
	}
	hasAny := func(annotation string, types ...string) bool {
		written := strings.Split(o.Value.Get("metadata", "annotations", annotation).Text(), ",")
		return slices.ContainsFunc(written, func(t string) bool { return slices.Contains(types, strings.TrimSpace(t)) })
	}
	const argoHook, helmHook = "argocd.argoproj.io/hook", "helm.sh/hook"
	switch {
	case hasAny(argoHook, "PreSync", "Sync", "PostSync"):
		return true
	// PreDelete and PostDelete are no types to the engine that syncs, so they leave Helm's in force.
	case hasAny(argoHook, "Skip", "SyncFail"):
		return false
	}
	return hasAny(helmHook, "pre-install", "pre-upgrade", "post-install", "post-upgrade", "crd-install")
}

// createdNamespace returns the one that the sync option CreateNamespace makes, if any.
// https://github.com/argoproj/argo-cd/blob/master/controller/sync_namespace.go
func (r *refresh) createdNamespace() []*manifest.Object {
	policy := r.spec.Field("syncPolicy")
	creates := false
	for _, option := range policy.Get("syncOptions").Items() {
		creates = creates || option.Str() == "CreateNamespace=true"
	}
	if !creates || r.namespace == "" || repository.IsUnknown(r.namespace) {
		return nil
	}
	managed := policy.Field("managedNamespaceMetadata")
	metadata := map[string]any{"name": r.namespace}
	for _, key := range []string{"labels", "annotations"} {
		if pairs := managed.Get(key); pairs.Len() > 0 {
			metadata[key] = pairs
		}
	}
	value := valueOf(map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
	origin := namespaceOrigin{r.spec.Field("destination", "namespace").Origin(), managed}
	return []*manifest.Object{manifest.NewObject(value, origin)}
}

// namespaceOrigin locates labels and annotations in managedNamespaceMetadata, and all else at the destination's namespace.
type namespaceOrigin struct {
	manifest.Origin
	managed manifest.Field
}

func (o namespaceOrigin) Locate(spot manifest.Spot) manifest.Location {
	if len(spot.Path) < 2 || spot.Path[0] != "metadata" || !o.managed.At(spot.Path[1:2]).IsSet() {
		return o.Origin.Locate(spot)
	}
	spot.Path = o.managed.Path.With(spot.Path[1:]...)
	return o.managed.Object.Origin.Locate(spot)
}
