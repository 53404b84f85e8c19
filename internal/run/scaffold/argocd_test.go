package scaffold

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/internal/walker"
)

func application(name, dir string) string {
	return fmt.Sprintf("{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s}, spec: {"+
		"destination: {name: in-cluster, namespace: shop}, source: {repoURL: 'https://git.example.com/fleet', path: %q}}}", name, dir)
}

func TestInstallationsOfArgoCD(t *testing.T) {
	check(t, []proposal{
		{"one for each that clashes", map[string]string{
			"argocd/dev/a.yaml": application("shop", "x"), "argocd/prod/a.yaml": application("shop", "y"),
			"x/a.yaml": workload("web", 1), "y/a.yaml": workload("web", 2), "old/a.yaml": workload("web", 3),
		}, []string{"dev: argocd/dev", "prod: argocd/prod"}, "old/a.yaml"},
		{"a file beside the kustomization that it deploys", map[string]string{
			"web/app.yaml": application("shop", "web"), "web/kustomization.yaml": uses, "web/a.yaml": workload("web", 1),
		}, []string{"web: web/app.yaml"}, ""},
		{"a root chart", map[string]string{
			"apps/Chart.yaml": "{apiVersion: v2, name: apps, version: 1.0.0}", "apps/values-dev.yaml": "{}", "apps/values-prod.yaml": "{}",
			"apps/templates/a.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop}\n" +
				"spec: {destination: {name: in-cluster, namespace: shop}, source: {repoURL: 'https://git.example.com/fleet', path: x}}",
			"x/a.yaml": workload("web", 1),
		}, []string{"dev: chart=apps+apps/values-dev.yaml", "prod: chart=apps+apps/values-prod.yaml"}, ""},
		{"a sample is no root", map[string]string{
			"examples/a.yaml": application("shop", "x"), "x/a.yaml": workload("web", 1),
		}, []string{"default: .", "not examples"}, ""},
	})
}

func TestFilesThatClashExcludeEachOther(t *testing.T) {
	_, draft, _ := surveyOf(t, map[string]string{
		"boot/dev.yaml": application("shop", "x"), "boot/prod.yaml": application("shop", "y"), "boot/dns.yaml": application("dns", "z"),
		"x/a.yaml": workload("web", 1), "y/a.yaml": workload("web", 2), "z/a.yaml": workload("dns", 1),
	})
	want := []Target{
		{Name: "dev", Paths: []string{"boot"}, Exclude: []string{"boot/prod.yaml"}},
		{Name: "prod", Paths: []string{"boot"}, Exclude: []string{"boot/dev.yaml"}},
	}
	if diff := cmp.Diff(want, draft.Targets); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestTheModelOfADestinationWorksOnceItIsUncommented(t *testing.T) {
	_, draft, _ := surveyOf(t, map[string]string{"argocd/set.yaml": `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: shop}
spec:
  generators:
    - merge:
        mergeKeys: [name]
        generators:
          - clusters: {selector: {matchLabels: {example.com/member: "true"}}}
          - list: {elements: [{name: east}, {name: west}]}
  template: {metadata: {name: "{{name}}"}, spec: {destination: {name: "{{name}}"}}}
`})
	text := regexp.MustCompile(`(?m)^    # `).ReplaceAllString(draft.YAML(), "    ")
	cfg, err := config.Parse(config.FileName, []byte(text), ".")
	if err != nil || len(cfg.Targets) != 2 || !strings.Contains(text, "east, west") || !document.HasComment(text, walker.ArgoSkip) {
		t.Fatalf("%v\n%s", err, text)
	}
	model := cfg.Targets[1]
	if model.Name != "east" || model.Paths[0].Name != "argocd" || model.Destination.Labels["example.com/member"] != "true" {
		t.Errorf("got\n%s", text)
	}
}
