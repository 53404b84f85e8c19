// Package toolkit holds what the controllers of Flux's GitOps Toolkit have in common: their kinds, how they refer to other
// objects, and how they mark what they deploy.
package toolkit

import "github.com/manifest-audit/audit/internal/manifest"

// The API groups of Flux. The first two also start the keys of its labels and annotations.
const (
	KustomizeGroup = "kustomize.toolkit.fluxcd.io"
	HelmGroup      = "helm.toolkit.fluxcd.io"
	SourceGroup    = "source.toolkit.fluxcd.io"
	OperatorGroup  = "fluxcd.controlplane.io"
	// ResourceSetGroup is no API group, and starts the keys of a ResourceSet's ownership labels.
	ResourceSetGroup = "resourceset." + OperatorGroup
)

// The types of Flux, in the form of manifest.TypeOf.
const (
	Kustomization            = KustomizeGroup + "/Kustomization"
	HelmRelease              = HelmGroup + "/HelmRelease"
	GitRepository            = SourceGroup + "/GitRepository"
	OCIRepository            = SourceGroup + "/OCIRepository"
	Bucket                   = SourceGroup + "/Bucket"
	HelmRepository           = SourceGroup + "/HelmRepository"
	HelmChart                = SourceGroup + "/HelmChart"
	ExternalArtifact         = SourceGroup + "/ExternalArtifact"
	ArtifactGenerator        = "source.extensions.fluxcd.io/ArtifactGenerator"
	FluxInstance             = OperatorGroup + "/FluxInstance"
	ResourceSet              = OperatorGroup + "/ResourceSet"
	ResourceSetInputProvider = OperatorGroup + "/ResourceSetInputProvider"
)

// System is the name that `flux bootstrap` gives to its namespace, its source and its Kustomization.
const System = "flux-system"

// The rules about Flux objects.
const (
	RulePathNotFound      = "flux/path-not-found"
	RuleInvalidObject     = "flux/invalid-object"
	RuleMissingNamespace  = "flux/missing-namespace"
	RuleMissingDecryption = "flux/missing-decryption"
	RuleDependencyCycle   = "flux/dependency-cycle"
	RuleMissingReference  = "flux/missing-reference"
	RuleUndefinedVariable = "flux/undefined-variable"
	RuleNotFollowed       = "flux/not-followed"
)

// Destination names the cluster that a Kustomization or HelmRelease sends its objects to, after its kubeConfig. It is ""
// for the cluster that the owner is on.
func Destination(owner *manifest.Object) string {
	for _, field := range []string{"secretRef", "configMapRef"} {
		if name := owner.Value.Get("spec", "kubeConfig", field, "name").Text(); name != "" {
			return owner.Namespace + "/" + name
		}
	}
	return ""
}
