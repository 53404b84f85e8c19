package helm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel/worker"
)

// Task is the render of one chart. A template can loop for as long as it likes.
func Task() worker.Task[request, response] {
	return worker.Task[request, response]{Name: "helm", Run: serve, MaxTime: time.Minute, MaxMemory: 2 << 30}
}

// A request holds all that decides what a chart renders.
type request struct {
	// Chart is the key of a packed one.
	Chart             worker.Key
	Wants             want
	Values, OwnValues []sentLayer
	SkipSchema        bool
	BuildMetadata     string

	Release, NameTemplate  string
	Namespace, KubeVersion string
	CustomAPIs             []string
	Command                Command
}

// A want says what a response is to hold.
type want int

const (
	wantAll want = iota
	// wantTemplates leaves out the files of crds.
	wantTemplates
	wantValues
	wantMentions
)

type response struct {
	// Documents are in the order of helm template: those of crds, the manifests, the hooks.
	Documents []output
	// Metadata is the text of Chart.yaml, if it has a kubeVersion.
	Metadata []byte
	Release  string
	// Absences are the numbers of the dependencies that are switched on and were not sent. Nothing is rendered then.
	Absences []int
	// ByValues, Unseen and Refused are as in Failure.
	Failure, Unseen string
	ByValues        bool
	Refused         int

	// Values are those that templates see.
	Values   manifest.Value
	Mentions mentions
}

// An output is text that a template gave, or a file of crds.
type output struct {
	// Template is the chart's name, then a path within it.
	Template, Text string
	// Kind is that of its object, unless it is in crds.
	Kind                   string
	InCRDs, IsHook, IsTest bool
	// Varies is as in manifest.Templated.
	Varies bool
}

// serve runs in a worker.
func serve(r request) response { return r.answer(worker.Attached(r.Chart, load)) }

// answer takes the steps of Helm's install action.
// https://github.com/helm/helm/blob/v4.3.2/pkg/action/install.go
func (r request) answer(l *loadedChart) response {
	switch {
	case l.err != nil:
		return response{Failure: l.err.Error()}
	case r.Wants == wantMentions:
		return response{Mentions: mentionsIn(textsOf(l.chart), false)}
	}
	var err error
	if r.Release, err = r.releaseName(); err != nil {
		return response{Failure: err.Error()}
	}
	enabled, values, err := r.prepare(l.chart)
	if refused, isLayer := errors.AsType[layerError](err); isLayer {
		return response{Failure: err.Error(), Refused: refused.index + 1}
	}
	if err != nil {
		return response{Failure: err.Error(), ByValues: errors.Is(err, errDependencies)}
	}
	if absences := absencesIn(enabled); len(absences) > 0 {
		return response{Absences: absences}
	}
	scope, err := r.scopeOf(l, enabled, values)
	if err != nil {
		return response{Failure: err.Error(), ByValues: true}
	}
	if r.Wants == wantValues {
		merged, _ := json.Marshal(scope["Values"]) // They were decoded from JSON.
		value, _ := document.ParseValue("", merged)
		return response{Values: value}
	}
	return r.render(l, enabled, scope)
}

// scopeOf returns what templates see as their dot.
func (r request) scopeOf(l *loadedChart, enabled *chart.Chart, values map[string]any) (common.Values, error) {
	options := common.ReleaseOptions{Name: r.Release, Namespace: r.Namespace, Revision: 1, IsInstall: true}
	const skipSchemas = true // Helm's validator downloads and reads what a schema refers to.
	return commonutil.ToRenderValuesWithSchemaValidation(enabled, values, options, r.capabilities(l.ownAPIs(enabled)), skipSchemas)
}

var errDependencies = errors.New("chart dependencies processing failed")

// prepare returns a copy of the chart with only its enabled dependencies, and the user's values.
func (r request) prepare(loaded *chart.Chart) (*chart.Chart, map[string]any, error) {
	values, err := merge(r.Values)
	if err != nil {
		return nil, nil, err
	}
	enabled := copyOf(loaded)
	if len(r.OwnValues) > 0 {
		if enabled.Values, err = merge(r.OwnValues); err != nil {
			return nil, nil, errors.New(err.Error()) // Its index is none of Values.
		}
	}
	if version, err := semver.NewVersion(enabled.Metadata.Version); err == nil && r.BuildMetadata != "" {
		enabled.Metadata.Version = semver.New(version.Major(), version.Minor(), version.Patch(), version.Prerelease(), r.BuildMetadata).String()
	}
	if err := r.checkInstallable(enabled); err != nil {
		return nil, nil, err
	}
	if err := chartutil.ProcessDependencies(enabled, values); err != nil {
		return nil, nil, fmt.Errorf("%w: %w", errDependencies, err)
	}
	return enabled, values, nil
}

// releaseName runs the name's template, if there is one.
func (r request) releaseName() (string, error) {
	if r.NameTemplate == "" {
		return r.Release, nil
	}
	holder := &chart.Chart{Metadata: &chart.Metadata{Name: "name"}, Templates: []*common.File{{Name: "template", Data: []byte(r.NameTemplate)}}}
	texts, err := engine.Engine{CustomTemplateFuncs: RepeatableFuncs(r.Namespace)}.RenderWithContext(context.Background(), holder, common.Values{})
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
	if wanted := loaded.Metadata.KubeVersion; wanted != "" && r.Command.KubeVersion != "" && !chartutil.IsCompatibleRange(wanted, r.KubeVersion) {
		return fmt.Errorf("the chart requires kubeVersion %s, and is given %s", wanted, r.KubeVersion)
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

func (r request) render(l *loadedChart, enabled *chart.Chart, scope common.Values) response {
	if !r.SkipSchema {
		if err := l.checkSchemas(enabled, scope["Values"].(common.Values)); err != nil {
			return response{Failure: "values don't meet the specifications of the schema(s) in the following chart(s):\n" + err.Error(), ByValues: true}
		}
	}
	documents, lookedUp, err := r.execute(enabled, scope)
	switch {
	case err == nil:
	case strings.HasPrefix(err.Error(), "parse error"):
		return response{Failure: err.Error()}
	default:
		return response{Failure: err.Error(), ByValues: true, Unseen: r.unseenBehind(l, err.Error(), templatesOf(enabled), lookedUp)}
	}
	l.markVarying(enabled, documents)
	out := response{Release: r.Release}
	isUnchecked := enabled.Metadata.KubeVersion != "" && r.Command.KubeVersion == ""
	if i := slices.IndexFunc(enabled.Raw, func(f *common.File) bool { return f.Name == ChartFile }); i >= 0 && isUnchecked {
		out.Metadata = enabled.Raw[i].Data
	}
	if r.Wants == wantAll && !r.Command.SkipCRDs {
		for _, crd := range enabled.CRDObjects() {
			out.Documents = append(out.Documents, output{Template: filepath.ToSlash(crd.Filename), Text: string(crd.File.Data), InCRDs: true})
		}
	}
	out.Documents = append(out.Documents, documents...)
	return out
}

// execute runs the templates, and says whether any called lookup.
func (r request) execute(enabled *chart.Chart, scope common.Values) (documents []output, lookedUp bool, err error) {
	funcs := RepeatableFuncs(r.Namespace + "/" + r.Release)
	funcs["lookup"] = func(_, _, _, _ string) map[string]any {
		lookedUp = true
		return map[string]any{}
	}
	texts, err := engine.Engine{CustomTemplateFuncs: funcs}.RenderWithContext(context.Background(), enabled, scope)
	if err != nil {
		return nil, lookedUp, err
	}
	maps.DeleteFunc(texts, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	documents, err = split(texts)
	return documents, lookedUp, err
}
