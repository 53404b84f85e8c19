package kustomization

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// The labels and annotations with which an object opts out of a step.
const (
	substituteKey = toolkit.KustomizeGroup + "/substitute"
	decryptKey    = toolkit.KustomizeGroup + "/decrypt"
	reconcileKey  = toolkit.KustomizeGroup + "/reconcile"
	disabled      = "disabled"
)

func (r *reconciliation) decrypts() bool { return r.spec.Get("decryption").IsSet() }

// needsDecryption reports whether SOPS has left its record in an object, and the object does not opt out.
func needsDecryption(o *manifest.Object) bool {
	return o.Value.Get("sops").IsSet() && !strings.EqualFold(o.Value.Get("metadata", "annotations", decryptKey).Str(), disabled)
}

// decrypt takes the record of SOPS out of the objects. Their values stay encrypted, and so unknown.
func (r *reconciliation) decrypt(objects []*manifest.Object) {
	if !r.decrypts() {
		return
	}
	for _, o := range objects {
		if needsDecryption(o) {
			o.Value = o.Value.With(manifest.Path{"sops"}, manifest.Value{})
		}
	}
}

// missingDecryption reports the first Secret that Flux refuses because it is still encrypted.
func (r *reconciliation) missingDecryption(objects []*manifest.Object) []manifest.Problem {
	if !r.isWhole || r.owner.Implied {
		return nil
	}
	i := slices.IndexFunc(objects, func(o *manifest.Object) bool { return o.Type() == "Secret" && needsDecryption(o) })
	if i < 0 {
		return nil
	}
	return []manifest.Problem{{
		Rule: toolkit.RuleMissingDecryption, Object: r.owner, Location: manifest.NameOf(r.owner).Locate(),
		Message: fmt.Sprintf("%s has no spec.decryption, so Flux refuses %s, which is encrypted with SOPS", r.owner.Label(), objects[i].Label()),
		Related: []manifest.Related{{Message: "the encrypted Secret", Location: manifest.NameOf(objects[i]).Locate()}},
	}}
}

// missingNamespaces reports the objects that Flux refuses because they need a namespace and have none.
func (r *reconciliation) missingNamespaces(objects []*manifest.Object) []manifest.Problem {
	var problems []manifest.Problem
	isNamespaced := map[string]bool{}
	for _, o := range objects {
		if o.Namespace != "" || isNotApplied(o) {
			continue
		}
		if _, asked := isNamespaced[o.Type()]; !asked {
			isNamespaced[o.Type()] = r.isKnownNamespaced(o)
		}
		if isNamespaced[o.Type()] {
			problems = append(problems, manifest.Problem{
				Rule: toolkit.RuleMissingNamespace, Object: o, Location: manifest.NameOf(o).Locate(),
				Message: fmt.Sprintf("%s has no namespace, and %s sets none, so Flux refuses it", o.Label(), r.owner.Label()),
			})
		}
	}
	return problems
}

// isNotApplied reports whether Flux passes an object over, and so never asks the cluster about it.
func isNotApplied(o *manifest.Object) bool {
	return toolkit.HasMarker(o, reconcileKey, disabled) || toolkit.HasMarker(o, toolkit.SSAKey, "Ignore")
}

// isKnownNamespaced reports whether an object's kind has a namespace, going by Kubernetes, by Flux or by a CRD of the target.
func (r *reconciliation) isKnownNamespaced(o *manifest.Object) bool {
	group, kind := o.Group(), o.Kind
	if _, isBuiltin := schema.Builtin(o.APIVersion, kind); isBuiltin {
		return !inventory.KnownClusterScoped(group, kind)
	}
	if strings.HasSuffix(group, ".fluxcd.io") || group == toolkit.OperatorGroup {
		return true
	}
	definesIt := func(crd *manifest.Object) bool {
		spec := crd.Value.Get("spec")
		return spec.Get("group").Str() == group && spec.Get("names", "kind").Str() == kind && spec.Get("scope").Str() == "Namespaced"
	}
	return len(r.seen.Select(manifest.CRDType, definesIt)) > 0
}
