package argo

import (
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// Scope says whether the objects of a kind have a namespace.
type Scope int

// The scope of a kind that neither Kubernetes nor a CRD of the cluster defines is Unknown.
const (
	Unknown Scope = iota
	Namespaced
	ClusterScoped
)

// Scopes holds those of the kinds that one cluster's CRDs define, by type.
type Scopes map[string]Scope

// ScopesOf reads the CRDs among the objects.
func ScopesOf(objects []*manifest.Object) Scopes {
	scopes := Scopes{}
	byWord := map[string]Scope{"Namespaced": Namespaced, "Cluster": ClusterScoped}
	for _, o := range objects {
		if o.Kind == "CustomResourceDefinition" && o.Type() == manifest.CRDType {
			spec := o.Value.Get("spec")
			scopes[manifest.TypeOf(spec.Get("group").Str(), spec.Get("names", "kind").Str())] = byWord[spec.Get("scope").Str()]
		}
	}
	return scopes
}

// Of returns the scope of an object's kind.
func (s Scopes) Of(o *manifest.Object) Scope {
	if scope, isDefined := s[o.Type()]; isDefined {
		return scope
	}
	if inventory.KnownClusterScoped(o.Group(), o.Kind) {
		return ClusterScoped
	}
	if _, isBuiltin := schema.Builtin(o.APIVersion, o.Kind); isBuiltin {
		return Namespaced
	}
	return Unknown
}
