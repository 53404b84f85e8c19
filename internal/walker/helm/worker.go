package helm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	release "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/manifest-audit/audit/internal/parallel/worker"
)

const maxOutputBytes = 64 << 20

// Task is the render of one chart. A template can loop for as long as it likes.
func Task() worker.Task[request, response] {
	return worker.Task[request, response]{Name: "helm", Run: serve, MaxTime: time.Minute, MaxMemory: 2 << 30}
}

// A request holds a chart, and all else that decides what it renders.
type request struct {
	Chart  *packed
	Values []file

	Release, NameTemplate  string
	Namespace, KubeVersion string
	CustomAPIs             []string
}

type response struct {
	// Documents are in the order of helm template: those of crds, the manifests, the hooks.
	Documents []output
	// Metadata is the text of Chart.yaml.
	Metadata []byte
	Release  string
	Asks     Questions
	// Absences are the numbers of the dependencies that are switched on and were not sent. Nothing is rendered then.
	Absences []int
	Failure  string
}

// An output is text that a template gave, or a file of crds.
type output struct {
	// Template is the chart's name, then a path within it.
	Template, Text         string
	InCRDs, IsHook, IsTest bool
	// Varies is as in manifest.Templated.
	Varies bool
}

// serve runs in a worker. Its steps are those of Helm's install action.
// https://github.com/helm/helm/blob/v4.3.2/pkg/action/install.go
func serve(r request) response {
	var err error
	if r.Release, err = r.releaseName(); err != nil {
		return response{Failure: err.Error()}
	}
	loaded, values, err := r.load()
	if err != nil {
		return response{Failure: err.Error()}
	}
	if absences := absencesIn(loaded); len(absences) > 0 {
		return response{Absences: absences}
	}
	out := response{Release: r.Release, Asks: questionsOf(loaded, r.Values)}
	if i := slices.IndexFunc(loaded.Raw, func(f *common.File) bool { return f.Name == ChartFile }); i >= 0 {
		out.Metadata = loaded.Raw[i].Data
	}
	for _, crd := range loaded.CRDObjects() {
		out.Documents = append(out.Documents, output{Template: filepath.ToSlash(crd.Filename), Text: string(crd.File.Data), InCRDs: true})
	}
	documents, err := r.render(loaded, values)
	if err != nil {
		out.Failure = err.Error()
	}
	markVarying(loaded, documents)
	out.Documents = append(out.Documents, documents...)
	return out
}

// load returns the chart with only its enabled dependencies, and the user's values.
func (r request) load() (*chart.Chart, map[string]any, error) {
	values := map[string]any{}
	for _, f := range r.Values {
		layer, err := loader.LoadValues(bytes.NewReader(f.Text))
		if err != nil {
			return nil, nil, fmt.Errorf("failed to parse %s: %w", f.Name, err)
		}
		values = loader.MergeMaps(values, layer)
	}
	loaded, err := r.Chart.load()
	if err != nil {
		return nil, nil, err
	}
	if err := r.checkInstallable(loaded); err != nil {
		return nil, nil, err
	}
	if err := chartutil.ProcessDependencies(loaded, values); err != nil {
		return nil, nil, fmt.Errorf("chart dependencies processing failed: %w", err)
	}
	return loaded, values, nil
}

// releaseName runs the name's template, if there is one.
func (r request) releaseName() (string, error) {
	if r.NameTemplate == "" {
		return r.Release, nil
	}
	holder := &chart.Chart{Metadata: &chart.Metadata{Name: "name"}, Templates: []*common.File{{Name: "template", Data: []byte(r.NameTemplate)}}}
	texts, err := engine.Engine{CustomTemplateFuncs: repeatableFuncs(r.Namespace)}.RenderWithContext(context.Background(), holder, common.Values{})
	return texts["name/template"], err
}

func (r request) checkInstallable(loaded *chart.Chart) error {
	if version := loaded.Metadata.APIVersion; version != chart.APIVersionV1 && version != chart.APIVersionV2 {
		return fmt.Errorf("its apiVersion is %q, and Helm installs only v1 and v2", version)
	}
	if loaded.Metadata.Type == "library" {
		return errors.New("library charts are not installable")
	}
	if err := chartutil.ValidateReleaseName(r.Release); err != nil {
		return fmt.Errorf("release name %q: %w", r.Release, err)
	}
	var missing []string
	for _, wanted := range loaded.Metadata.Dependencies {
		if !slices.ContainsFunc(loaded.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == wanted.Name }) {
			missing = append(missing, wanted.Name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("found in Chart.yaml, but missing in charts/ directory: %s", strings.Join(missing, ", "))
	}
	return nil
}

func (r request) render(loaded *chart.Chart, values map[string]any) ([]output, error) {
	options := common.ReleaseOptions{Name: r.Release, Namespace: r.Namespace, Revision: 1, IsInstall: true}
	const skipSchemas = true // Helm's validator downloads and reads what a schema refers to.
	scope, err := commonutil.ToRenderValuesWithSchemaValidation(loaded, values, options, r.capabilities(), skipSchemas)
	if err != nil {
		return nil, err
	}
	if err := checkSchemas(loaded, scope["Values"].(common.Values)); err != nil {
		return nil, fmt.Errorf("values don't meet the specifications of the schema(s) in the following chart(s):\n%w", err)
	}
	texts, err := engine.Engine{CustomTemplateFuncs: repeatableFuncs(r.Namespace + "/" + r.Release)}.RenderWithContext(context.Background(), loaded, scope)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(texts, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	return split(texts)
}

// split cuts the text of each template into documents.
func split(texts map[string]string) ([]output, error) {
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	if size > maxOutputBytes {
		return nil, fmt.Errorf("it renders more than %d MiB", maxOutputBytes>>20)
	}
	hooks, manifests, err := releaseutil.SortManifests(texts, nil, releaseutil.InstallOrder)
	var documents []output
	for _, m := range manifests {
		documents = append(documents, output{Template: m.Name, Text: m.Content})
	}
	for _, hook := range hooks {
		documents = append(documents, output{Template: hook.Path, Text: hook.Manifest, IsHook: true, IsTest: slices.Contains(hook.Events, release.HookTest)})
	}
	return documents, err
}
