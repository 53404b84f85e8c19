package release

import (
	"cmp"
	"context"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// install returns what helm-controller makes of a rendered chart.
// https://github.com/fluxcd/helm-controller/blob/v1.6.3/internal/action/install.go
func (r *release) install(ctx context.Context, rendering *helm.Rendering) (derive.Result, error) {
	var crds, templates manifest.Input
	for _, d := range rendering.Documents {
		if !d.InCRDs {
			templates.Append(d.Read())
		} else if r.spec.Get("install", "crds").Str() != "Skip" && !r.spec.Get("install", "skipCRDs").IsTrue() {
			crds.Append(d.Read())
		}
	}
	gaps := r.gapsOfValues(templates.Objects)
	objects, obstacle, err := r.postRender(ctx, templates.Objects, rendering.Redact)
	switch {
	case err != nil:
		return derive.Result{}, err
	case obstacle != nil:
		return r.stoppedBy(obstacle), nil
	}
	objects = slices.DeleteFunc(objects, r.isIdleHook)
	toolkit.Stamp(objects, r.owner)
	// The files of crds pass no post-renderer, and commonMetadata is one.
	// https://github.com/fluxcd/helm-controller/blob/v1.6.3/internal/action/crds.go
	crds.Objects = slices.DeleteFunc(crds.Objects, func(o *manifest.Object) bool { return o.Type() != manifest.CRDType })
	toolkit.StampOwner(crds.Objects, r.owner)
	objects = slices.Concat(crds.Objects, objects)
	secrets := rendering.FilledSecrets()
	for _, o := range objects {
		o.FilledSecrets = secrets
		o.LacksValues = len(gaps) > 0
		o.Namespace = cmp.Or(o.Namespace, r.namespace())
		o.IdleHook = false // A post-renderer may have taken the annotation away.
	}
	helm.QueueHooks(objects, r.namespace()+"/"+r.name())
	result := derive.Result{Input: manifest.Input{Objects: append(objects, rendering.Metadata...), Gaps: gaps}}
	r.addProblems(&result, slices.Concat(crds.Problems, templates.Problems))
	return result, nil
}

// isIdleHook reports whether o is a hook that neither an install nor an upgrade of the release creates.
func (r *release) isIdleHook(o *manifest.Object) bool {
	runsAt := func(action string) bool {
		return helm.HookRunsAt(o, "pre-"+action, "post-"+action) && !r.spec.Get(action, "disableHooks").IsTrue()
	}
	return isHook(o) && !runsAt("install") && !runsAt("upgrade")
}

func isHook(o *manifest.Object) bool { return document.HookEvents(o) != "" }

// postRender runs postRenderers over the objects, with the hooks among them, apart from them or left out.
// https://fluxcd.io/flux/components/helm/helmreleases/#post-renderers
func (r *release) postRender(ctx context.Context, objects []*manifest.Object, redact func(string) string) ([]*manifest.Object, *derive.Obstacle, error) {
	strategy := r.spec.Get("postRenderStrategy").Str()
	if isBeta(r.owner) {
		strategy = "nohooks"
	}
	if strategy != "nohooks" && strategy != "separate" {
		return r.runPostRenderers(ctx, objects, redact)
	}
	hooks := slices.DeleteFunc(slices.Clone(objects), func(o *manifest.Object) bool { return !isHook(o) })
	manifests, obstacle, err := r.runPostRenderers(ctx, slices.DeleteFunc(slices.Clone(objects), isHook), redact)
	if strategy == "separate" && obstacle == nil && err == nil {
		hooks, obstacle, err = r.runPostRenderers(ctx, hooks, redact)
	}
	return append(manifests, hooks...), obstacle, err
}

func (r *release) runPostRenderers(ctx context.Context, objects []*manifest.Object, redact func(string) string) ([]*manifest.Object, *derive.Obstacle, error) {
	for item := range r.spec.Field("postRenderers").Elements() {
		fields := item.Field("kustomize")
		renderer := kustomize.PostRenderer{Fields: fields.Value, Origin: r.owner.Origin, Path: fields.Path}
		if !isBeta(r.owner) {
			for _, older := range []string{"patchesStrategicMerge", "patchesJson6902"} {
				renderer.Fields = renderer.Fields.With(manifest.Path{older}, manifest.Value{})
			}
		}
		left, refusal, err := renderer.Run(ctx, objects)
		if err != nil {
			return nil, nil, err
		}
		if refusal != nil {
			refusal.Cause = redact(refusal.Cause)
			return nil, r.postRenderFailed(fields, refusal), nil
		}
		objects = left
	}
	return objects, nil, nil
}

// addProblems adds what is wrong with the rendered text, but for objects that are not deployed. What is lost by that is
// of the release's namespace.
func (r *release) addProblems(result *derive.Result, problems []manifest.Problem) {
	for _, p := range problems {
		if p.Object != nil && !slices.Contains(result.Objects, p.Object) {
			continue
		}
		if p.Lost {
			p.Lost = false
			p.Digest = r.digest()
			result.Gaps = append(result.Gaps, manifest.Gap{
				Namespace: r.namespace(), Reason: manifest.GapBuildFailed, Message: p.Message, Resource: r.owner.Label(), Location: p.Location, Reported: true,
			})
		}
		result.Problems = append(result.Problems, p)
	}
}
