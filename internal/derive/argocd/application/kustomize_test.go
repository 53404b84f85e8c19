package application

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/worker"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// edited follows a kustomization whose own fields start at its second line, with options that start at line 11.
func edited(t *testing.T, own string, options ...string) outcome {
	t.Helper()
	lines := []string{"kustomize:"}
	for _, option := range options {
		lines = append(lines, "  "+option)
	}
	return follow(t, app("web", toShop, from("web", lines...)), files{
		"web/web.yaml": web, "web/kustomization.yaml": "resources: [web.yaml]\n" + own,
		"parts/cache/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [cache.yaml]\n",
		"parts/cache/cache.yaml":         configMap("cache"),
	})
}

func TestEditsReplaceTheKustomizationsOwn(t *testing.T) {
	edited(t, "namePrefix: old-\nnameSuffix: -kept\nnamespace: old\nreplicas: [{name: web, count: 3}]\n"+
		"patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /spec/minReadySeconds, value: 1}'}]\n",
		"namePrefix: new-", "namespace: moved", "replicas:", "  - name: web", "    count: '7'",
		"patches:", "  - target: {kind: Deployment}", "    patch: |", "      - {op: replace, path: /spec/minReadySeconds, value: 9}",
	).expect(t, map[string]string{
		"Deployment/moved/new-web-kept metadata.namespace":   `"moved" at apps.yaml:12`,
		"Deployment/moved/new-web-kept spec.replicas":        "7 at apps.yaml:15",
		"Deployment/moved/new-web-kept spec.minReadySeconds": "9 at apps.yaml:19",
	})
}

func TestImages(t *testing.T) {
	const mirrored = "images: [{name: web, newName: mirror/web, newTag: '2'}]\n"
	for _, c := range []struct{ own, images, want string }{
		{mirrored, "'web:3'", `"web:3" at apps.yaml:11`},
		{mirrored, "'web=*:3'", `"mirror/web:3" at apps.yaml:11`},
		{mirrored, "'web=host:5000/web:*'", `"host:5000/web:2" at apps.yaml:11`},
		{mirrored, "'db:9'", `"mirror/web:2" at web/kustomization.yaml:2`},
		{"imageTags: [{name: web, newTag: '2'}]\n", "'web:4', 'web:5@sha256:ab'", `"web:5@sha256:ab" at apps.yaml:11`},
		{"", "'web:$ARGOCD_APP_NAMESPACE-${ARGOCD_APP_REVISION_SHORT}$UNKNOWN'", `"web:shop-0000000" at apps.yaml:11`},
		// The entries are sorted, so that of app has had its turn when web gets that name.
		{"images: [{name: web, newName: app}]\n", "'app:9'", `"app:1" at web/kustomization.yaml:2`},
	} {
		edited(t, c.own, "images: ["+c.images+"]").expect(t, map[string]string{"Deployment/shop/web C.image": c.want})
	}
}

func TestLabelsAndAnnotations(t *testing.T) {
	const labels, set = "commonLabels: {tier: $ARGOCD_APP_PROJECT_NAME}", `"default" at apps.yaml:11`
	for _, c := range []struct {
		own                string
		options            []string
		template, selector string
	}{
		{"commonLabels: {tier: old}\n", []string{labels, "forceCommonLabels: true"}, set, set},
		{"", []string{labels, "labelWithoutSelector: true"}, "null", "null"},
		{"labels: [{pairs: {tier: old}}]\n", []string{labels, "labelWithoutSelector: true", "labelIncludeTemplates: true"}, set, "null"},
	} {
		edited(t, c.own, c.options...).expect(t, map[string]string{
			"Deployment/shop/web metadata.labels.tier":               set,
			"Deployment/shop/web spec.template.metadata.labels.tier": c.template,
			"Deployment/shop/web spec.selector.matchLabels.tier":     c.selector,
		})
	}
	const annotations = `commonAnnotations: {a: $$$ARGOCD_APP_SOURCE_PATH, b: '"quoted"'}`
	edited(t, "", annotations).expect(t, map[string]string{"Deployment/shop/web metadata.annotations": `{"a":"$$$ARGOCD_APP_SOURCE_PATH","b":"quoted"}`})
	edited(t, "", annotations, "commonAnnotationsEnvsubst: true").expect(t, map[string]string{"Deployment/shop/web metadata.annotations.a": `"$web"`})
}

func TestComponents(t *testing.T) {
	for own, options := range map[string][]string{
		"":                               {"components: [../parts/cache, ../parts/gone, 'https://git.example.com/a/b//c']", "ignoreMissingComponents: true"},
		"components: [../parts/cache]\n": {"components: [../parts/cache]"},
		"\n":                             {"components: ['../parts/*']"},
	} {
		got := edited(t, own, options...)
		got.expect(t, nil)
		got.expectObjects(t, "ConfigMap/shop/cache", "Deployment/shop/web")
	}
	edited(t, "", "components: [../parts/cach]").expectProblem(t, "argocd/path-not-found apps.yaml:11", `did you mean "../parts/cache"?`, "shop")
	edited(t, "", "components: ['https://git.example.com/a/b//c']").expectProblem(t, "source/not-fetched apps.yaml:11", "git.example.com/a/b", "shop")
}

func TestAFailureIsAtTheFieldThatCausesIt(t *testing.T) {
	for _, c := range []struct {
		own, place, text string
		options          []string
	}{
		{"commonLabels: {a: b}\n", "apps.yaml:11", "forceCommonLabels", []string{"commonLabels: {a: b}"}},
		{"labels: [{pairs: {a: b}}]\n", "apps.yaml:11", "forceCommonLabels", []string{"commonLabels: {a: c}", "labelWithoutSelector: true"}},
		{"commonAnnotations: {a: b}\n", "apps.yaml:11", "forceCommonAnnotations", []string{"commonAnnotations: {a: c}"}},
		{"", "apps.yaml:12", "only with labelWithoutSelector", []string{"commonLabels: {a: c}", "labelIncludeTemplates: true"}},
		{"", "apps.yaml:11", "sets nothing", []string{"images: [web]"}},
		{"", "apps.yaml:11", "no whole number", []string{"replicas: [{name: web, count: many}]"}},
		{"", "apps.yaml:11", "wbe", []string{"replicas: [{name: wbe, count: 1}]"}},
		{"", "apps.yaml:11", "no version", []string{"kubeVersion: latest"}},
		{"", "apps.yaml:11", "gone.yaml", []string{"patches: [{path: gone.yaml}]"}},
		{"", "apps.yaml:11", "/spec/a/b", []string{"patches: [{target: {kind: Deployment}, patch: '- {op: replace, path: /spec/a/b, value: 1}'}]"}},
		{"", "apps.yaml:10", "unable to parse", []string{"patches: [{target: {kind: Deployment}, patch: '[{op: remove, path: /spec}]'}]"}},
		{"bases: [../gone]\n", "web/kustomization.yaml:2", "gone", []string{"namePrefix: a-"}},
		{"resorces: []\n", "web/kustomization.yaml:2", "resorces", nil},
	} {
		got := edited(t, c.own, c.options...)
		got.expectProblem(t, "input/build-failed "+c.place, c.text, "shop")
		got.expectObjects(t)
		result := got.results[0]
		if !slices.Contains(result.Reads, result.Dirs[0]) || got.Problems[0].Digest == "" {
			t.Errorf("%s: the failure has the digest %q, and read %q", c.text, got.Problems[0].Digest, result.Reads)
		}
	}
	got := follow(t, app("web", toShop, from("web", "kustomize: {namespace: moved}")), files{"web/web.yaml": web})
	got.expectProblem(t, "input/build-failed apps.yaml:9", "no kustomization file", "shop", "moved")
}

func TestABarePathUnderPatchesIsAnErrorThatHidesNothing(t *testing.T) {
	for dir, place := range map[string]string{"web": "web/kustomization.yaml:1", "base": "base/kustomization.yaml:2"} {
		got := follow(t, app("web", toShop, from(dir)), files{
			"web/kustomization.yaml": "resources: [../base]\n", "base/kustomization.yaml": "resources: [a.yaml]\npatches: [b.yaml]\n",
			"base/a.yaml": configMap("a"), "base/b.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {patched: 'yes'}\n",
		})
		got.expectProblem(t, "input/build-failed "+place, "bare path", "shop")
		if len(got.Objects) != 1 {
			t.Fatalf("got %q", got.labels())
		}
		if at := manifest.FieldOf(got.Objects[0], "data", "patched").Locate(); at.File != "base/b.yaml" || at.Line != 4 {
			t.Errorf("the patch's value is at %v", at)
		}
	}
}

func TestABuildWithNoEditsIsThatOfTheWalk(t *testing.T) {
	f := newFixture(t, files{"base/web.yaml": web, "base/kustomization.yaml": "resources: [web.yaml]\n", "web/kustomization.yaml": "resources: [../base]\n"})
	tree := f.Repositories.Tree
	if _, err := kustomize.NewLoader(tree, tree.ReportPath).Load(filepath.Join(f.root, "web")).BuildFor(t.Context(), helm.Cluster{}); err != nil {
		t.Fatal(err)
	}
	before := worker.JobsDone()
	got := f.follow(t, app("a", toShop, from("web"))+app("b", "name: far, namespace: b", from("web", "kustomize: {version: v5}")))
	got.expectObjects(t, "Deployment/shop/web", "Deployment/b/web")
	if builds := worker.JobsDone() - before; builds != 0 {
		t.Errorf("%d more builds ran", builds)
	}
}

func TestEqualEditsShareABuildAndKeepTheirLines(t *testing.T) {
	f := newFixture(t, files{"web/web.yaml": web, "web/kustomization.yaml": "resources: [web.yaml]\n"})
	source := from("web", "kustomize: {replicas: [{name: web, count: 4}], commonLabels: {in: $ARGOCD_APP_NAMESPACE}}")
	before := worker.JobsDone()
	got := f.follow(t, app("a", toShop, source)+app("b", "name: far, namespace: shop", source)+app("c", "name: far, namespace: c", source))
	for i, want := range []string{`"shop" at apps.yaml:10`, `"shop" at apps.yaml:20`, `"c" at apps.yaml:30`} {
		one := outcome{Input: got.results[i].Input}
		one.expect(t, map[string]string{one.labels()[0] + " metadata.labels.in": want})
	}
	if builds := worker.JobsDone() - before; builds != 2 {
		t.Errorf("%d builds ran, want 2", builds)
	}
}

func withChart() files {
	return files{
		"web/kustomization.yaml":     "helmCharts:\n  - name: web\n    kubeVersion: 1.29.0\n",
		"web/charts/web/Chart.yaml":  "apiVersion: v2\nname: web\nversion: 1.0.0\n",
		"web/charts/web/values.yaml": "{}\n",
		"web/charts/web/templates/a.yaml": configMap("a") +
			`data: {queues: "{{ .Capabilities.APIVersions.Has "example.com/v1" }}", minor: "{{ .Capabilities.KubeVersion.Minor }}"}`,
		"crds/queue.yaml":            crd("Queue", "Namespaced"),
		"outside/kustomization.yaml": "resources:\n  - ../crds/queue.yaml\n",
	}
}

func TestChartsSeeTheDestination(t *testing.T) {
	newFixture(t, withChart()).follow(t, app("a", toShop, from("web"))+app("b", "name: far, namespace: b", from("web"))+app("crds", "name: far", from("crds"))+
		app("c", "name: in-cluster, namespace: c", from("web", "kustomize: {kubeVersion: 1.31.0, apiVersions: [example.com/v1]}")),
	).expect(t, map[string]string{
		"ConfigMap/shop/a data": `{"minor":"29","queues":"false"}`,
		"ConfigMap/b/a data":    `{"minor":"29","queues":"true"}`,
		"ConfigMap/c/a data":    `{"minor":"31","queues":"true"}`,
	})
}

func TestBuildOptions(t *testing.T) {
	f := newFixture(t, withChart())
	apps := app("a", toShop, from("web")) + app("b", "name: far, namespace: b", from("web")) + app("c", "name: far", from("outside"))
	settings := func(options string) string {
		return configMap("argocd-cm") + "data: {kustomize.buildOptions: " + options + "}\n"
	}
	const operator = "apiVersion: argoproj.io/v1beta1\nkind: ArgoCD\nmetadata: {name: main}\n"
	for _, start := range []string{
		"", settings("--enable-helm --load-restrictor LoadRestrictionsNone"), settings("'${OPTIONS}'"),
		settings("--enable-helm=true") + "---\n" + operator + "spec: {kustomizeBuildOptions: --load-restrictor=LoadRestrictionsNone}\n",
	} {
		f.follow(t, start+apps).expect(t, nil)
	}
	f.follow(t, settings("--load_restrictor none --enable-helm=false")+apps).expectProblem(t, "argocd/build-option apps.yaml:4", "--enable-helm")
	got := f.follow(t, operator+app("c", "name: far", from("outside")))
	got.expectProblem(t, "argocd/build-option apps.yaml:3", "--load-restrictor")
	if at := got.Problems[0].Related[0].Location; at.File != "outside/kustomization.yaml" || at.Line != 2 {
		t.Errorf("the entry is at %v", at)
	}
}
