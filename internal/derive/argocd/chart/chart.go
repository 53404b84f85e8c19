// Package chart renders the Helm source of an Application as Argo CD's repository server does.
package chart

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	kubeversion "k8s.io/apimachinery/pkg/util/version"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// Source is one source of an Application that is a chart.
type Source struct {
	// Field has the .argocd-source files merged in, and locates each value where it was written.
	manifest.Field
	Application *manifest.Object
	// Files and Dir, an absolute path in them, are where the chart is. A source with a chart field does without them.
	Files *repository.Files
	Dir   string
	// Refs holds the Application's sources that have a ref, by that name.
	Refs map[string]manifest.Field
	// Expand fills in the build variables.
	Expand func(string) string
	// Destination is as in derive.Result.
	Destination string
}

// Rendered is what a Source gives.
type Rendered struct {
	// Input holds the objects with all their hooks, and with no namespace filled in. It has a gap for values that cannot be seen.
	manifest.Input
	// Obstacles say why there are no objects.
	Obstacles []*derive.Obstacle
	// Reads are as in derive.Result.
	Reads []string
}

// Renderer holds what the installations of one checkout can share. It is safe for concurrent use.
type Renderer struct {
	Repositories *repository.Repositories

	library helm.Library
}

// A release is one Source while it is being rendered.
type release struct {
	*Renderer
	source Source
	seen   *derive.Lookup
	// options is the source's helm, and at its chart or path.
	options, at manifest.Field

	chart helm.Chart
	// home is where the paths of values files start. Its files are nil if the chart is not at hand.
	home base
	// refs holds the repositories of the refs that were opened, and nil for one that is not at hand.
	refs map[string]*repository.Files
	// givenAt holds the field that gives each layer of the chart's values.
	givenAt []manifest.Field
	// unseen is the first field with values that cannot be seen, or zero.
	unseen manifest.Field

	Rendered
}

// Render returns an error only if the run cannot go on.
// https://github.com/argoproj/argo-cd/blob/master/reposerver/repository/repository.go
func (renderer *Renderer) Render(ctx context.Context, seen *derive.Lookup, source Source) (Rendered, error) {
	r := &release{Renderer: renderer, source: source, seen: seen, options: source.Field.Field("helm"), at: source.Field.Field("path")}
	if argo.TextOf(source.Get("chart")) != "" {
		r.at = source.Field.Field("chart")
	}
	// Each step is taken even if another has failed, so that all files are known and one round of fetching gets all remotes.
	r.readOptions()
	r.findChart(ctx)
	r.readValuesFiles(ctx)
	r.readOwnValues()
	r.readParameters()
	r.readFileParameters(ctx)
	if len(r.Obstacles) == 0 {
		rendering, err := seen.Template(ctx, r.chart, source.Destination)
		if err != nil {
			return Rendered{}, err
		}
		r.take(rendering)
	}
	r.noteReads()
	digest := sync.OnceValue(r.digest)
	for _, obstacle := range r.Obstacles {
		obstacle.Problem.Digest = digest()
	}
	return r.Rendered, nil
}

// stop notes an obstacle, which may be nil.
func (r *release) stop(obstacle *derive.Obstacle) {
	if obstacle != nil {
		r.Obstacles = append(r.Obstacles, obstacle)
	}
}

// readOptions fills in all of the chart but its files and values.
// https://github.com/argoproj/argo-cd/blob/master/util/helm/cmd.go
func (r *release) readOptions() {
	name := firstGiven(r.options.Field("releaseName"), manifest.NameOf(r.source.Application))
	namespace := firstGiven(r.options.Field("namespace"), r.destinationNamespace())
	version := r.options.Field("kubeVersion")
	r.chart = helm.Chart{
		Release: argo.TextOf(name.Value), Namespace: argo.TextOf(namespace.Value), SkipSchema: r.options.Get("skipSchemaValidation").IsTrue(),
		Command: helm.Command{IsTemplate: true, KubeVersion: repository.Version(version), SkipCRDs: r.options.Get("skipCrds").IsTrue()},
		Remotes: r.Repositories.Remotes, Library: &r.library, Owner: sync.OnceValue(r.at.Locate), OwnsDependencies: true,
	}
	for api := range r.options.Field("apiVersions").Elements() {
		r.chart.Command.APIVersions = append(r.chart.Command.APIVersions, argo.TextOf(api.Value))
	}
	fields := []manifest.Field{name, namespace, version}
	if i := slices.IndexFunc(fields, repository.IsUnknownAt); i >= 0 {
		r.stop(argo.NotFollowed(fields[i], "its "+fields[i].Path.String()+" is not known"))
	} else if given := r.chart.Command.KubeVersion; given != "" && !isKubeVersion(given) {
		r.stop(r.failed(fmt.Sprintf("its kubeVersion %q is no version such as 1.34.0", given), relatedAt(version.Locate(), "the version")))
	}
}

func (r *release) destinationNamespace() manifest.Field {
	return manifest.FieldOf(r.source.Application, "spec", "destination", "namespace")
}

func firstGiven(preferred, fallback manifest.Field) manifest.Field {
	if argo.TextOf(preferred.Value) != "" {
		return preferred
	}
	return fallback
}

func isKubeVersion(text string) bool {
	_, err := kubeversion.ParseGeneric(text)
	return err == nil
}

// take reads what came of the render.
func (r *release) take(rendering *helm.Rendering) {
	if rendering.Failure != nil {
		r.stop(r.renderFailed(rendering))
		return
	}
	for _, missing := range rendering.Missing {
		r.stop(derive.LacksDependency(missing))
	}
	for _, d := range rendering.Documents {
		if !d.IsTest || !r.options.Get("skipTests").IsTrue() {
			r.Append(d.Read())
		}
	}
	if r.unseen.Object != nil && len(r.Obstacles) == 0 {
		r.Gaps = append(r.Gaps, r.gapOfValues())
	}
	for _, o := range r.Objects {
		o.IdleHook = false // Argo CD has its own rules for hooks.
		o.LacksValues = r.unseen.Object != nil
	}
	r.Objects = append(r.Objects, rendering.Metadata...)
}

// noteReads adds the chart's files to those of its values.
func (r *release) noteReads() {
	if r.chart.Tree == nil {
		return
	}
	reads := r.chart.Reads()
	r.Reads = append(r.Reads, reads.Charts...)
	for _, file := range reads.Files {
		// A link may lead out of its chart.
		if !slices.ContainsFunc(reads.Charts, func(dir string) bool { return strings.HasPrefix(file, dir+string(filepath.Separator)) }) {
			r.Reads = append(r.Reads, file)
		}
	}
}

// digest stands for all that was to be rendered, so that a comparison notices an edit behind a problem.
func (r *release) digest() string {
	source, _ := manifest.ValueOf(r.source.Any()) // What Any returns always converts.
	texts := []string{source.String()}
	if r.chart.Tree != nil {
		texts = append(texts, r.chart.Reads().Digest)
	}
	for _, layer := range r.chart.Values {
		texts = append(texts, string(layer.Text))
	}
	return manifest.Digest(texts...)
}
