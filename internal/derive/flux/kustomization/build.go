package kustomization

import (
	"context"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// build runs kustomize on the edited kustomization, and does to its objects what the controller does before it applies them.
func (r *reconciliation) build(ctx context.Context, k *kustomize.Kustomization) (derive.Result, *derive.Obstacle, error) {
	if obstacle := r.invalidSubstitute(); obstacle != nil {
		return derive.Result{}, obstacle, nil
	}
	built, err := k.BuildFor(ctx, helm.Cluster{})
	if err != nil {
		return derive.Result{}, nil, err
	}
	if obstacle := r.failure(k, built.Problems); obstacle != nil {
		return derive.Result{}, obstacle, nil
	}
	// https://github.com/fluxcd/pkg/blob/main/ssa/utils/object.go
	objects := slices.DeleteFunc(built.Objects, func(o *manifest.Object) bool {
		return o.Kind == "Kustomization" && o.Group() == manifest.KustomizeGroup
	})
	r.decrypt(objects)
	r.handDownSecrets(objects)
	objects, undefined, obstacle := r.postBuild(objects)
	if obstacle != nil {
		return derive.Result{}, obstacle, nil
	}
	toolkit.Stamp(objects, r.owner)

	result := derive.Result{Destination: toolkit.Destination(r.owner), NotFollowed: len(built.Gaps) > 0}
	result.Objects = objects
	result.Skipped = built.Skipped
	result.Problems = slices.Concat(built.Problems, undefined, r.missingNamespaces(objects), r.missingDecryption(objects))
	for _, gap := range built.Gaps {
		gap.Resource = r.owner.Label()
		if manifest.IsPlaceholder(gap.Namespace) {
			gap.Namespace = ""
		}
		result.Gaps = append(result.Gaps, gap)
	}
	return result, nil, nil
}

// handDownSecrets marks the objects if the Kustomization's patches, or its other edits, hold a value of a Secret.
func (r *reconciliation) handDownSecrets(objects []*manifest.Object) {
	if len(r.owner.FilledSecrets) == 0 {
		return
	}
	edits := r.spec.With(manifest.Path{"postBuild"}, manifest.Value{})
	if slices.ContainsFunc(r.owner.FilledSecrets, edits.MayContain) {
		for _, o := range objects {
			toolkit.Inherit(o, r.owner)
		}
	}
}

// failure returns the obstacle among the problems of a build, if any.
func (r *reconciliation) failure(k *kustomize.Kustomization, problems []manifest.Problem) *derive.Obstacle {
	for _, p := range problems {
		switch p.Rule {
		case document.RuleNotAManifest:
			return r.failedAt(p.Location, p.Subject+" has no apiVersion")
		case manifest.RuleBuildFailed:
			if patch, found := r.unknownPatch(); found {
				return unknownAt(patch)
			}
			p.Object = r.owner
			p.Help = failureHelp
			if k.IsGenerated() {
				p.Help += " With no kustomization file there, it takes every .yaml and .yml below the path for a manifest, unless .sourceignore lists it."
			}
			return &derive.Obstacle{Problem: p, Reason: manifest.GapBuildFailed}
		}
	}
	return nil
}

const failureHelp = "Flux applies nothing of this Kustomization until the cause is fixed."

// failedAt is the obstacle of what goes wrong after kustomize has run.
func (r *reconciliation) failedAt(cause manifest.Location, text string) *derive.Obstacle {
	obstacle := derive.Mistake(manifest.RuleBuildFailed, r.spec.Field("path"), "%s cannot be built: %s:%d: %s",
		r.owner.Label(), cause.File, cause.Line, text)
	obstacle.Problem.Related = []manifest.Related{{Message: text, Location: cause}}
	obstacle.Problem.Help = failureHelp
	return obstacle
}

// unknownPatch finds a patch with a variable that a parent fills in, and whose value is not known. The build may fail only for that.
func (r *reconciliation) unknownPatch() (manifest.Field, bool) {
	if r.isWhole && !r.holdsUnknown() {
		return manifest.Field{}, false
	}
	for patch := range r.spec.Field("patches").Elements() {
		if patch.MayContain("${") {
			return patch, true
		}
	}
	return manifest.Field{}, false
}
