package walker

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// A walk that splits must not part a quota from the pods that it limits. So the limits in a file or root that conflicts
// with no other hold in every target of the split.

// A scope is a kind of limit in one namespace, or with no namespace in all of them. Each cluster quota is one of its
// own, by its name. So is what sizes pods without being one: a mesh's configuration, and the declaration of a type.
type scope struct{ kind, namespace, name string }

const reservationType = "audit.k8s.local/Reservation"

// scopeOf returns what an object limits, if it is a limit.
func scopeOf(o *manifest.Object, namespace string) (scope, bool) {
	switch id := identityOf(o, namespace); id.Type {
	case "ResourceQuota", "LimitRange":
		return scope{kind: id.Type, namespace: id.Namespace}, true
	case manifest.ClusterQuotaType:
		return scope{kind: id.Type, name: id.Name}, true
	case "Namespace":
		return scope{kind: id.Type, namespace: id.Name}, true
	case "apps.kruise.io/SidecarSet":
		return scope{kind: id.Type, namespace: o.Value.Get("spec", "namespace").Str()}, true
	case reservationType:
		// One with `resources` is for tenants' budgets, which no target borrows.
		spec := o.Value.Get("spec")
		return scope{kind: id.Type, name: manifest.TypeOf(spec.Get("group").Str(), spec.Get("kind").Str())}, !spec.Get("resources").IsSet()
	}
	if o.ConfiguresMesh() {
		return scope{kind: o.Type(), name: o.Name}, true
	}
	return scope{}, false
}

// disputedIn returns the objects that two of the parts define differently.
func disputedIn(parts []Part, namespace string) map[manifest.Identity]bool {
	disputed := map[manifest.Identity]bool{}
	for clash := range Clashes(parts, namespace) {
		disputed[identityOf(clash.Objects[0], namespace)] = true
	}
	return disputed
}

// commonLimits returns the limits of the parts that conflict with no other.
func commonLimits(parts []Part, disputed map[manifest.Identity]bool, namespace string) []*manifest.Object {
	var limits []*manifest.Object
	for _, part := range parts {
		if slices.ContainsFunc(part.Input.Objects, func(o *manifest.Object) bool { return disputed[identityOf(o, namespace)] }) {
			continue
		}
		for _, o := range part.Input.Objects {
			if _, isLimit := scopeOf(o, namespace); isLimit {
				limits = append(limits, o)
			}
		}
	}
	return limits
}

// borrow returns those of limits that a target needs: it has pods where they apply, and no such limit of its own.
func borrow(limits, objects []*manifest.Object, namespace string) []*manifest.Object {
	withPods, types, own := map[string]bool{}, map[string]bool{}, map[scope]bool{}
	for _, o := range objects {
		types[o.Type()] = true
		if s, isLimit := scopeOf(o, namespace); isLimit || s.kind == reservationType {
			own[s] = true
		} else if id := identityOf(o, namespace); id.Namespace != "" && mayMakePods(o) {
			withPods[id.Namespace] = true
			withPods[""] = true
		}
	}
	var borrowed []*manifest.Object
	for _, limit := range limits {
		s, _ := scopeOf(limit, namespace)
		applies := withPods[s.namespace] && (s.kind != reservationType || types[s.name])
		if applies && !own[s] && !own[scope{kind: s.kind}] {
			copied := *limit
			copied.Borrowed = true
			borrowed = append(borrowed, &copied)
		}
	}
	return borrowed
}

// mayMakePods is true of every custom kind, since only the whole target tells what one makes.
func mayMakePods(o *manifest.Object) bool {
	switch group := o.Group(); group {
	case "":
		return o.Kind == "Pod" || o.Kind == "ReplicationController"
	case "apps", "batch":
		return true
	default:
		return strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io")
	}
}
