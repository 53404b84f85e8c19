package scaffold

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker"
)

func workload(name string, replicas int) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {replicas: %d, template: {}}}", name, replicas)
}

func flux(dir string) string {
	return fmt.Sprintf("{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: %s}, spec: {path: %s}}", path.Base(dir), dir)
}

// propose surveys files, and returns each target of the configuration that is written, with the remarks.
func propose(t *testing.T, files map[string]string) ([]string, string) {
	t.Helper()
	dir, archive := t.TempDir(), &txtar.Archive{}
	for name, text := range files {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(text)})
	}
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	draft, err := Survey(t.Context(), dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Parse(config.FileName, []byte(draft.YAML()), ".")
	if err != nil {
		t.Fatalf("%v\n%s", err, draft.YAML())
	}
	var targets []string
	for _, target := range cfg.Targets {
		parts := config.Names(target.Paths)
		for _, snapshot := range target.Snapshots {
			parts = append(parts, "snapshot="+snapshot.Name)
		}
		for _, chart := range target.Charts {
			parts = append(parts, "chart="+strings.Join(config.Names(slices.Insert(chart.Values, 0, chart.Path)), "+"))
		}
		targets = append(targets, target.Name+": "+strings.Join(parts, " "))
	}
	return targets, strings.Join(draft.Remarks, "\n")
}

func TestSurvey(t *testing.T) {
	const uses = "resources: [a.yaml]"
	tests := []struct {
		name   string
		files  map[string]string
		want   []string
		remark string
	}{
		{"one cluster", map[string]string{
			"web/kustomization.yaml": uses, "web/a.yaml": workload("web", 1), "db/a.yaml": workload("db", 1), "policy/a.rego": "",
		}, []string{"default: ."}, "policies: [policy]"},
		{"overlays of several apps, whatever they are called", map[string]string{
			"web/base/kustomization.yaml": uses, "web/base/a.yaml": workload("web", 1),
			"web/overlays/blue/kustomization.yaml":  "{resources: [../../base], namespace: blue}",
			"web/overlays/green/kustomization.yaml": "{resources: [../../base], namespace: green}",
			"quotas/blue/a.yaml":                    workload("quota", 1), "snapshots/blue.yaml": workload("live", 1),
		}, []string{"blue: quotas/blue web/overlays/blue snapshot=snapshots/blue.yaml", "green: web/overlays/green"}, ""},
		{"regions of one environment", map[string]string{
			"prod/eu/a.yaml": workload("web", 1), "prod/us/a.yaml": workload("web", 2), "apps/prod/a.yaml": workload("db", 1),
		}, []string{"prod/eu: apps/prod prod/eu", "prod/us: apps/prod prod/us"}, ""},
		{"clusters that share an environment's apps", map[string]string{
			"clusters/prod-eu/a.yaml": flux("./apps/prod"), "clusters/prod-us/a.yaml": flux("./apps/prod"), "apps/prod/a.yaml": workload("web", 1),
		}, []string{"prod-eu: apps/prod clusters/prod-eu", "prod-us: apps/prod clusters/prod-us"}, ""},
		{"a hub does not add up what it deploys", map[string]string{
			"clusters/hub/a.yaml": flux("./apps/prod"), "clusters/hub/b.yaml": flux("./apps/dev"),
			"apps/prod/a.yaml": workload("a", 1), "apps/dev/a.yaml": workload("b", 1),
		}, []string{"dev: apps/dev", "hub: clusters/hub", "prod: apps/prod"}, ""},
		{"an Argo CD application", map[string]string{
			"envs/qa/a.yaml": "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, " +
				"spec: {destination: {name: in-cluster}, sources: [{path: shop}]}}",
			"shop/a.yaml": workload("web", 1), "tools/a.yaml": workload("tool", 1),
		}, []string{"qa: envs/qa shop", "tools: tools"}, "no environment in its path"},
		{"files named for environments", map[string]string{
			"shop-dev.yaml": workload("a", 1), "shop-prod.yaml": workload("b", 1),
		}, []string{"dev: shop-dev.yaml", "prod: shop-prod.yaml"}, ""},
		{"overlays that nothing marks as such", map[string]string{
			"base/kustomization.yaml": uses, "base/a.yaml": workload("web", 1),
			"on/kustomization.yaml":    "{resources: [../base], replicas: [{name: web, count: 2}]}",
			"a: #b/kustomization.yaml": "{resources: [../base], replicas: [{name: web, count: 3}]}",
		}, []string{"a: #b: a: #b", "on: on"}, ""},
		{"a base within an environment's directory is no root of it", map[string]string{
			"prod/base/kustomization.yaml": uses, "prod/base/a.yaml": workload("web", 1), "prod/more/a.yaml": workload("db", 1),
			"dev/kustomization.yaml": "resources: [../prod/base]",
		}, []string{"dev: dev", "prod: prod/more"}, ""},
		{"a file that its kustomization does not use", map[string]string{
			"kustomization.yaml": uses, "a.yaml": workload("web", 1), "old.yaml": workload("web", 9),
		}, []string{"default: ."}, "old.yaml is left out"},
		{"a build that fails", map[string]string{"dev/kustomization.yaml": uses}, []string{"dev: dev"}, "cannot be built"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got, remarks := propose(t, test.files)
			if diff := cmp.Diff(test.want, got); diff != "" || !strings.Contains(remarks, test.remark) {
				t.Errorf("remarks: %s\n(-want +got)\n%s", remarks, diff)
			}
		})
	}
}

func TestMain(m *testing.M) {
	walker.ServeWorker()
	m.Run()
}

func TestSurveyOfCharts(t *testing.T) {
	files := map[string]string{
		"apps/prod/a.yaml":      workload("db", 1),
		"charts/web/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}", "charts/web/templates/a.yaml": "---\n" + workload("web", 1),
		"charts/web/values-prod.yaml": "a: 1", "charts/web/values-dev.yaml": "a: 2",
		"charts/bad/Chart.yaml": "{apiVersion: v2, name: bad, version: 1.0.0}", "charts/bad/templates/a.yaml": `{{ required "set a" .Values.a }}`,
	}
	got, remarks := propose(t, files)
	want := []string{"dev: chart=charts/web+charts/web/values-dev.yaml", "prod: apps/prod chart=charts/web+charts/web/values-prod.yaml"}
	if diff := cmp.Diff(want, got); diff != "" || !strings.Contains(remarks, "charts/bad is left out") {
		t.Errorf("remarks: %s\n(-want +got)\n%s", remarks, diff)
	}
	// Were the files beside a chart listed one by one, the next one added would go unaudited.
	beside := map[string]string{
		"db.yaml": workload("db", 1), "web/Chart.yaml": files["charts/web/Chart.yaml"], "web/templates/a.yaml": workload("web", 1),
	}
	if got, _ = propose(t, beside); !slices.Equal(got, []string{"default: . chart=web"}) {
		t.Errorf("files beside a chart: %v", got)
	}
}
