package release

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/artifact"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// findChart says where the release's chart is, and what replaces its values.
func (r *release) findChart(ctx context.Context) *derive.Obstacle {
	template, reference := r.spec.Field("chart"), r.spec.Field("chartRef")
	switch {
	case template.IsSet() && reference.IsSet():
		return r.malformed(reference, "has both chart and chartRef")
	case template.IsSet():
		return r.findBySpec(ctx, template.Field("spec"), template.Field("spec", "chart"))
	case !reference.IsSet():
		return r.malformed(r.spec, "has neither chart nor chartRef")
	}
	name, to := reference.Field("name"), toolkit.SourceReference(reference)
	if obstacle := unknownIn(reference); obstacle != nil {
		return obstacle
	}
	switch to.Type {
	case toolkit.OCIRepository, toolkit.ExternalArtifact:
		return r.findInArtifact(ctx, to)
	case toolkit.HelmChart:
		chart := r.seen.Get(to.Type, to.Namespace, to.Name)
		if chart == nil {
			return notInTarget(to)
		}
		return r.findBySpec(ctx, manifest.FieldOf(chart, "spec"), name)
	}
	return r.malformed(reference.Field("kind"), "has a chartRef to no OCIRepository, HelmChart or ExternalArtifact")
}

// malformed is the obstacle of a HelmRelease that the API server refuses. In a partial target a patch may yet mend it.
func (r *release) malformed(at manifest.Field, predicate string) *derive.Obstacle {
	if !r.IsWhole || r.seen.Cluster() != "" {
		return toolkit.NotFollowed(at, "it "+predicate)
	}
	return derive.Mistake(toolkit.RuleInvalidObject, at, "%s %s", r.owner.Label(), predicate)
}

func unknownIn(reference manifest.Field) *derive.Obstacle {
	return unknownAmong(reference.Field("kind"), reference.Field("name"), reference.Field("namespace"))
}

func notInTarget(reference toolkit.Reference) *derive.Obstacle {
	return toolkit.NotFollowed(reference.At.Field("name"), "its source "+reference.Label()+" is not in the target")
}

// findBySpec reads the spec of a HelmChart, or the template of one. A remote that is missing is reported at asker.
func (r *release) findBySpec(ctx context.Context, spec, asker manifest.Field) *derive.Obstacle {
	from := toolkit.SourceReference(spec.Field("sourceRef"))
	if spec.Object != r.owner {
		from.Namespace = spec.Object.Namespace
	}
	switch obstacle := cmp.Or(unknownAmong(spec.Field("chart")), unknownIn(from.At)); {
	case obstacle != nil:
		return obstacle
	case !spec.Get("chart").IsSet() || from.Name == "":
		return r.malformed(spec, "has a chart that lacks chart or sourceRef")
	case from.Type == toolkit.HelmRepository:
		return r.findInRepository(spec, from, asker)
	case from.Type != toolkit.GitRepository && from.Type != toolkit.Bucket:
		return r.malformed(from.At.Field("kind"), "has a chart from no HelmRepository, GitRepository or Bucket")
	}
	files, obstacle := r.Sources.Open(ctx, r.seen, from, spec.Get("chart").Text())
	if obstacle != nil {
		return askedAt(asker, obstacle)
	}
	dir := files.Path(spec.Get("chart").Text())
	if !files.Tree.IsDir(dir) && !files.Tree.IsFile(dir) {
		return files.NotFound(spec.Field("chart"), "chart", dir)
	}
	if obstacle := r.take(files, dir, spec.Field("chart")); obstacle != nil {
		return obstacle
	}
	return r.readValuesFiles(spec, r.valuesInSource)
}

// askedAt moves the problem of a remote that is not at hand to the line that names the chart.
func askedAt(asker manifest.Field, obstacle *derive.Obstacle) *derive.Obstacle {
	if obstacle.Problem.Rule == manifest.RuleNotFetched {
		obstacle.Problem.Location = asker.Locate()
		obstacle.Problem.Location.Excerpt = ""
	}
	return obstacle
}

// take has the release render the directory or archive at a path of a source, which a field names.
func (r *release) take(files *artifact.Files, path string, at manifest.Field) *derive.Obstacle {
	if metadata := filepath.Join(path, helm.ChartFile); files.Tree.IsDir(path) && !files.Tree.IsFile(metadata) {
		return cmp.Or(files.Unseen(at, metadata),
			derive.Mistake(toolkit.RulePathNotFound, at, "the chart %q of %s has no %s", at.Text(), r.owner.Label(), helm.ChartFile))
	}
	r.files = files
	r.chart.Tree, r.chart.Path, r.chart.Content = files.Tree, path, files.ContentOf(path)
	return files.Unseen(at, path, filepath.Join(path, "templates"), filepath.Join(path, "charts"))
}

func (r *release) findInRepository(spec manifest.Field, from toolkit.Reference, asker manifest.Field) *derive.Obstacle {
	repository := r.seen.Get(from.Type, from.Namespace, from.Name)
	if repository == nil {
		return notInTarget(from)
	}
	url := manifest.FieldOf(repository, "spec", "url")
	if obstacle := unknownAmong(spec.Field("version"), url); obstacle != nil {
		return obstacle
	}
	var version string
	if given := spec.Get("version"); given.IsSet() {
		version = given.Written()
	}
	request := remote.ChartRequest(url.Text(), spec.Get("chart").Text(), version)
	request.PlainHTTP = request.Kind == remote.OCI && repository.Value.Get("spec", "insecure").IsTrue()
	if derive.HoldsSecret(request, repository, spec.Object) && r.Sources.Remotes.StandIn(request) == nil {
		return toolkit.NotFollowed(asker, "its chart "+derive.SecretInRequest)
	}
	content, missing := r.seen.Open(r.Sources.Remotes, request)
	if missing != nil {
		return derive.NotFetched(asker, missing)
	}
	r.chart.Tree, r.chart.Path, r.chart.Content = content.Tree, content.Path, content
	return r.readValuesFiles(spec, r.valuesInChart)
}

// findInArtifact finds the chart that an artifact is, or has as its one top directory.
func (r *release) findInArtifact(ctx context.Context, from toolkit.Reference) *derive.Obstacle {
	files, obstacle := r.Sources.Open(ctx, r.seen, from, "")
	if obstacle != nil {
		return obstacle
	}
	dir := files.Top
	if !files.Tree.IsFile(filepath.Join(dir, helm.ChartFile)) {
		entries, _ := files.Tree.ReadDir(dir) // An archive has none.
		if entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() }); len(entries) == 1 {
			dir = filepath.Join(dir, entries[0].Name())
		}
	}
	if content := files.Content; from.Type == toolkit.OCIRepository && content != nil && content.IsFetched {
		// https://fluxcd.io/flux/components/helm/helmreleases/#chart-reference
		pin, _ := r.Sources.Remotes.Pin(content.Request) // It was fetched by that.
		_, digits, _ := strings.Cut(pin.Digest, ":")
		r.chart.BuildMetadata = digits[:min(len(digits), 12)]
	}
	return r.take(files, dir, from.At.Field("name"))
}

// A valuesReader reads the values file that an item names. If that does not exist, it returns an obstacle and says so.
type valuesReader func(item manifest.Field) (layer helm.Layer, isMissing bool, obstacle *derive.Obstacle)

// readValuesFiles reads those that replace the chart's values.yaml.
// https://github.com/fluxcd/source-controller/blob/v1.9.0/internal/helm/chart/builder_local.go
func (r *release) readValuesFiles(spec manifest.Field, read valuesReader) *derive.Obstacle {
	items := slices.Collect(spec.Field("valuesFiles").Elements())
	if older := spec.Field("valuesFile"); older.Str() != "" && isBeta(spec.Object) {
		items = slices.Insert(items, 0, older)
	}
	// By itself this name means the chart's own file, even where paths start at the source's root.
	if len(items) == 0 || len(items) == 1 && path.Clean(items[0].Text()) == helm.ValuesFile {
		return nil
	}
	// The defaults are gone even if every file is missing.
	r.chart.OwnValues = []helm.Layer{{}}
	var first *derive.Obstacle
	for _, item := range items {
		switch layer, isMissing, obstacle := read(item); {
		case manifest.IsPlaceholder(item.Text()):
			first = cmp.Or(first, unknownAmong(item))
		case obstacle == nil:
			r.chart.OwnValues = append(r.chart.OwnValues, layer)
		case !isMissing || !spec.Get("ignoreMissingValuesFiles").IsTrue():
			first = cmp.Or(first, obstacle)
		}
	}
	return first
}

func (r *release) valuesInSource(item manifest.Field) (helm.Layer, bool, *derive.Obstacle) {
	file := r.files.Path(item.Text())
	layer, err := r.chart.Library.ReadLayer(r.files.Tree, file)
	if err != nil {
		obstacle := r.files.NotFound(item, "values file", file)
		return layer, errors.Is(err, fs.ErrNotExist) && obstacle.Reason != manifest.GapNotFollowed, obstacle
	}
	layer.Content = r.files.ContentOf(file)
	return layer, false, nil
}

func (r *release) valuesInChart(item manifest.Field) (helm.Layer, bool, *derive.Obstacle) {
	layer, err := r.chart.ReadLayer(item.Text())
	isMissing := errors.Is(err, fs.ErrNotExist)
	if err == nil || isMissing && path.Clean(item.Text()) == helm.ValuesFile {
		return layer, false, nil
	}
	predicate := source.Explain(err)
	if isMissing {
		predicate = "is not in its chart"
	}
	return layer, isMissing, derive.Mistake(toolkit.RulePathNotFound, item, "the values file %q of %s %s", item.Text(), item.Object.Label(), predicate)
}

// isBeta reports whether an object has a version that only controllers from before Helm 4 serve.
func isBeta(o *manifest.Object) bool { return strings.Contains(path.Base(o.APIVersion), "beta") }
