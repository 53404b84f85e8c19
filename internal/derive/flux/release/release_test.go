package release

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/manifest"
)

func TestValues(t *testing.T) {
	from := func(items string) string { return published + "  valuesFrom: [" + items + "]\n" }
	at := func(path, more string) string {
		return "{kind: ConfigMap, name: given, valuesKey: k, targetPath: " + path + more + "}"
	}
	const whole = "{kind: ConfigMap, name: given}"
	files := func(chart, list string) string {
		return strings.Replace(chart, "sourceRef", "valuesFiles: "+list+", sourceRef", 1)
	}
	const defaults = `"cpu":"100m","replicas":1`
	for spec, want := range map[string]string{
		from(whole) + "  values: {a: {b: 2}, cpu: null}\n" + configMap("  values.yaml: 'a: {b: 1, c: 1}'\n"):         `"a":{"b":2,"c":1},"replicas":1`,
		from(at("a.b", "")) + "  values: {a: {b: 2}}\n" + configMap("  k: '9'\n"):                                    `"a":{"b":9},` + defaults,
		from(at("a", "")) + "  values: {a: 2}\n" + configMap("  k: '9'\n"):                                           `"a":2,` + defaults,
		from(whole+","+at("a.b", "")) + "  values: {a: {b: 2}}\n" + configMap("  k: '9'\n  values.yaml: 'a: {}'\n"):  `"a":{"b":2},` + defaults,
		from(at("a", "")) + configMap("  k: '\"9\"'\n"):                                                              `"a":"9",` + defaults,
		from(at("a", ", literal: true")) + configMap("  k: '{x,y}'\n"):                                               `"a":"{x,y}",` + defaults,
		from(at(`'a[1].b\.c'`, "")) + configMap("  k: 'true'\n"):                                                     `"a":[null,{"b.c":true}],` + defaults,
		from("{kind: Secret, name: none, optional: true}, "+at("a", ", optional: true")) + configMap("  other: x\n"): defaults,
		from(whole) + configMap("  values.yaml: \"a: 1\\n---\\nb: 2\"\n"):                                            `"a":1,` + defaults,
		from(whole) + configMap("  values.yaml: '# nothing'\n"):                                                      defaults,
		files(published, "[small.yaml]"):                                                                             `"replicas":5`,
		files(published, "[values.yaml, small.yaml]"):                                                                `"cpu":"100m","replicas":5`,
		files(local, "[charts/web/small.yaml, prod.yaml]") + "-- repo/prod.yaml --\na: 1":                            `"a":1,"replicas":5`,
		files(local, "[values.yaml]"):                                                                                defaults,
		files(local, "[none.yaml], ignoreMissingValuesFiles: true"):                                                  ``,
	} {
		result := follow(t, header+spec)
		if got := find(t, result, "ConfigMap").Value.Get("data", "all").Str(); got != "{"+want+"}" || summary(result) != "" {
			t.Errorf("%s\ngave %s and %s, want {%s}", spec, got, summary(result), want)
		}
	}
	// Helm reads the numbers of a file as floats, and those of --set as integers.
	for spec, want := range map[string]string{published + "  values: {size: 1000000}\n": "1e+06", from(at("size", "")) + configMap("  k: '1000000'\n"): "1000000"} {
		if got := find(t, follow(t, header+spec), "ConfigMap").Value.Get("data", "size").Str(); got != want {
			t.Errorf("%s\ngave %s, want %s", spec, got, want)
		}
	}
}

func TestWhatStopsOrMarksARelease(t *testing.T) {
	const (
		given       = published + "  valuesFrom:\n  - {kind: ConfigMap, name: given}\n"
		setByGiven  = published + "  valuesFrom:\n  - {kind: ConfigMap, name: given, valuesKey: k, targetPath: a}\n"
		failed      = `input/build-failed at 3, build-failed in "shop"`
		unseen      = `unseen-values in "shop"`
		schema      = "-- published/web/values.schema.json --\n" + `{"properties": {"replicas": {"type": "integer"}}}`
		more        = "-- published/web/templates/more.yaml --\n"
		helpers     = "\n-- published/web/templates/_a.tpl --\n" + `{{ define "asks" }}{{ if not (.Capabilities.APIVersions.Has "a.io/v1") }}{{ fail "no" }}{{ end }}{{ end }}` + "\n"
		dependency  = "-- repo/charts/web/Chart.yaml --\napiVersion: v2\nname: web\nversion: 1.0.0\ndependencies: [{name: db, version: 1.0.0, repository: 'https://other.example.com'}]"
		unknownName = `flux/not-followed at 6, not-followed in ""`
	)
	mistake := func(rule string, line int) string {
		return fmt.Sprintf(`flux/%s at %d, build-failed in "shop"`, rule, line)
	}
	notFollowed := func(line int) string { return fmt.Sprintf(`flux/not-followed at %d, not-followed in "shop"`, line) }
	for spec, want := range map[string]string{
		"  interval: 1m\n": mistake("invalid-object", 4),
		published + "  chartRef: {kind: OCIRepository, name: web}\n":                     mistake("invalid-object", 6),
		"  chartRef: {kind: HelmChart, name: none}\n":                                    notFollowed(5),
		strings.Replace(published, "name: charts", "name: none", 1):                      notFollowed(5),
		strings.Replace(published, "chart: web", "chart: web, version: '${V}'", 1):       notFollowed(5),
		strings.Replace(published, "chart: web", "chart: other", 1):                      `source/not-fetched at 5, not-fetched in "shop"`,
		strings.Replace(local, "charts/web", "charts/wbe", 1):                            mistake("path-not-found", 5),
		strings.Replace(local, "charts/web", "charts", 1):                                mistake("path-not-found", 5),
		strings.Replace(published, "chart: web", "chart: web, valuesFiles: [a.yaml]", 1): mistake("path-not-found", 5),
		local + dependency:                                                                              `source/not-fetched at 4, not-fetched in "shop"`,
		published + "  targetNamespace: ${NS}\n":                                                        unknownName,
		published + "  values: [a]\n":                                                                   mistake("invalid-object", 6),
		given + configMap("  other: x\n"):                                                               mistake("invalid-object", 7),
		given + configMap("  values.yaml: 'a: ['\n"):                                                    mistake("invalid-object", 7),
		given + configMap("  values.yaml: text\n"):                                                      mistake("invalid-object", 7),
		setByGiven + configMap("  k: a,b\n"):                                                            mistake("invalid-object", 7),
		setByGiven + configMap("  k: 'x"+strings.Repeat(",a[65000][65000]=1", 5)+"'\n"):                 mistake("invalid-object", 7),
		published + "  values: {refuse: x}\n":                                                           failed,
		published + "  values: {replicas: many}\n" + schema:                                             failed,
		published + "  values: {replicas: many}\n  install: {disableSchemaValidation: true}\n" + schema: "",

		given: unseen,
		given + configMap("  values.yaml: ENC[AES256_GCM,data:a]\n"):                                         unseen,
		given + "  values: {refuse: x}\n":                                                                    notFollowed(7),
		given + more + "{{ if }}":                                                                            failed,
		setByGiven:                                                                                           "",
		strings.Replace(setByGiven, "Path: a", "Path: hidden", 1):                                            unseen,
		published + "  values: {hidden: 'shop.${DOMAIN}', a: '${A}'}\n":                                      "",
		published + "  values: {hidden: '${N}'}\n":                                                           unseen,
		published + "  values: {hidden: ['ENC[AES256_GCM,data:a]']}\n":                                       unseen,
		published + "  values:\n    replicas: ${N}\n" + schema:                                               notFollowed(7),
		published + more + `{{ (lookup "v1" "Secret" "a" "b").data | required "gone" }}`:                     notFollowed(3),
		published + more + `{{ if .Values.none }}{{ lookup "v1" "Secret" "a" "b" }}{{ end }}{{ fail "no" }}`: failed,
		published + more + `{{ .Capabilities.APIVersions.Has "a.io/v1" }}{{ .Capabilities.KubeVersion }}{{ required "give it" .Values.none }}`: failed,
		published + more + `{{ if not (has "a.io/v1" .Capabilities.APIVersions) }}{{ fail "no" }}{{ end }}`:                                    notFollowed(3),
		published + more + `{{ if semverCompare "<1.36-0" .Capabilities.KubeVersion.Version }}{{ fail "old" }}{{ end }}`:                       notFollowed(3),
		published + more + `{{ if semverCompare ">1.30-0" .Capabilities.KubeVersion.Version }}{{ fail "new" }}{{ end }}`:                       notFollowed(3),
		published + more + `{{ include "asks" . }}` + helpers:                                                                                  notFollowed(3),
		published + more + `{{/* lookup */}}{{ fail "no" }}` + "\n" + `{{ include "asks" . }}` + helpers:                                       failed,
	} {
		if result := follow(t, header+spec); summary(result) != want || (len(result.Objects) == 0) != (len(result.Problems) > 0) {
			t.Errorf("%s\ngave %d objects and %s, want %s: %+v", spec, len(result.Objects), summary(result), want, result.Problems)
		}
	}
	if got := summary(follow(t, header+"  interval: 1m\n", func(d *Deriver) { d.IsWhole = false })); got != notFollowed(4) {
		t.Errorf("in a partial target, a release with no chart gave %s", got)
	}
}

func TestAFailureNoticesEditsAndClaimsItsChart(t *testing.T) {
	const spec = header + local + "  valuesFrom: [{kind: ConfigMap, name: given}]\n  values: {refuse: x}\n"
	digests := map[string]bool{}
	for _, rest := range []string{configMap("  values.yaml: 'a: 1'\n"), configMap("  values.yaml: 'a: 2'\n"), configMap("  values.yaml: 'a: 2'\n") + "-- repo/charts/web/values.yaml --\nb: 1"} {
		result := follow(t, spec+rest)
		p := result.Problems[0]
		digests[p.Digest] = true
		if p.Lost || !strings.Contains(p.Message, "web/templates/web.yaml:15") || p.Related[0].Location.File != "charts/web/templates/web.yaml" ||
			!slices.ContainsFunc(result.Reads, func(path string) bool { return filepath.Base(path) == "web" }) {
			t.Errorf("%+v, reading %v", p, result.Reads)
		}
	}
	if len(digests) != 3 {
		t.Errorf("three inputs have the digests %v", digests)
	}
}

const hooksAndCRDs = `
-- published/web/templates/hooks.yaml --
{{- range list "pre-install" "Post-Upgrade" "test" "pre-delete" }}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: {{ lower . }}, annotations: {helm.sh/hook: {{ . }}}}, spec: {backoffLimit: 1}}
{{- end }}
-- published/web/crds/a.yaml --
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.a.io}}
---
{apiVersion: v1, kind: Pod, metadata: {name: stray}}
`

func TestWhatIsInstalled(t *testing.T) {
	const plain, withCRD = "ConfigMap/shop/values Deployment/shop/web", "ConfigMap/shop/values CustomResourceDefinition/shop/as.a.io Deployment/shop/web"
	const unhook = "  postRenderers: [{kustomize: {patches: [{target: {name: test}, patch: '- {op: remove, path: /metadata/annotations/helm.sh~1hook}'}]}}]\n"
	const hooks = " Job/shop/post-upgrade Job/shop/pre-install"
	for spec, want := range map[string]string{
		"": withCRD + hooks,
		"  install: {crds: Skip, disableHooks: true}\n":                  plain + " Job/shop/post-upgrade",
		"  install: {skipCRDs: true}\n  upgrade: {disableHooks: true}\n": plain + " Job/shop/pre-install",
		unhook: withCRD + hooks + " Job/shop/test",
		unhook + "  postRenderStrategy: separate\n": withCRD + hooks + " Job/shop/test",
		unhook + "  postRenderStrategy: nohooks\n":  withCRD + hooks,
	} {
		result := follow(t, header+published+spec+hooksAndCRDs)
		if got := labels(result); got != want {
			t.Errorf("%s\ngave %s %s\nwant %s", spec, got, summary(result), want)
		}
		if job := find(t, result, "Job"); job.HookQueue != "shop/web" || job.Value.Get("metadata", "labels", "helm.toolkit.fluxcd.io/name").Str() != "web" {
			t.Errorf("%s\ngave the hook %+v", spec, job)
		}
	}
	const created = published + "  targetNamespace: a-namespace-whose-name-alone-has-over-fifty-letters\n  install: {createNamespace: true}\n"
	result := follow(t, header+created)
	if name := find(t, result, "Deployment").Name; len(name) != 53 || !strings.HasPrefix(name, "a-namespace-whose-name-alone-has-over-fi-") {
		t.Errorf("the release is called %s", name)
	}
	if at := find(t, result, "Namespace").Origin.Locate(manifest.Spot{}); at.Line != 6 {
		t.Errorf("the Namespace is at %s", at)
	}
}

func TestChartReferences(t *testing.T) {
	source := func(kind, spec string) string {
		return fmt.Sprintf("  chartRef: {kind: %s, name: web}\n---\n{apiVersion: source.toolkit.fluxcd.io/v1, kind: %[1]s, metadata: {name: web, namespace: shop}, spec: %s}\n", kind, spec)
	}
	for spec, want := range map[string]string{
		source("OCIRepository", `{url: "oci://registry.example.com/web"}`):                                              "1",
		source("HelmChart", `{chart: web, valuesFiles: [small.yaml], sourceRef: {kind: HelmRepository, name: charts}}`): "5",
		`  chartRef: {kind: ExternalArtifact, name: web}
---
apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata: {name: all, namespace: shop}
spec:
  sources: [{alias: repo, kind: GitRepository, name: fleet}]
  artifacts: [{name: web, copy: [{from: "@repo/charts/web", to: "@artifact/"}, {from: "@repo/charts/web/small.yaml", to: "@artifact/web/values.yaml"}]}]
`: "5",
	} {
		if got := find(t, follow(t, header+spec), "Deployment").Value.Get("spec", "replicas").Text(); got != want {
			t.Errorf("%s\ngave %s replicas, want %s", spec, got, want)
		}
	}
}

func TestPlaces(t *testing.T) {
	replicas, ready := manifest.Path{"spec", "replicas"}, manifest.Path{"spec", "minReadySeconds"}
	image := manifest.Path{"spec", "template", "spec", "containers", 0, "image"}
	const renderers = `  values:
    replicas: 4
  postRenderers:
  - kustomize:
      patches:
      - target: {kind: Deployment}
        patch: |
          - op: replace
            path: /spec/minReadySeconds
            value: 9
  - kustomize:
      images:
      - {name: web, newTag: "2"}
`
	const older = `  postRenderers:
  - kustomize:
      patchesStrategicMerge:
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 6}}
      patchesJson6902:
      - target: {kind: Deployment, name: web}
        patch: [{op: add, path: /spec/minReadySeconds, value: 9}]
`
	beta := strings.Replace(header, "/v2", "/v2beta1", 1)
	const block = "  valuesFrom: [{kind: ConfigMap, name: given}]\n"
	for _, c := range []struct {
		text     string
		path     manifest.Path
		want     string
		isRemote bool
	}{
		{header + local, replicas, "charts/web/values.yaml:1:11", false},
		{header + local, ready, "charts/web/templates/web.yaml:1 rendered from this file, so the line is not known", false},
		{header + published, replicas, "all.yaml:3:18 in charts.example.com/web/values.yaml; to change it, set replicas in the release's values", true},
		{header + published, ready, "all.yaml:3:18 in charts.example.com/web/templates/web.yaml:1", true},
		{header + strings.Replace(local, "sourceRef", "valuesFiles: [charts/web/small.yaml], sourceRef", 1), replicas, "charts/web/small.yaml:1:11", false},
		{header + published + block + configMap("  values.yaml: |\n    other: 3\n    replicas: 3\n"), replicas, "all.yaml:14:15", false},
		{header + published + block + "  values: {replicas: 3}\n" + configMap("  values.yaml: 'replicas: 3'\n"), replicas, "all.yaml:7:22", false},
		{header + published + "  valuesFrom: [{kind: ConfigMap, name: given, valuesKey: k, targetPath: replicas}]\n" + configMap("  k: '3'\n"), replicas, "all.yaml:12:6", false},
		{header + published + renderers, replicas, "all.yaml:7:15", false},
		{header + published + renderers, ready, "all.yaml:15:20", false},
		{header + published + renderers, image, "all.yaml:18:29", false},
		{header + published + renderers, manifest.Path{"spec", "template"}, "all.yaml:3:18 in charts.example.com/web/templates/web.yaml:1", true},
		{beta + published + older, replicas, "all.yaml:9:89", false},
		{beta + published + older, ready, "all.yaml:12:63", false},
	} {
		web, spot := find(t, follow(t, c.text), "Deployment"), manifest.Spot{Path: c.path}
		at := web.Origin.Locate(spot)
		if got := strings.TrimSpace(at.String() + " " + at.Note); got != c.want || web.IsRemoteAt(spot) != c.isRemote || manifest.TemplateOf(web.Origin) == nil {
			t.Errorf("%s\nhas %s at %s, want %s; remote: %v", c.text, c.path, got, c.want, web.IsRemoteAt(spot))
		}
	}
}

func TestAPostRendererThatDoesNotFit(t *testing.T) {
	const start = published + "  postRenderers:\n  - kustomize:\n      patches:\n"
	for patch, want := range map[string]string{
		"      - target: {kind: Deployment}\n        patch: |\n          - {op: remove, path: /spec/none}\n":      "all.yaml:11: the patch's remove of /spec/none does not apply to Deployment/web",
		"      - patch: |\n          apiVersion: v1\n          kind: Service\n          metadata: {name: none}\n": "all.yaml:12: the patch is for Service/none, which is not among the resources",
		"      - patch: |\n          a: b\n          c: [\n":                                                      "all.yaml:11: ",
		"      - target: {name: '('}\n        patch: '- {op: remove, path: /spec}'\n":                             "all.yaml:7: error parsing regexp",
	} {
		result := follow(t, header+start+patch)
		if summary(result) != `input/build-failed at 3, build-failed in "shop"` || !strings.Contains(result.Problems[0].Message, want) {
			t.Errorf("%s\ngave %+v, want %s", patch, result.Problems, want)
		}
	}
}

func TestWhatASecretHoldsIsNeverShown(t *testing.T) {
	const from = header + published + "  valuesFrom: [{kind: Secret, name: given}]\n"
	const set = header + published + "  valuesFrom: [{kind: Secret, name: given, valuesKey: k, targetPath: refuse}]\n"
	for _, text := range []string{
		from + secret("  values.yaml: 'refuse: hunter2'\n"), from + secret("  values.yaml: 'a: *hunter2'\n"),
		from + secret("  values.yaml: |\n    cpu: hunter2's \"a\\b\"\n") + "-- published/web/values.schema.json --\n" + `{"properties": {"cpu": {"pattern": "^1"}}}`,
		set + secret("  k: hunter2\n"), set + secret("  k: a,hunter2\n"),
	} {
		if result := follow(t, text); len(result.Problems) != 1 || strings.Contains(fmt.Sprint(result.Problems[0].Message, result.Gaps), "hunter2") {
			t.Errorf("%s\ngave %+v", text, result.Problems)
		}
	}
	web := find(t, follow(t, from+secret("  values.yaml: |\n    cpu: hunter2\n")), "Deployment")
	at := web.Origin.Locate(manifest.Spot{Path: manifest.Path{"spec", "template", "spec", "containers", 0, "resources", "requests", "cpu"}})
	if !web.Value.MayContain("hunter2") || web.WithoutSecrets().MayContain("hunter2") || at.Line != 13 || at.Excerpt != "" {
		t.Errorf("%s, at %+v", web.WithoutSecrets(), at)
	}
}

func TestAFailureDeepInIncludesNamesItsCause(t *testing.T) {
	const deep = `{{ define "deep" }}{{ if lt . 20 }}{{ include "deep" (add1 .) }}{{ else }}{{ div 1 0 }}{{ end }}{{ end }}{{ include "deep" 0 }}`
	result := follow(t, header+published+"-- published/web/templates/more.yaml --\n"+deep)
	if len(result.Problems) != 1 || !strings.Contains(result.Problems[0].Message, "divide by zero") {
		t.Errorf("%+v", result.Problems)
	}
}
