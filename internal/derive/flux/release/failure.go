package release

import (
	"fmt"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// stoppedBy returns the result of a release that yields nothing.
func (r *release) stoppedBy(obstacle *derive.Obstacle) derive.Result {
	obstacle.Problem.Digest = r.digest()
	return toolkit.Stopped(obstacle, r.owner, r.namespace())
}

// lacking returns the result of a chart whose dependencies are not at hand.
func (r *release) lacking(dependencies []helm.Missing) derive.Result {
	result := derive.Result{NotFollowed: true}
	for _, missing := range dependencies {
		missing.Problem.Digest = r.digest()
		missing.Gap.Resource = r.owner.Label()
		result.Problems = append(result.Problems, missing.Problem)
		result.Gaps = append(result.Gaps, missing.Gap)
	}
	return result
}

// digest stands for all that was to be rendered, so that a comparison notices an edit behind a problem.
func (r *release) digest() string {
	spec, _ := manifest.ValueOf(r.spec.Any())      // What Any returns always converts.
	merged, _ := manifest.ValueOf(r.values.merged) // It holds only what JSON and strvals give.
	texts := []string{spec.String(), merged.String()}
	if r.chart.Tree != nil {
		texts = append(texts, r.chart.Reads().Digest)
	}
	for _, layer := range r.chart.OwnValues {
		texts = append(texts, string(layer.Text))
	}
	return manifest.Digest(texts...)
}

// renderFailed returns the obstacle of a chart that Helm refuses. It is no mistake if what cannot be seen may be the cause.
func (r *release) renderFailed(f *helm.Failure) *derive.Obstacle {
	if obstacle := r.excuse("its chart does not render", f.Cause); obstacle != nil && f.ByValues {
		return obstacle
	}
	if f.Unseen != "" {
		return toolkit.NotFollowed(manifest.NameOf(r.owner), fmt.Sprintf("a template that asks the cluster with %s does not render without one: %s", f.Unseen, f.Cause))
	}
	obstacle := r.failed(f.Cause)
	obstacle.Problem.Related = f.Related
	if len(f.Related) == 0 && f.At.Note == "" {
		obstacle.Problem.Related = []manifest.Related{{Message: "the chart", Location: f.At}}
	}
	return obstacle
}

// postRenderFailed is renderFailed for an item of postRenderers.
func (r *release) postRenderFailed(item manifest.Field, refusal *kustomize.Refusal) *derive.Obstacle {
	if obstacle := r.excuse("a post-renderer fails", refusal.Cause); obstacle != nil {
		return obstacle
	}
	if variable.MatchString(item.String()) && r.mayHoldVariables(r.owner) || item.MayContain("ENC[") {
		return toolkit.NotFollowed(item, "a post-renderer with values that are not known fails: "+refusal.Cause)
	}
	at := refusal.At
	if at.Line == 0 || at.Column == 0 && at.Line == 1 {
		at = item.Locate()
	}
	at.Excerpt = "" // A patch may be a Secret's.
	obstacle := r.failed(fmt.Sprintf("%s:%d: %s", at.File, at.Line, refusal.Cause))
	obstacle.Problem.Related = []manifest.Related{{Message: "the post-renderer stopped here", Location: at}}
	obstacle.Problem.Help = "Fix the post-renderer, which must fit what the chart renders."
	return obstacle
}

func (r *release) failed(cause string) *derive.Obstacle {
	obstacle := derive.Mistake(manifest.RuleBuildFailed, manifest.NameOf(r.owner), "%s cannot be rendered: %s", r.owner.Label(), cause)
	obstacle.Problem.Help = "Fix the chart or its values."
	return obstacle
}
