package chart_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/manifest"
)

const valuesFiles = `
-- repo/charts/web/web.yaml --
{last: web}
-- repo/envs/a.yaml --
{last: a, a: 1}
-- repo/envs/z.yaml --
{last: z}
-- repo/envs/deep/c.yaml --
{last: c}
-- repo/motd.txt --
a,b
-- published/far.yaml --
{last: far}
`

// withRef is an Application whose helm is on line 10, and whose second source has the ref "values".
func withRef(helm, second string) string {
	return header + "  sources:\n  - repoURL: https://charts.example.com\n    chart: web\n    targetRevision: 1.x\n    helm: {" + helm + "}\n" +
		"  - {ref: values, " + second + "}\n"
}

func TestValues(t *testing.T) {
	own := "repoURL: '" + fleet + "'"
	for name, test := range map[string]struct{ application, want string }{
		"from the chart":          {local + lines("valueFiles: [../../envs/z.yaml, $ARGOCD_APP_NAME.yaml]"), `{"last":"web"}`},
		"at the first place":      {local + lines("valueFiles: [/envs/a.yaml, /envs/z.yaml, ../../envs/./a.yaml]"), `{"a":1,"last":"z"}`},
		"a glob":                  {local + lines("valueFiles: ['/envs/*.yaml']"), `{"a":1,"last":"z"}`},
		"listed after a glob":     {local + lines("valueFiles: ['/envs/*.yaml', /envs/a.yaml]"), `{"a":1,"last":"a"}`},
		"deeper matches are last": {local + lines("valueFiles: ['/envs/**/*.yaml']"), `{"a":1,"last":"c"}`},
		"missing ones":            {local + lines("valueFiles: [no.yaml, 'no/*.yaml']", "ignoreMissingValueFiles: true"), `{}`},
		"a URL":                   {local + lines("valueFiles: ['https://charts.example.com/far.yaml']"), `{"last":"far"}`},
		"a ref starts at its top": {withRef("valueFiles: ['$values/envs/z*']", own), `{"last":"z"}`},
		"a ref by assumption":     {withRef("valueFiles: [$values/envs/z.yaml]", "repoURL: 'https://git.example.com/fork'"), `{"last":"z"}`},
		"an object beats a text":  {local + lines("values: 'text: 1'", "valuesObject: {object: 1}"), `{"object":1}`},
		"even an empty one":       {local + lines("values: 'text: 1'", "valuesObject: {}"), `{}`},
		"one item of a list":      {local + lines("values: 'l: [a, b]'", "parameters: [{name: 'l[1]', value: 'c,d'}]"), `{"l":["a","c,d"]}`},
		"strings beat the others": {local + lines("parameters: [{name: a, value: '1', forceString: true}, {name: a, value: '2'}]"), `{"a":"1"}`},
		"files beat strings": {
			withRef("fileParameters: [{name: a, path: no.txt}, {name: a, path: $values/motd.txt}], parameters: [{name: a, forceString: true}]", own), `{"a":"a,b\n"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if f := follow(t, test.application+valuesFiles); f.fact("values") != test.want || f.summary() != "" {
				t.Errorf("got %s, want %s\n%s", f.fact("values"), test.want, f.summary())
			}
		})
	}
}

func TestObstacles(t *testing.T) {
	const (
		notFound = "argocd/path-not-found at web.yaml:"
		failed   = `build-failed in "shop"…input/build-failed at web.yaml:8: Application/argocd/web cannot be rendered: `
		template = "-- repo/charts/web/templates/more.yaml --\n"
	)
	own := "repoURL: '" + fleet + "'"
	files := func(names string) string { return lines("valueFiles: [" + names + "]") }
	for name, test := range map[string]struct{ application, want string }{
		"a slip":                 {local + files("smal.yaml"), notFound + `11…did you mean "small.yaml"?…build-failed in "shop"`},
		"not in a remote chart":  {published + files("/envs/a.yaml"), notFound + "11…is not in the stand-in for https://charts.example.com"},
		"out of a remote chart":  {published + files("../far.yaml"), notFound + "11…leads outside"},
		"out of the repository":  {local + files("/../repo/envs/a.yaml") + lines("ignoreMissingValueFiles: true"), notFound + "11…leads outside this repository"},
		"a glob that leaves it":  {local + files("'../../../*/far.yaml'"), notFound + "11…leads outside this repository"},
		"a directory":            {local + files("''") + lines("ignoreMissingValueFiles: true"), notFound + "11…is a directory"},
		"no match":               {local + files("'*.yml'"), notFound + "11…matches no file"},
		"no pattern":             {local + files("'[a'"), notFound + "11…is not a valid pattern"},
		"no file parameter":      {local + lines("fileParameters: [{name: a, path: no.txt}]", "ignoreMissingValueFiles: true"), notFound + "11…file parameter"},
		"no such ref":            {withRef("valueFiles: [$valeus/envs/a.yaml], ignoreMissingValueFiles: true", own), notFound + "10…did you mean $values?"},
		"a ref to a chart":       {withRef("valueFiles: [$values/small.yaml]", "repoURL: 'https://x.example.com', chart: web, targetRevision: '1'"), notFound + "10"},
		"a ref that is far":      {withRef("valueFiles: [$values/no.yaml]", "repoURL: 'https://git.example.com/far'"), "source/not-fetched at web.yaml:11"},
		"a URL that is far":      {local + files("'https://ci:hunter2@x.example.com/v.yaml?hunter2'"), `source/not-fetched at web.yaml:11…not-fetched in "shop"`},
		"a token beside a slip":  {local + files("no.yaml, 'https://ci:hunter2@x.example.com/v.yaml'"), notFound + "11"},
		"a version not known":    {strings.Replace(strings.Replace(published, "1.x", "'{{v}}'", 1), "charts.", "x.", 1), "argocd/not-followed at web.yaml:7"},
		"a name not known":       {local + lines("releaseName: '{{name}}'"), "argocd/not-followed at web.yaml:11"},
		"values as a mapping":    {local + lines("values: {password: hunter2}"), "argocd/invalid-object at web.yaml:11…use valuesObject"},
		"a broken file":          {local + files("bad.yaml") + "-- repo/charts/web/bad.yaml --\na: 1\nb: 2\n c: 3\n", failed + "…see charts/web/bad.yaml:3"},
		"a broken text":          {local + lines("values: |", "  a: 1", "  b: hunter2", "   c: 3"), failed + "…see web.yaml:14"},
		"a broken parameter":     {local + lines("parameters: [{name: a, value: '{a},hunter2}'}]"), failed + "…see web.yaml:11"},
		"a parameter that jars":  {local + lines("values: 'a: 1'", "parameters: [{name: a.b, value: hunter2}]"), failed + "--set a.b…see web.yaml:12"},
		"a long name":            {local + lines("releaseName: "+strings.Repeat("a", 54)), failed + "release name"},
		"no version":             {local + lines("kubeVersion: latest"), failed + "…see web.yaml:11"},
		"a version that is old":  {local + lines("kubeVersion: '1.19'"), failed + "the chart requires kubeVersion"},
		"no chart":               {strings.Replace(local, "charts/web", "envs", 1) + lines("skipCrds: true"), failed + "envs has no Chart.yaml"},
		"a schema":               {local + "-- repo/charts/web/values.schema.json --\n{\"required\": [\"a\"]}\n", failed + "values don't meet"},
		"a template":             {local + lines("values: 'password: hunter2'") + template + "\n{{ fail .Values.password }}\n", failed + "…see charts/web/templates/more.yaml:2"},
		"a lookup":               {local + template + `{{ (lookup "v1" "Secret" "a" "b").data.key }}`, failed + "…where lookup finds nothing"},
		"an API that may be had": {local + template + `{{ if not (.Capabilities.APIVersions.Has "x.example.com/v1") }}{{ fail "no" }}{{ end }}`, "argocd/not-followed at web.yaml:8"},
		"an API that is not listed": {
			local + lines("apiVersions: [v1]") + template + `{{ if not (.Capabilities.APIVersions.Has "x.example.com/v1") }}{{ fail "no" }}{{ end }}`, failed,
		},
		"a plugin's file":           {local + files("'secrets://s.yaml'"), `unseen-values in "shop"…valueFiles[0]`},
		"an encrypted file":         {local + files("s.yaml") + "-- repo/charts/web/s.yaml --\na: ENC[AES256_GCM,data:x]\n", `unseen-values in "shop"`},
		"a failure they could cure": {local + files("'secrets://s.yaml'") + template + `{{ required "no" .Values.key }}`, "argocd/not-followed at web.yaml:11"},
		"a dependency": {
			local + "-- repo/charts/web/requirements.yaml --\ndependencies:\n- {name: db, version: 1.0.0, repository: 'https://x.example.com'}\n",
			`source/not-fetched at charts/web/requirements.yaml:2…not-fetched in "shop"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := follow(t, test.application+valuesFiles)
			holds(t, f.summary(), test.want)
			if slices.ContainsFunc(f.Problems, func(p manifest.Problem) bool { return p.Lost || p.Digest == "" }) {
				t.Errorf("a problem is lost, or has no digest: %+v", f.Problems)
			}
		})
	}
}

func TestOptions(t *testing.T) {
	const test = "-- repo/charts/web/templates/test.yaml --\n" +
		"{apiVersion: v1, kind: Pod, metadata: {name: t, annotations: {helm.sh/hook: test, argocd.argoproj.io/hook: PostSync}}}\n"
	for options, want := range map[string]string{
		"version: v3":                           "shop/web v1.34.3 +++- true true",
		"releaseName: a\n      namespace: b":    "b/a v1.34.3 +++- true true",
		"skipCrds: true\n      skipTests: true": "shop/web v1.34.3 ++-- false false",
		"kubeVersion: v1.30.2-eks-1":            "shop/web v1.30.2 +++- true true",
		"apiVersions: [example.org/v1]":         "shop/web v1.34.3 +--+ true true",
	} {
		f := follow(t, local+lines(options)+test)
		pod := f.find("Pod")
		got := fmt.Sprintln(f.fact("release"), f.fact("version"), f.fact("apis"), f.find("CustomResourceDefinition") != nil, pod != nil && !pod.IdleHook)
		if got != want+"\n" {
			t.Errorf("%s: got %swant %s", options, got, want)
		}
	}
	unchecked := follow(t, local+lines("skipSchemaValidation: true")+"-- repo/charts/web/values.schema.json --\n{\"required\": [\"a\"]}\n")
	holds(t, unchecked.fact("release"), "shop/web")
}

func TestAChartOfARegistry(t *testing.T) {
	for _, url := range []string{"registry.example.com/charts", "oci://registry.example.com/charts", "oci://registry.example.com/charts/web"} {
		holds(t, follow(t, strings.Replace(published, "https://charts.example.com", url, 1)).fact("release"), "shop/web")
	}
}

func TestAFindingPointsAtTheValue(t *testing.T) {
	for name, test := range map[string]struct{ application, want string }{
		"the chart's own": {local, "charts/web/values.yaml:1"},
		"a file":          {local + lines("valueFiles: [small.yaml]"), "charts/web/small.yaml:1"},
		"a ref's file":    {withRef("valueFiles: [$values/v.yaml]", "repoURL: '"+fleet+"'") + "-- repo/v.yaml --\n\nreplicas: 3\n", "v.yaml:2"},
		"a remote's file": {published + lines("valueFiles: [small.yaml]"), "web.yaml:8"},
		"an object":       {published + lines("valueFiles: [small.yaml]", "valuesObject:", "  other: 5", "  replicas: 5"), "web.yaml:14"},
		"a text":          {published + lines("values: |", "  other: 3", "  replicas: 3"), "web.yaml:13"},
		"a parameter":     {local + lines("values: 'replicas: 3'", "parameters:", "- name: replicas", "  value: '3'", "- {name: b, value: '3'}"), "web.yaml:14"},
		"an override": {
			local + "-- repo/charts/web/.argocd-source.yaml --\nhelm:\n  parameters:\n  - {name: replicas, value: '3'}\n", "charts/web/.argocd-source.yaml:3",
		},
	} {
		t.Run(name, func(t *testing.T) {
			at := manifest.FieldOf(follow(t, test.application).find("Deployment"), "spec", "replicas").Locate()
			if got := fmt.Sprintf("%s:%d", at.File, at.Line); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestAChartThatFailsHasReadItsFiles(t *testing.T) {
	f := follow(t, local+lines("valueFiles: [no.yaml, /envs/a.yaml, 'https://charts.example.com/far.yaml']")+valuesFiles)
	want := []string{filepath.Join(f.root, "charts/web"), filepath.Join(f.root, "envs/a.yaml")}
	if got := slices.Compact(slices.Sorted(slices.Values(f.Reads))); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestATextThatTheSchemaRefusesIsNotShown(t *testing.T) {
	const schema = "-- repo/charts/web/values.schema.json --\n" + `{"properties": {"password": {"pattern": "^.{20}"}}}` + "\n"
	got := follow(t, local+lines("valuesObject:", "  password: it's hunter2")+schema)
	if len(got.Problems) != 1 || !strings.HasSuffix(got.Problems[0].Message, "at '/password': the value does not match pattern '^.{20}'") {
		t.Errorf("the problems are %+v", got.Problems)
	}
}
