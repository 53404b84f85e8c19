// Package argo holds what the parts of Argo CD have in common: its kinds, its clusters, and what it leaves incomplete.
package argo

import (
	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Group is the API group of Argo CD.
const Group = "argoproj.io"

// The types of Argo CD and its operator, in the form of manifest.TypeOf.
const (
	Application    = Group + "/Application"
	ApplicationSet = Group + "/ApplicationSet"
	AppProject     = Group + "/AppProject"
	ArgoCD         = Group + "/ArgoCD"
)

// The rules about the objects of Argo CD.
const (
	RulePathNotFound     = "argocd/path-not-found"
	RuleInvalidObject    = "argocd/invalid-object"
	RuleMissingNamespace = "argocd/missing-namespace"
	RuleNotPermitted     = "argocd/not-permitted"
	RuleSharedResource   = "argocd/shared-resource"
	RuleUnknownClusters  = "argocd/unknown-clusters"
	RuleBuildOption      = "argocd/build-option"
	RuleNotFollowed      = "argocd/not-followed"
)

// NotFollowed is derive.NotFollowed for an object of Argo CD.
func NotFollowed(at manifest.Field, why string) *derive.Obstacle {
	return derive.NotFollowed(RuleNotFollowed, at, why)
}

// IsOwner reports whether an object is an Application or an ApplicationSet.
func IsOwner(o *manifest.Object) bool {
	return (o.Kind == "Application" || o.Kind == "ApplicationSet") && o.Group() == Group
}

// Sources returns those of an Application's spec.
// https://github.com/argoproj/argo-cd/blob/master/pkg/apis/application/v1alpha1/types.go
func Sources(spec manifest.Field) []manifest.Field {
	if dry := spec.Field("sourceHydrator", "drySource"); dry.IsSet() {
		return []manifest.Field{dry}
	}
	var sources []manifest.Field
	for source := range spec.Field("sources").Elements() {
		sources = append(sources, source)
	}
	if source := spec.Field("source"); len(sources) == 0 && source.IsSet() {
		return []manifest.Field{source}
	}
	return sources
}

// HelmFiles returns the paths or URLs of a source's values files and file parameters.
func HelmFiles(source manifest.Field) []manifest.Value {
	var paths []manifest.Value
	for _, item := range source.Get("helm", "valueFiles").Items() {
		paths = append(paths, item)
	}
	for _, item := range source.Get("helm", "fileParameters").Items() {
		paths = append(paths, item.Get("path"))
	}
	return paths
}

// IsHook reports whether an object has either annotation that makes a hook.
// https://github.com/argoproj/argo-cd/blob/master/gitops-engine/pkg/sync/hook/hook.go
func IsHook(o *manifest.Object) bool {
	annotations := o.Value.Get("metadata", "annotations")
	return annotations.Get("argocd.argoproj.io/hook").IsSet() || annotations.Get("helm.sh/hook").IsSet()
}
