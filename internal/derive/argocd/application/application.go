// Package application builds an Application as Argo CD's repository server and controller do.
// https://github.com/argoproj/argo-cd/blob/master/reposerver/repository/repository.go
// https://github.com/argoproj/argo-cd/blob/master/controller/state.go
package application

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/chart"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/manifest/shape"
	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// Builder holds what all installations of one checkout can share. It is safe for concurrent use.
type Builder struct {
	Repositories *repository.Repositories

	reader     document.Reader
	folders    once.Map[place, *folder]
	overrides  once.Map[place, override]
	digests    once.Map[place, string]
	listings   once.Map[listingKey, listing]
	manifests  once.Map[place, manifest.Input]
	workspaces once.Map[*repository.Files, *kustomize.Workspace]
	builds     once.Map[buildKey, *sharedBuilds]

	startCharts sync.Once
	charts      chart.Renderer

	parseShape sync.Once
	specShape  *shape.Shape
}

// A place is an absolute path in a repository.
type place struct {
	files *repository.Files
	path  string
}

// Deriver follows the Applications of one installation.
type Deriver struct {
	*Builder
	Clusters *argo.Clusters
}

// Types implements derive.Deriver.
func (Deriver) Types() []string { return []string{argo.Application} }

// A refresh is the work on one Application.
type refresh struct {
	*Builder
	app  *manifest.Object
	spec manifest.Field
	seen *derive.Lookup
	// cluster and namespace are the destination's. The first is as in derive.Result.
	cluster, namespace string
}

// An output is what one source gives. Its objects are shared with no other.
type output struct {
	manifest.Input
	obstacles []*derive.Obstacle
	reads     []string
	flags     []kustomize.Flag
}

func stopped(obstacle *derive.Obstacle) output {
	return output{obstacles: []*derive.Obstacle{obstacle}}
}

// Derive implements derive.Deriver.
func (d Deriver) Derive(ctx context.Context, app *manifest.Object, seen *derive.Lookup) (derive.Result, error) {
	app = withoutQuotedCredentials(app)
	spec := manifest.FieldOf(app, "spec")
	cluster, isValid := d.Clusters.Destination(spec.Get("destination"), seen.Cluster())
	r := &refresh{
		Builder: d.Builder, app: app, spec: spec, seen: seen,
		cluster: cluster, namespace: argo.TextOf(spec.Get("destination", "namespace")),
	}
	if !isValid {
		problems := r.inputOf(r.invalidDestination(), "").Problems
		return derive.Result{Input: manifest.Input{Problems: problems}, NotFollowed: true}, nil
	}
	result := derive.Result{Destination: cluster}
	sources, invalid := r.sources(ctx)
	for _, s := range sources {
		if s.dir != "" {
			result.Dirs = append(result.Dirs, s.files.Own(s.dir)...)
		}
	}
	if invalid != nil {
		result.Input = r.inputOf(invalid, r.namespace)
		result.NotFollowed = true
		return result, nil
	}
	outputs := make([]output, len(sources))
	for i, s := range sources {
		var err error
		if outputs[i], err = r.generate(ctx, s); err != nil {
			return derive.Result{}, err
		}
	}
	r.keepApplied(outputs)
	for i, out := range outputs {
		r.add(&result, sources[i], out)
	}
	result.IfAbsent = r.createdNamespace()
	result.Relabels = r.spec.Get("syncPolicy", "managedNamespaceMetadata", "labels").Len() > 0
	result.NotFollowed = len(result.Gaps) > 0
	return result, nil
}

// generate builds one source. An error means that the run cannot go on.
func (r *refresh) generate(ctx context.Context, s *appSource) (output, error) {
	switch {
	case s.obstacle != nil:
		return stopped(s.obstacle), nil
	case s.tool == plugin:
		return stopped(r.unbuilt(s, s.Field("plugin"), "its source is built by a plugin, and an audit runs no program")), nil
	case s.tool == helmChart:
		return r.render(ctx, s)
	case s.tool == kustomization:
		return r.kustomize(ctx, s)
	}
	return r.readDirectory(s), nil
}

func (r *refresh) render(ctx context.Context, s *appSource) (output, error) {
	r.startCharts.Do(func() { r.charts.Repositories = r.Repositories })
	rendered, err := r.charts.Render(ctx, r.seen, chart.Source{
		Field: s.field, Application: r.app, Files: s.files, Dir: s.dir, Refs: r.refs(), Expand: r.expander(s), Destination: r.cluster,
	})
	return output{Input: copied(rendered.Input), obstacles: rendered.Obstacles, reads: rendered.Reads}, err
}

// add puts a source's output into the result. What is lost or unknown in it is of the destination's namespace.
func (r *refresh) add(result *derive.Result, s *appSource, out output) {
	result.Objects = append(result.Objects, out.Objects...)
	result.Skipped = append(result.Skipped, out.Skipped...)
	result.Reads = slices.Concat(result.Reads, s.reads, out.reads)
	result.Flags = append(result.Flags, out.flags...)
	gaps := out.Gaps
	for _, p := range out.Problems {
		if p.Lost {
			p.Lost = false
			gaps = append(gaps, manifest.Gap{
				Reason: cmp.Or(p.GapReason, manifest.GapBuildFailed), Message: p.Message, Location: p.Location, Reported: true,
			})
		}
		result.Problems = append(result.Problems, p)
	}
	for _, obstacle := range out.obstacles {
		in := r.inputOf(obstacle, r.namespace)
		result.Problems = append(result.Problems, in.Problems...)
		gaps = append(gaps, in.Gaps...)
		if moved := argo.TextOf(s.Get("kustomize", "namespace")); moved != "" && moved != r.namespace && r.namespace != "" {
			gaps = append(gaps, r.inputOf(obstacle, moved).Gaps...)
		}
	}
	for _, gap := range gaps {
		gap.Resource = r.app.Label()
		gap.Namespace = cmp.Or(gap.Namespace, r.namespace)
		if repository.IsUnknown(gap.Namespace) {
			gap.Namespace = ""
		}
		result.Gaps = append(result.Gaps, gap)
	}
}

// copied returns an Input that shares no object or list with the given one.
func copied(in manifest.Input) manifest.Input {
	out := manifest.Input{
		Objects: make([]*manifest.Object, len(in.Objects)), Problems: slices.Clone(in.Problems),
		Gaps: slices.Clone(in.Gaps), Skipped: slices.Clone(in.Skipped),
	}
	for i, o := range in.Objects {
		own := *o
		out.Objects[i] = &own
	}
	for i, p := range out.Problems {
		if k := slices.Index(in.Objects, p.Object); k >= 0 {
			out.Problems[i].Object = out.Objects[k]
		}
	}
	return out
}
