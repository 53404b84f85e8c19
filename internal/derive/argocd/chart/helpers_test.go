package chart_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/application"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

func TestMain(m *testing.M) {
	walker.ServeWorker()
	m.Run()
}

// webChart is a chart in DIR. A ConfigMap shows what it is given.
const webChart = `
-- DIR/web/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0, kubeVersion: ">=1.20.0"}
-- DIR/web/values.yaml --
replicas: 1
-- DIR/web/small.yaml --
replicas: 5
-- DIR/web/crds/pages.yaml --
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: pages.example.com},
 spec: {group: example.com, names: {kind: Page}, versions: [{name: v1, served: true}]}}
-- DIR/web/templates/web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec: {replicas: {{ int .Values.replicas }}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: facts}
data:
  values: {{ omit .Values "replicas" | toJson | quote }}
  typed: {{ printf "%#v" .Values | quote }}
  release: {{ .Release.Namespace }}/{{ .Release.Name }}
  version: {{ .Capabilities.KubeVersion.Version }}
  apis: "{{ range list "policy/v1beta1" "apps/v1/Deployment" "example.com/v1" "example.org/v1" }}{{ $.Capabilities.APIVersions.Has . | ternary "+" "-" }}{{ end }}"
`

const (
	fleet = "https://git.example.com/fleet"
	// header has five lines.
	header = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web, namespace: argocd}\nspec:\n" +
		"  destination: {name: in-cluster, namespace: shop}\n"
	// local and published start an Application with the chart on line 8. What follows them is its helm, from line 11.
	local     = header + "  source:\n    repoURL: " + fleet + "\n    path: charts/web\n    targetRevision: HEAD\n    helm:\n"
	published = header + "  source:\n    repoURL: https://charts.example.com\n    chart: web\n    targetRevision: 1.x\n    helm:\n"
)

// lines indents the lines of a helm block.
func lines(all ...string) string { return "      " + strings.Join(all, "\n      ") + "\n" }

type followed struct {
	derive.Result
	*testing.T
	root string
}

// follow derives the one Application in a text, which files in txtar's format may follow. Those in "repo" are the repository,
// and those in "published" stand in for a chart repository, a registry and a web server.
func follow(t *testing.T, text string) followed {
	t.Helper()
	dir := source.RealPath(t.TempDir())
	archive := txtar.Parse([]byte(text))
	charts := txtar.Parse([]byte(strings.ReplaceAll(webChart, "DIR", "repo/charts") + strings.ReplaceAll(webChart, "DIR", "published")))
	for _, files := range []*txtar.Archive{charts, archive} {
		if err := txtar.Write(files, dir); err != nil {
			t.Fatal(err)
		}
	}
	root, outside := filepath.Join(dir, "repo"), filepath.Join(dir, "published")
	tree := source.New(source.Options{Root: root})
	remotes := &remote.Resolver{Tree: tree, StandIns: []remote.StandIn{
		{URL: fleet, Tree: tree, Path: root}, {URL: "https://charts.example.com", Tree: tree.From(outside), Path: outside},
		{URL: "oci://registry.example.com/charts", Tree: tree.From(outside), Path: outside},
	}}
	builder := &application.Builder{Repositories: &repository.Repositories{Tree: tree, Root: root, Remotes: remotes}}
	in := document.Read("web.yaml", archive.Comment)
	outcome, err := derive.Run(t.Context(), []derive.Deriver{application.Deriver{Builder: builder, Clusters: &argo.Clusters{}}}, derive.Start{Objects: in.Objects})
	if err != nil || len(outcome.Results) != 1 {
		t.Fatalf("%v, with the problems %+v and the results %+v", err, in.Problems, outcome.Results)
	}
	return followed{outcome.Results[0], t, root}
}

func (f followed) find(kind string) *manifest.Object {
	for _, o := range f.Objects {
		if o.Kind == kind {
			return o
		}
	}
	return nil
}

// fact returns one of the ConfigMap's, or else the summary.
func (f followed) fact(key string) string {
	if facts := f.find("ConfigMap"); facts != nil {
		return facts.Value.Get("data", key).Text()
	}
	return f.summary()
}

// summary gives each problem and each gap.
func (f followed) summary() string {
	var parts []string
	for _, p := range f.Problems {
		parts = append(parts, fmt.Sprintf("%s at %s:%d: %s", p.Rule, p.Location.File, p.Location.Line, p.Message), p.Location.Excerpt, p.Help)
		for _, related := range p.Related {
			parts = append(parts, fmt.Sprintf("see %s:%d", related.Location.File, related.Location.Line), related.Location.Excerpt)
		}
	}
	for _, gap := range f.Gaps {
		parts = append(parts, fmt.Sprintf("%s in %q: %s", gap.Reason, gap.Namespace, gap.Message), gap.Location.Excerpt)
	}
	return strings.Join(parts, "\n")
}

// holds checks that a text has each of the pieces of want between "…", and not the password of the fixtures.
func holds(t *testing.T, got, want string) {
	t.Helper()
	for piece := range strings.SplitSeq(want, "…") {
		if !strings.Contains(got, piece) || strings.Contains(got, "hunter2") {
			t.Fatalf("got\n%s\nwant %s", got, want)
		}
	}
}
