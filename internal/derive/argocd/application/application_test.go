package application

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/manifest"
)

func TestWhatArgoRefusesYieldsNothing(t *testing.T) {
	good := "  sources:\n    - {repoURL: " + fleet + ", path: web, ref: own}\n"
	for _, c := range []struct{ spec, place, text string }{
		{"", "5", "has no source"},
		{"  source: {path: web}\n", "7", "no repoURL"},
		{"  source:\n    repoURL: " + fleet + "\n    ref: values\n", "7", "neither a path nor a chart"},
		{from(`""`), "9", `is the path "."`},
		{good + "    - {repoURL: " + fleet + "}\n", "9", "no path, chart or ref"},
		{good + "    - {repoURL: https://charts.example.com, chart: db}\n", "9", "no targetRevision"},
		{good + "    - {repoURL: " + fleet + ", ref: own}\n", "9", `two sources with the ref "own"`},
		{good + "    - {repoURL: " + fleet + ", ref: my.values}\n", "9", "only letters"},
		{good + "    - {repoURL: " + fleet + ", path: web, plugin: {}, directory: {recurse: true}}\n", "9", "both directory and plugin"},
		{from("web", "helm: {valuesObject: {enabled: false}}", "kustomize: {namePrefix: a-}"), "11", "both helm and kustomize"},
	} {
		got := follow(t, app("web", toShop, c.spec), files{"web/web.yaml": web})
		got.expectProblem(t, "argocd/invalid-object apps.yaml:"+c.place, c.text, "shop")
		got.expectObjects(t)
	}
}

func TestAnInvalidDestinationMarksNothing(t *testing.T) {
	for destination, text := range map[string]string{"namespace: shop": "neither", "name: a, server: https://a.example.com": "both"} {
		follow(t, app("web", destination, from("web")), nil).expectProblem(t, "argocd/invalid-object apps.yaml:6", text)
	}
}

func TestAMissingPathStopsOnlyItsSource(t *testing.T) {
	for path, text := range map[string]string{
		"apps/shopp": `did you mean "apps/shop"?`, "/apps/shop": "is absolute", "../other": "leads outside", "apps/shop/a.yaml": "is a file",
	} {
		sources := fmt.Sprintf("  sources:\n    - {repoURL: %s, path: %s}\n    - {repoURL: %[1]s, path: apps/shop}\n", fleet, path)
		got := follow(t, app("web", toShop, sources), files{"apps/shop/a.yaml": configMap("a")})
		got.expectProblem(t, "argocd/path-not-found apps.yaml:8", text, "shop")
		got.expectObjects(t, "ConfigMap/shop/a")
	}
}

func TestTheToolOfASource(t *testing.T) {
	f := newFixture(t, files{
		"both/kustomization.yaml": "kind: Kustomization\napiVersion: kustomize.config.k8s.io/v1beta1\nnamePrefix: built-\nresources: [a.yaml]\n",
		"both/a.yaml":             configMap("a"),
		"both/Chart.yaml":         "apiVersion: v2\nname: both\nversion: 1.0.0\nkubeVersion: '>1.0.0'\n",
	})
	for block, want := range map[string]string{
		"":                                   "built-a",
		"helm: {valueFiles: [], values: ''}": "built-a",
		"directory: {recurse: false, jsonnet: {}}": "built-a",
		"plugin: null":               "built-a",
		"directory: {recurse: true}": "a",
		"directory: {exclude: none}": "a",
	} {
		f.follow(t, app("web", toShop, from("both", block, "kustomize: {forceCommonLabels: true}"))).expectObjects(t, "ConfigMap/shop/"+want)
	}
}

func TestWhatNeedsAProgramIsNotFollowed(t *testing.T) {
	f := newFixture(t, files{"web/main.jsonnet": "{}", "web/a.yaml": configMap("a")})
	f.follow(t, app("web", toShop, from("web", "plugin: {}"))).expectProblem(t, "argocd/not-followed apps.yaml:10", "plugin", "shop")

	remote := "  source:\n    repoURL: https://git.example.com/far\n    targetRevision: v1\n    path: web\n    plugin: {name: vault}\n"
	f.follow(t, app("web", toShop, remote)).expectProblem(t, "argocd/not-followed apps.yaml:11", "plugin", "shop")

	got := f.follow(t, app("web", "name: in-cluster", from("web", "directory: {include: '*.jsonnet'}")))
	got.expectProblem(t, "argocd/not-followed apps.yaml:9", "web/main.jsonnet", "")
	if want := filepath.Join(f.root, "web", "main.jsonnet"); !slices.Contains(got.results[0].Reads, want) {
		t.Errorf("it read %q, so a walk would report %s again", got.results[0].Reads, want)
	}
	f.follow(t, app("web", toShop, from("web"))).expectObjects(t, "ConfigMap/shop/a")
	f.follow(t, app("web", toShop, from("web", "directory: {exclude: main.*}"))).expect(t, nil)
}

func TestTheLastSourceWins(t *testing.T) {
	sources := fmt.Sprintf("  sources:\n    - {repoURL: %s, path: one}\n    - {repoURL: %[1]s, ref: values}\n    - {repoURL: %[1]s, path: two}\n", fleet)
	const role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: "
	got := follow(t, app("web", toShop, from("unused")+sources), files{
		"one/all.yaml":  configMap("a") + "---\n" + configMap("b") + "---\n" + configMap("c") + "---\n" + role + "{name: r, namespace: x}\n",
		"two/all.yaml":  configMap("a, namespace: shop") + "---\n" + configMap("b, annotations: {argocd.argoproj.io/hook: Skip}") + "---\n" + role + "{name: r}\n",
		"two/more.yaml": configMap("a"),
	})
	// The two copies of one source are left for the inventory to report.
	got.expectObjects(t, "ConfigMap/shop/c", "ConfigMap/shop/a", "ClusterRole/r", "ConfigMap/shop/a")
	got.expect(t, map[string]string{"ConfigMap/shop/a metadata.name": `"a" at two/all.yaml:3`})
}

func TestHooks(t *testing.T) {
	for annotations, isCreated := range map[string]bool{
		"argocd.argoproj.io/hook: PreSync":                              true,
		"argocd.argoproj.io/hook: 'SyncFail, PostSync'":                 true,
		"argocd.argoproj.io/hook: 'Skip,Sync'":                          true,
		"argocd.argoproj.io/hook: Sync, helm.sh/hook: test":             true,
		"argocd.argoproj.io/hook: presync, helm.sh/hook: pre-upgrade":   true,
		"argocd.argoproj.io/hook: PreDelete, helm.sh/hook: pre-install": true,
		"helm.sh/hook: 'pre-delete, post-install'":                      true,
		"helm.sh/hook: crd-install":                                     true,
		"argocd.argoproj.io/sync-wave: '3'":                             true,
		"argocd.argoproj.io/hook: Skip, helm.sh/hook: pre-install":      false,
		"argocd.argoproj.io/hook: SyncFail":                             false,
		"argocd.argoproj.io/hook: PostDelete":                           false,
		"argocd.argoproj.io/hook: ''":                                   false,
		"helm.sh/hook: test":                                            false,
		"helm.sh/hook: pre-rollback":                                    false,
	} {
		job := "# Source: web/templates/job.yaml\napiVersion: batch/v1\nkind: Job\nmetadata: {generateName: job-, annotations: {" + annotations + "}}\n"
		got := follow(t, app("web", toShop, from("web")), files{"web/job.yaml": job})
		if created := len(got.Objects) == 1 && !got.Objects[0].IdleHook; created != isCreated {
			t.Errorf("with %s the objects are %q", annotations, got.labels())
		}
	}
}

func crd(kind, scope string) string {
	return fmt.Sprintf("---\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: %ss.example.com}\n"+
		"spec: {group: example.com, scope: %s, names: {kind: %s}, versions: [{name: v1, served: true}]}\n", strings.ToLower(kind), scope, kind)
}

func custom(kind, metadata string) string {
	return "---\napiVersion: example.com/v1\nkind: " + kind + "\nmetadata: {name: " + metadata + "}\n"
}

func TestNamespaces(t *testing.T) {
	f := newFixture(t, files{
		"web/all.yaml":  custom("Issuer", "a") + custom("Issuer", "b, namespace: x") + custom("Other", "c") + custom("Queue", "d, namespace: own"),
		"bare/all.yaml": custom("Issuer", "a") + custom("Other", "c") + custom("Queue", "d") + "---\n" + configMap("e"),
		"crds/all.yaml": crd("Issuer", "Cluster") + crd("Queue", "Namespaced"),
	})
	crds := app("crds", "name: in-cluster", from("crds"))
	got := f.follow(t, app("web", toShop, from("web"))+crds)
	got.expect(t, map[string]string{
		"Issuer/a metadata": `{"name":"a"}`, "Issuer/b metadata": `{"name":"b"}`, "Other/shop/c kind": `"Other"`, "Queue/own/d kind": `"Queue"`,
	})
	f.follow(t, app("web", "name: in-cluster", from("bare"))+crds).expectProblem(t, "argocd/missing-namespace apps.yaml:6", "Queue/d and 1 more")
	// The CRDs of one cluster say nothing about another.
	f.follow(t, app("web", "name: far", from("bare"))+crds).expectProblem(t, "argocd/missing-namespace apps.yaml:6", "ConfigMap/e has")
}

func TestCreateNamespace(t *testing.T) {
	const creates = "  syncPolicy:\n    syncOptions: [CreateNamespace=true]\n"
	f := newFixture(t, files{"none/notes.txt": "", "own/ns.yaml": "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n"})
	plain := app("a", toShop, from("none")+creates)
	got := f.follow(t, plain+app("b", toShop, from("none")+creates+"    managedNamespaceMetadata:\n      labels: {mesh: enabled}\n"))
	got.expectObjects(t, "Namespace/shop")
	got.expect(t, map[string]string{
		"Namespace/shop metadata.labels.mesh": `"enabled" at apps.yaml:24`, "Namespace/shop metadata.name": `"shop" at apps.yaml:17`,
	})
	got = f.follow(t, plain+app("b", toShop, from("own")))
	got.expectObjects(t, "Namespace/shop")
	got.expect(t, map[string]string{"Namespace/shop metadata.name": `"shop" at own/ns.yaml:3`})
}

func TestDirectory(t *testing.T) {
	f := newFixture(t, files{
		"web/.a.yml":        configMap("a"),
		"web/b.json":        `{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}]}`,
		"web/c/deep/c.yaml": configMap("c"),
		"web/d.sealed":      configMap("d"),
		"web/e.yaml":        "-> ../common/e.txt",
		"web/gone.yaml":     "-> nowhere.yaml",
		"web/linked":        "-> ../common",
		"web/marked.yaml":   configMap("f") + "data: {a: '+argocd:skip-file-rendering'\n",
		"web/values.yaml":   "replicas: 3\n",
		"common/e.txt":      configMap("e"),
	})
	for options, want := range map[string]string{
		"":                                      "a b e",
		"recurse: true":                         "a b c e",
		"recurse: true, include: '*.yaml'":      "c e",
		"recurse: true, include: '**/*.yaml'":   "c",
		"include: '{b,e}.*', exclude: '*.json'": "e",
		"disableExtensionFilter: true, include: '[bd].*'": "b d",
		"include: '['": "",
		"exclude: '['": "a b e",
	} {
		var labels []string
		for name := range strings.FieldsSeq(want) {
			labels = append(labels, "ConfigMap/shop/"+name)
		}
		got := f.follow(t, app("web", toShop, from("web", "directory: {"+options+"}")))
		got.expect(t, nil)
		got.expectObjects(t, labels...)
	}
	result := f.follow(t, app("web", toShop, from("web", "directory: {include: e.yaml}"))).results[0]
	if !slices.Equal(result.Reads, []string{filepath.Join(f.root, "common", "e.txt")}) || !slices.Equal(result.Dirs, []string{filepath.Join(f.root, "web")}) {
		t.Errorf("it read %q in %q", result.Reads, result.Dirs)
	}
}

func TestAFileThatCannotBeReadMarksTheDestination(t *testing.T) {
	for text, want := range map[string]string{
		configMap("b") + "data: [\n": "input/parse-error web/b.yaml:4",
		"-> b.yaml":                  "input/unreadable web/b.yaml:1",
		"-> ../../other/README.md":   "input/unreadable web/b.yaml:1",
	} {
		got := follow(t, app("web", toShop, from("web")), files{"web/a.yaml": configMap("a"), "web/b.yaml": text})
		got.expectProblem(t, want, "", "shop")
		got.expectObjects(t, "ConfigMap/shop/a")
	}
}

func TestFilesOfAnotherRepositoryAreReportedAtThePath(t *testing.T) {
	f := newFixture(t, files{
		"other/plain/web.yaml": web, "other/built/web.yaml": web, "other/built/kustomization.yaml": "resources: [web.yaml]\n",
		"other/broken/a.yaml": configMap("a") + "data: [\n",
	})
	elsewhere := func(path string) string { return strings.Replace(from(path), fleet, other, 1) }
	for _, path := range []string{"plain", "built"} {
		got := f.follow(t, app("a", toShop, elsewhere(path))+app("b", "name: in-cluster, namespace: b", elsewhere(path)))
		got.expect(t, map[string]string{"Deployment/shop/web spec.replicas": "2 at apps.yaml:9", "Deployment/b/web spec.replicas": "2 at apps.yaml:18"})
		if o := got.Objects[0]; !o.Remote || o.Origin.Start().File != "apps.yaml" || len(got.results[0].Reads) > 0 {
			t.Errorf("%s: remote %t, starts at %v, read %q", path, o.Remote, o.Origin.Start(), got.results[0].Reads)
		}
	}
	f.follow(t, app("a", toShop, elsewhere("broken"))).expectProblem(t, "input/parse-error apps.yaml:9", "", "shop")
}

func TestOverrideFiles(t *testing.T) {
	f := newFixture(t, files{
		"web/web.yaml":                web,
		"web/kustomization.yaml":      "resources: [web.yaml]\n",
		"web/.argocd-source.yaml":     "path: elsewhere\nkustomize:\n  images: ['web:2']\n  commonAnnotations: {all: file}\n  nameSuffix: null\n",
		"web/.argocd-source-one.yaml": "kustomize:\n  replicas:\n    - name: web\n      count: 5\n  images: ['web:3']\n",
		"web/.argocd-source-two.yaml": "# nothing\n",
		"web/.argocd-source-hlm.yaml": "\nhelm: {releaseName: a}\n",
		"web/.argocd-source-bad.yaml": "\nkustomize: [images]\n",
	})
	source := from("web", "kustomize:", "  nameSuffix: -x", "  images: ['web=mirror/web']", "  commonAnnotations: {own: app}")
	f.follow(t, app("one", toShop, source)).expect(t, map[string]string{
		"Deployment/shop/web-x C.image":                  `"web:3" at web/.argocd-source-one.yaml:5`,
		"Deployment/shop/web-x spec.replicas":            "5 at web/.argocd-source-one.yaml:4",
		"Deployment/shop/web-x metadata.annotations.all": `"file" at web/.argocd-source.yaml:4`,
		"Deployment/shop/web-x metadata.annotations.own": `"app" at apps.yaml:13`,
	})
	f.follow(t, app("two", toShop, source)).expect(t, map[string]string{"Deployment/shop/web-x C.image": `"web:2" at web/.argocd-source.yaml:3`})
	f.follow(t, app("hlm", toShop, source)).expectProblem(t, "argocd/invalid-object apps.yaml:10", "both helm and kustomize", "shop")
	f.follow(t, app("bad", toShop, source)).expectProblem(t, "input/build-failed web/.argocd-source-bad.yaml:2", "is a list", "shop")
}

func TestAChartWithOverridesAndHooks(t *testing.T) {
	source := from("web", "helm:", "  parameters: [{name: a, value: dropped}]", "  valuesObject: {a: own, b: $ARGOCD_APP_NAME}")
	got := follow(t, app("web", toShop, source), files{
		"web/Chart.yaml":          "apiVersion: v2\nname: web\nversion: 1.0.0\n",
		"web/.argocd-source.yaml": "helm:\n  parameters:\n    - name: c\n      value: $ARGOCD_APP_NAME\n",
		"web/templates/a.yaml":    configMap("a") + "data:\n  a: {{ .Values.a }}\n  b: {{ .Values.b }}\n  c: {{ .Values.c }}\n",
		"web/templates/test.yaml": configMap("test, annotations: {helm.sh/hook: test}"),
	})
	got.expectObjects(t, "ConfigMap/shop/a")
	got.expect(t, map[string]string{
		"ConfigMap/shop/a data.a": `"own" at apps.yaml:12`,
		"ConfigMap/shop/a data.b": `"$ARGOCD_APP_NAME"`,
		"ConfigMap/shop/a data.c": `"web" at web/.argocd-source.yaml:4`,
	})
}

func TestAnOverrideOfHelmValues(t *testing.T) {
	target := valueOf(map[string]any{"helm": map[string]any{"releaseName": "a", "valuesObject": map[string]any{"gone": 1, "kept": 2}}})
	patch := withForceStringSpelt(valueOf(map[string]any{"helm": map[string]any{
		"releaseName": nil, "valuesObject": map[string]any{"gone": nil}, "parameters": []any{map[string]any{"forcestring": true}},
	}}))
	merged := mergePatch(target, patch, nil).Get("helm")
	if merged.Get("releaseName").Str() != "a" || merged.Get("valuesObject").String() != `{"kept":2}` ||
		!merged.At(manifest.Path{"parameters", 0, "forceString"}).IsTrue() {
		t.Errorf("merged: %s", merged)
	}
}

func TestATokenInTheURLIsNeverShown(t *testing.T) {
	f := newFixture(t, files{"web/web.yaml": web, "web/kustomization.yaml": "resources: [web.yaml]\n"})
	const source = "  source: {repoURL: 'https://bot:hunter2@git.example.com/fleet', path: %s, kustomize: {" +
		"commonAnnotationsEnvsubst: true, commonAnnotations: {from: $ARGOCD_APP_SOURCE_REPO_URL}}}\n"
	from := f.follow(t, app("web", toShop, fmt.Sprintf(source, "web"))).field(t, "Deployment/shop/web metadata.annotations.from")
	failed := f.follow(t, app("web", toShop, fmt.Sprintf(source, "wob")))
	if shown := from.Locate().Excerpt + failed.Problems[0].Location.Excerpt; from.Str() != fleet || strings.Contains(shown, "hunter2") {
		t.Errorf("the annotation is %s, and the excerpts are %q", from, shown)
	}
}

func TestAnObstacleQuotesNoValuesBesideIt(t *testing.T) {
	f := newFixture(t, files{"web/kustomization.yaml": "resources: []\n", "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n"})
	for _, source := range []string{
		"  source: {repoURL: " + fleet + ", path: gone, helm: {valuesObject: {password: hunter2}}}\n",
		"  source: {repoURL: 'bot:hunter2@registry.example.com', chart: web}\n",
		from("chart", "helm: {valueFiles: [gone.yaml], parameters: [{name: password, value: hunter2}]}"),
		from("web", "kustomize: {components: [gone, 'https://git.example.com/a//b?token=hunter2']}"),
		from("web", "kustomize: {components: [gone], patches: [{patch: 'stringData: {a: hunter2}'}]}"),
	} {
		if got := f.follow(t, app("web", toShop, source)); len(got.Problems) != 1 || strings.Contains(got.Problems[0].Location.Excerpt, "hunter2") {
			t.Errorf("%s: the problems are %+v", source, got.Problems)
		}
	}
}

func TestAFieldOfTheWrongTypeIsNotTakenForMissing(t *testing.T) {
	f := newFixture(t, files{"web/web.yaml": web, "over/.argocd-source.yaml": "helm:\n  parameters: {a: b}\n"})
	for _, c := range []struct{ spec, start, text string }{
		{from("web", "helm: {valueFiles: prod.yaml}"), "argocd/invalid-object apps.yaml:10", "spec.source.helm.valueFiles that is a string, not a list"},
		{from("web", "helm: {parameters: [a=b]}"), "argocd/invalid-object apps.yaml:10", "parameters[0] that is a string, not a mapping"},
		{from("web", "kustomize: [{images: []}]"), "argocd/invalid-object apps.yaml:10", "kustomize that is a list, not a mapping"},
		{from("web", "directory: {recurse: 'true'}"), "argocd/invalid-object apps.yaml:10", "recurse that is a string"},
		{"  sources: {repoURL: " + fleet + ", path: web}\n", "argocd/invalid-object apps.yaml:7", "sources that is a mapping, not a list"},
		{from("over"), "argocd/invalid-object over/.argocd-source.yaml:2", "parameters that is a mapping, not a list"},
		{from("web", "directory: {recurse: '${DEEP}'}"), "argocd/not-followed apps.yaml:10", "recurse is not known"},
	} {
		got := f.follow(t, app("web", toShop, c.spec))
		got.expectProblem(t, c.start, c.text, "shop")
		got.expectObjects(t)
	}
	f.follow(t, app("web", toShop, from("web", "helm: {valueFiles: null, parameters: null}", "kustomize: null"))).expect(t, nil)
}

func TestAPackagedChartIsADirectoryLikeAnother(t *testing.T) {
	f := newFixture(t, files{
		"other/web/Chart.yaml":              "apiVersion: v2\nname: web\nversion: 1.0.0\n",
		"other/web/templates/a.yaml":        configMap("'{{ .Release.Name }}'"),
		"other/web/plain/b.yaml":            configMap("b"),
		"other/web/.argocd-source-own.yaml": "helm: {releaseName: overridden}\n",
	})
	source := "  source:\n    repoURL: " + other + "\n    chart: web\n    targetRevision: 1.0.0\n"
	f.follow(t, app("web", toShop, source)).expectObjects(t, "ConfigMap/shop/web")
	f.follow(t, app("own", toShop, source)).expectObjects(t, "ConfigMap/shop/overridden")
	raw := f.follow(t, app("web", toShop, source+"    directory: {recurse: true, include: 'plain/*'}\n"))
	raw.expect(t, map[string]string{"ConfigMap/shop/b metadata.name": `"b" at apps.yaml:9`})
	built := f.follow(t, app("web", toShop, source+"    kustomize: {namePrefix: a-}\n"))
	built.expectProblem(t, "input/build-failed apps.yaml:9", `"web" has no kustomization file`, "shop")
	missing := f.follow(t, app("web", toShop, strings.Replace(source, other, "https://charts.example.com", 1)+"    directory: {recurse: true}\n"))
	missing.expectProblem(t, "source/not-fetched apps.yaml:8", "", "shop")
}
