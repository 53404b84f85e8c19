package release

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/artifact"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

func TestMain(m *testing.M) {
	walker.ServeWorker()
	m.Run()
}

// webChart is a chart in DIR. Its values show in a ConfigMap, but for hidden.
const webChart = `
-- DIR/web/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- DIR/web/values.yaml --
replicas: 1
cpu: 100m
-- DIR/web/small.yaml --
replicas: 5
-- DIR/web/templates/web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  replicas: {{ int .Values.replicas }}
  minReadySeconds: 7
  template:
    spec:
      containers: [{name: app, image: "web:1", resources: {requests: {cpu: {{ .Values.cpu | toJson }}}}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: values}
data: {all: {{ omit .Values "hidden" | toJson | quote }}, size: "{{ .Values.size }}"}
{{- if .Values.refuse }}{{ fail (print "cannot take " .Values.refuse) }}{{ end }}
`

const (
	// header has four lines, and its name is on the third.
	header = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, namespace: shop}\nspec:\n"
	// published is the line of a spec that names the chart outside the repository, and local the one within it.
	published = "  chart: {spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts}}}\n"
	local     = "  chart: {spec: {chart: charts/web, sourceRef: {kind: GitRepository, name: fleet}}}\n"
	sources   = `
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts, namespace: shop}, spec: {url: "https://charts.example.com"}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: fleet, namespace: shop}, spec: {url: "https://git.example.com/fleet"}}
`
)

// follow derives the one HelmRelease in a text of objects, which files in txtar's format may follow.
func follow(t *testing.T, text string, adjust ...func(*Deriver)) derive.Result {
	t.Helper()
	dir := source.RealPath(t.TempDir())
	archive := txtar.Parse([]byte(text))
	charts := txtar.Parse([]byte(strings.ReplaceAll(webChart, "DIR", "repo/charts") + strings.ReplaceAll(webChart, "DIR", "published")))
	for _, f := range append(charts.Files, archive.Files...) {
		path := filepath.Join(dir, f.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, f.Data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	root, outside := filepath.Join(dir, "repo"), filepath.Join(dir, "published")
	tree := source.New(source.Options{Root: root})
	remotes := &remote.Resolver{Tree: tree, StandIns: []remote.StandIn{
		{URL: "https://charts.example.com", Tree: tree.From(outside), Path: outside}, {URL: "oci://registry.example.com", Tree: tree.From(outside), Path: outside},
	}}
	d := &Deriver{IsWhole: true, Library: new(helm.Library), Sources: &artifact.Sources{
		Tree: tree, Root: root, Remotes: remotes, Entry: manifest.Identity{Type: toolkit.GitRepository, Namespace: "shop", Name: "fleet"},
	}}
	for _, each := range adjust {
		each(d)
	}
	in := document.Read("all.yaml", append(archive.Comment, sources...))
	outcome, err := derive.Run(t.Context(), []derive.Deriver{d}, derive.Start{Objects: in.Objects})
	if err != nil || len(outcome.Results) != 1 {
		t.Fatalf("%v, with the problems %+v and the results %+v", err, in.Problems, outcome.Results)
	}
	return outcome.Results[0]
}

func find(t *testing.T, result derive.Result, kind string) *manifest.Object {
	t.Helper()
	for _, o := range result.Objects {
		if o.Kind == kind {
			return o
		}
	}
	t.Fatalf("there is no %s, but %s", kind, summary(result))
	return nil
}

// summary gives each problem's rule and line, and each gap's reason and namespace.
func summary(result derive.Result) string {
	var parts []string
	for _, p := range result.Problems {
		parts = append(parts, fmt.Sprintf("%s at %d", p.Rule, p.Location.Line))
	}
	for _, gap := range result.Gaps {
		parts = append(parts, fmt.Sprintf("%s in %q", gap.Reason, gap.Namespace))
	}
	return strings.Join(parts, ", ")
}

func labels(result derive.Result) string {
	var all []string
	for _, o := range result.Objects {
		all = append(all, o.Label())
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func configMap(data string) string {
	return "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: given, namespace: shop}\ndata:\n" + data
}

func secret(data string) string {
	return "---\napiVersion: v1\nkind: Secret\nmetadata: {name: given, namespace: shop}\nstringData:\n" + data
}
