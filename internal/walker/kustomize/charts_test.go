package kustomize

import (
	"fmt"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/manifest"
)

// test/differential holds what charts build to against the real kustomize.

// webChart returns the files of a chart in dir.
func webChart(dir string) string {
	return strings.ReplaceAll(`
-- DIR/web/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- DIR/web/values.yaml --
replicaCount: 1
resources:
  requests: {cpu: 100m, memory: 64Mi}
proxy:
  resources:
    requests: {cpu: 100m}
-- DIR/web/templates/web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
spec:
  replicas: {{ .Values.replicaCount }}
  minReadySeconds: 3
  template:
    spec:
      containers:
        - {name: app, image: web:1, resources: {{ toJson .Values.resources }}}
{{- if .Values.password }}{{ fail (print "bad " .Values.password) }}{{ end }}
`, "DIR", dir)
}

const served = "repo: https://example.com/team/lib"

func TestAChartsFieldsAreTracedToWhatSetThem(t *testing.T) {
	const prod = `
-- repo/prod/kustomization.yaml --
helmCharts:
  - releaseName: web
    name: web
    ` + served + `
    valuesFile: first.yaml
    additionalValuesFiles: [last.yaml]
    valuesInline:
      replicaCount: 3
      resources:
        limits: {cpu: 2}
images: [{name: web, newTag: "2"}]
-- repo/prod/first.yaml --
replicaCount: 3
resources:
  limits: {memory: 1Gi}
-- repo/prod/last.yaml --
resources:
  limits: {cpu: 2}
`
	const item = "prod/kustomization.yaml:3"
	for _, c := range []struct {
		field, local, remote string
	}{
		{field: "spec.replicas", local: "prod/kustomization.yaml:8 3"},
		{field: "C.app.resources.limits.cpu", local: "prod/last.yaml:2 2"},
		{field: "C.app.resources.limits.memory", local: "prod/first.yaml:3 1Gi"},
		{field: "C.app.image", local: `prod/kustomization.yaml:11 "2"`},
		{"C.app.resources.requests.cpu", "prod/charts/web/values.yaml:3 100m", item},
		{"spec.minReadySeconds", "prod/charts/web/templates/web.yaml:1", item},
	} {
		for _, dir := range []string{"repo/prod/charts", "lib"} {
			web := find(t, buildWithRemotes(t, prod+webChart(dir)), "Deployment/web")
			spot := manifest.Spot{Path: pathTo(web, c.field)}
			want, isRemote := c.local, dir == "lib" && c.remote != ""
			if isRemote {
				want = c.remote
			}
			if got := shown(web.Origin.Locate(spot)); got != want || web.IsRemoteAt(spot) != isRemote {
				t.Errorf("%s of the chart in %s is at %s, want %s; remote: %v", c.field, dir, got, want, web.IsRemoteAt(spot))
			}
		}
	}
}

func TestEachReleaseOfARemoteChartPointsAtItsOwnItem(t *testing.T) {
	in := buildWithRemotes(t, webChart("lib")+`
-- repo/prod/kustomization.yaml --
helmCharts:
  - {name: web, releaseName: a, `+served+`}
  - {name: web, releaseName: b, `+served+`}
`)
	for i, name := range []string{"a", "b"} {
		if at := find(t, in, "Deployment/"+name).Origin.Start(); at.Line != 2+i || !strings.Contains(at.Note, "example.com/team/lib/web/templates/web.yaml") {
			t.Errorf("%s is at %+v", name, at)
		}
	}
}

func TestAChartInARemoteBasePointsAtTheEntry(t *testing.T) {
	in := buildWithRemotes(t, webChart("lib/app/charts")+`
-- lib/app/kustomization.yaml --
helmCharts: [{name: web, valuesInline: {replicaCount: 2}}]
-- repo/prod/kustomization.yaml --
namespace: shop
resources: [https://example.com/team/lib//app]
`)
	checkOutline(t, in, "Deployment/shop/release-name")
	for _, field := range []string{"spec.replicas", "spec.minReadySeconds"} {
		spot := manifest.Spot{Path: pathTo(in.Objects[0], field)}
		if got := shown(in.Objects[0].Origin.Locate(spot)); got != "prod/kustomization.yaml:2" || !in.Objects[0].IsRemoteAt(spot) {
			t.Errorf("%s is at %s", field, got)
		}
	}
}

func TestAMissingChartMarksItsNamespace(t *testing.T) {
	const (
		absent  = "name: absent, " + served
		missing = "source/not-fetched app/kustomization.yaml:1"
	)
	gap := func(namespace string) string { return fmt.Sprintf("%s in %q", manifest.GapNotFetched, namespace) }
	for name, c := range map[string]struct {
		prod, app string
		want      []string
	}{
		"its own":               {"namespace: outer", "helmCharts: [{namespace: own, " + absent + "}]", []string{missing, gap("own")}},
		"the nearest":           {"namespace: outer", "helmCharts: [{" + absent + "}]\nnamespace: inner", []string{missing, gap("inner")}},
		"one from above":        {"namespace: outer", "helmCharts: [{" + absent + "}]", []string{missing, gap("outer")}},
		"any, if there is none": {"", "helmCharts: [{" + absent + "}]", []string{missing, gap("")}},
		"a generator inherits none": {
			"namespace: outer", "generators: ['{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: g}, " + absent + "}']", []string{missing, gap("")},
		},
		"missing values": {
			"namespace: outer", "helmCharts: [{name: web, namespace: own, valuesFile: https://example.com/a.yaml, " + served + "}]", []string{missing, gap("own")},
		},
		"the others are built": {
			"namespace: outer", "helmCharts: [{namespace: own, " + absent + "}, {name: web, " + served + "}]", []string{missing, gap("own"), "Deployment/outer/release-name"},
		},
		"a patch for it loses the others": {
			"patches: [{path: p.yaml}]\n-- repo/prod/p.yaml --\nkind: Service\napiVersion: v1\nmetadata: {name: s}",
			"helmCharts: [{namespace: own, " + absent + "}, {name: web, namespace: other, " + served + "}]", []string{missing, gap("own"), gap("other")},
		},
		"a missing dependency": {
			"namespace: outer", "helmCharts: [{name: needy}]\n-- repo/app/charts/needy/values.yaml --\n-- repo/app/charts/needy/Chart.yaml --\n" +
				"{apiVersion: v2, name: needy, version: 1.0.0,\n dependencies: [{name: db, repository: https://example.com/charts}]}",
			[]string{"source/not-fetched app/charts/needy/Chart.yaml:2", gap("outer")},
		},
	} {
		t.Run(name, func(t *testing.T) {
			archive := "-- repo/prod/kustomization.yaml --\nresources: [../app]\n" + c.prod + "\n-- repo/app/kustomization.yaml --\n" + c.app
			checkOutline(t, buildWithRemotes(t, archive+webChart("lib")), c.want...)
		})
	}
}

func TestAChartThatFailsIsReportedAtItsItemAndQuotesNoSecret(t *testing.T) {
	for _, dir := range []string{"repo/prod/charts", "lib"} {
		in := buildWithRemotes(t, webChart(dir)+"-- repo/prod/kustomization.yaml --\nhelmCharts:\n- {name: web, valuesInline: {password: hunter2}, "+served+"}")
		checkOutline(t, in, "input/build-failed prod/kustomization.yaml:2")
		p := in.Problems[0]
		if text := p.Message + p.Location.Excerpt; !strings.Contains(text, "bad ***") || strings.Contains(text, "hunter2") || (len(p.Related) == 0) != (dir == "lib") {
			t.Errorf("%+v", p)
		}
	}
}

func TestAnEditToAChartChangesTheDigestOfItsFailure(t *testing.T) {
	digest := func(dir, edit string) string {
		prod := "-- repo/prod/kustomization.yaml --\nhelmCharts: [{name: web, valuesInline: {password: abcd}, " + served + "}]"
		return buildWithRemotes(t, prod+webChart(dir)+edit).Problems[0].Digest
	}
	for _, dir := range []string{"repo/prod/charts", "lib"} {
		if first := digest(dir, ""); first != digest(dir, "") || first == digest(dir, "# An edit.") {
			t.Errorf("the digest does not follow the text of the chart in %s alone", dir)
		}
	}
}

func TestAnAliasBombInValuesOrOutputIsRefused(t *testing.T) {
	bomb := []byte("a0: &a0 [x, x, x, x, x, x, x, x, x]\n")
	for i := range 12 {
		bomb = fmt.Appendf(bomb, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	for file, fields := range map[string]string{"bomb.yaml": "valuesFile: bomb.yaml, valuesInline: {a: b}", "charts/web/crds/bomb.yaml": "includeCRDs: true"} {
		in := buildWithRemotes(t, webChart("repo/prod/charts")+"-- repo/prod/kustomization.yaml --\nhelmCharts: [{name: web, "+fields+"}]\n-- repo/prod/"+file+" --\n"+string(bomb))
		if len(in.Problems) != 1 || !strings.Contains(in.Problems[0].Message, "aliases expand") {
			t.Errorf("%s: %+v", file, in.Problems)
		}
	}
}
