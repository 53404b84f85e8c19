package kustomize

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

func TestNothingIsFetched(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	const plugin = "transformers: [t.yaml]\n-- mid/t.yaml --\napiVersion: builtin\nmetadata: {name: t}\n"
	for _, text := range []string{
		"resources: [URL/a.yaml]", "resources: ['URL/org/repo.git//dir?ref=v1']", "Resources: [URL/a.yaml]", "bases: [git::URL/org/repo]",
		"components: [URL/org/repo//dir]", "crds: [URL/a]", "configurations: [URL/a]", "openapi: {path: URL/a}",
		"patches: [{path: URL/a}]", "patchesStrategicMerge: [URL/a]", "patchesJson6902: [{path: URL/a, target: {name: a}}]",
		"replacements: [{path: URL/a}]", "configMapGenerator: [{name: a, files: [k=URL/a]}]", "secretGenerator: [{name: a, envs: [URL/a]}]",
		"configMapGenerator: [{name: a, env: URL/a}]", "generators: [URL/a]", "transformers: [URL/org/repo]", "validators: [URL/a]",
		"transformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, path: URL/a}']",
		plugin + "kind: PatchStrategicMergeTransformer\npaths: [URL/a]", plugin + "kind: ValueAddTransformer\ntargetFilePath: URL/a",
		plugin + "kind: ReplacementTransformer\nreplacements: [{path: URL/a}]",
		// The URL exists only once another kustomization has patched the transformer.
		"transformers: [../t]\n-- t/kustomization.yaml --\nresources: [t.yaml]\n" +
			`patches: [{target: {name: t}, patch: '[{"op": "add", "path": "/path", "value": "URL/a"}]'}]` +
			"\n-- t/t.yaml --\n{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}}",
	} {
		url := strings.Replace(server.URL, "//", "//user:hunter2@", 1)
		in := build(t, "-- prod/kustomization.yaml --\nresources: [../mid]\n-- mid/kustomization.yaml --\n"+strings.ReplaceAll(text, "URL", url))
		want := manifest.RuleNotFetched
		if strings.Contains(text, "../t") {
			want = manifest.RuleBuildFailed
		}
		if len(in.Problems) != 1 || in.Problems[0].Rule != want || len(in.Gaps) == 0 && !in.Problems[0].Lost || requests.Load() > 0 {
			t.Errorf("%s\n%d requests: %+v", text, requests.Load(), in)
		}
		if strings.Contains(fmt.Sprintf("%+v", in), "hunter2") {
			t.Errorf("%s\nthe password is quoted: %+v", text, in)
		}
	}
}

// buildWithRemotes builds repo/prod. Beside that repository, NAME/ stands in for https://example.com/team/NAME.
func buildWithRemotes(t *testing.T, archive string) manifest.Input {
	t.Helper()
	_, dir := unpack(t, archive)
	root := filepath.Join(dir, "repo")
	loader := loaderIn(root)
	resolver := &remote.Resolver{Tree: loader.source}
	for _, name := range []string{"lib", "deeper", "files"} {
		resolver.StandIns = append(resolver.StandIns, remote.StandIn{
			URL: "https://example.com/team/" + name, Tree: source.New(source.Options{Root: root, Allow: []string{dir}}), Path: filepath.Join(dir, name),
		})
	}
	in, err := loader.WithRemotes(resolver).Load(filepath.Join(root, "prod")).BuildFor(t.Context(), helm.Cluster{})
	if err != nil {
		t.Fatal(err)
	}
	return in.Input
}

// outline lists a build's objects, its problems, and the namespaces of its gaps.
func outline(in manifest.Input) []string {
	var lines []string
	for _, o := range in.Objects {
		lines = append(lines, manifest.WithoutHash(o.Label()))
	}
	for _, p := range in.Problems {
		lines = append(lines, fmt.Sprintf("%s %s:%d", p.Rule, p.Location.File, p.Location.Line))
	}
	for _, gap := range in.Gaps {
		lines = append(lines, fmt.Sprintf("%s in %q", gap.Reason, gap.Namespace))
	}
	slices.Sort(lines)
	return lines
}

func checkOutline(t *testing.T, in manifest.Input, want ...string) {
	t.Helper()
	slices.Sort(want)
	if diff := cmp.Diff(want, outline(in)); diff != "" {
		t.Errorf("(-want +got)\n%s\n%+v", diff, in.Problems)
	}
}

func inLib(archive string) string { return strings.ReplaceAll("\n"+archive, "\n-- ", "\n-- lib/") }

func TestARemoteBaseIsBuiltAndTraced(t *testing.T) {
	in := buildWithRemotes(t, inLib(base)+`
-- lib/deploy/kustomization.yaml --
resources:
- ../base
- git@example.com:team/deeper.git
configMapGenerator: [{name: settings, literals: [a=b]}]
-- deeper/kustomization.yaml --
resources: [a.yaml]
-- deeper/a.yaml --
{apiVersion: v1, kind: Service, metadata: {name: a}}
-- lib/big/kustomization.yaml --
kind: Component
apiVersion: kustomize.config.k8s.io/v1alpha1
images: [{name: app, newTag: "2"}]
-- files/v1/b.yaml --
{apiVersion: v1, kind: Service, metadata: {name: b}}
-- files/patch --
{apiVersion: v1, kind: Service, metadata: {name: b}, spec: {type: NodePort}}
-- repo/prod/kustomization.yaml --
namespace: shop
resources:
- https://example.com/team/lib//deploy?ref=v1
- https://example.com/team/files/v1/b.yaml
components:
- https://example.com/team/lib/big?ref=v1
patches:
- path: https://example.com/team/files/patch
replicas: [{name: web, count: 5}]
`)
	checkOutline(t, in, "ConfigMap/shop/settings", "Deployment/shop/web", "Service/shop/a", "Service/shop/b")
	for _, test := range []struct{ object, path, value, place string }{
		{"Deployment", "spec.replicas", "5", "prod/kustomization.yaml:9 "},
		{"Deployment", "C.app.resources.requests.cpu", "100m", "prod/kustomization.yaml:3 in example.com/team/lib/base/web.yaml:15"},
		{"Deployment", "C.app.image", "app:2", "prod/kustomization.yaml:6 in example.com/team/lib/big/kustomization.yaml:3"},
		{"ConfigMap", "data.a", "b", "prod/kustomization.yaml:3 in example.com/team/lib/deploy/kustomization.yaml:4"},
		{"Service/a", "metadata.name", "a", "prod/kustomization.yaml:3 in example.com/team/deeper/a.yaml:1"},
		{"Service/b", "spec.type", "NodePort", "prod/kustomization.yaml:8 in example.com/team/files/patch:1"},
	} {
		o := find(t, in, test.object)
		spot := manifest.Spot{Path: pathTo(o, test.path)}
		at := o.Origin.Locate(spot)
		if got := fmt.Sprintf("%s:%d %s", at.File, at.Line, at.Note); got != test.place || o.Value.At(spot.Path).Text() != test.value {
			t.Errorf("%s is %s at %s, want %s at %s", test.path, o.Value.At(spot.Path), got, test.value, test.place)
		}
		if isOurs := at.Note == ""; o.IsRemoteAt(spot) == isOurs {
			t.Errorf("%s: remote is %v", test.path, isOurs)
		}
	}
}

func TestARemoteThatCannotBeBuilt(t *testing.T) {
	const uses = "-- repo/prod/kustomization.yaml --\nresources:\n- "
	const lib = "https://example.com/team/lib//a\n-- lib/a/kustomization.yaml --\n"
	const object = "{apiVersion: v1, kind: Service, metadata: {name: a}}\n"
	for text, want := range map[string]string{
		"file:///srv/lib//a":                                                              "on the machine that builds it",
		"https://example.com/team/lib//../deeper":                                         "leads outside its repository",
		strings.Replace(lib, "//a", "//gone", 1):                                          `"gone" of the repository https://example.com/team/lib at HEAD does not exist`,
		strings.Replace(lib, "//a", "//.", 1):                                             "is not a directory with a kustomization file",
		lib + "resources: [../../repo/a.yaml]\n-- repo/a.yaml --\n":                       "leads outside the repository or chart that names it",
		lib + "resources: [../../deeper]\n-- deeper/kustomization.yaml --\n":              "leads outside the repository or chart that names it",
		lib + "resources: [../b.yaml]\n-- lib/b.yaml --\n" + object:                       "which kustomize never allows in a remote base",
		lib + "resources: ['https://example.com/team/lib//a']":                            "leads back to this kustomization",
		lib + "resources: [gone.yaml]":                                                    `example.com/team/lib/a/kustomization.yaml:1: "gone.yaml" does not exist`,
		"https://example.com/team/files/a.yaml\n-- files/a.yaml --\n<html>Sign in</html>": "example.com/team/files/a.yaml:1: the document is",
	} {
		p := failure(t, buildWithRemotes(t, uses+text))
		if p.Location.File != "prod/kustomization.yaml" || p.Location.Line != 2 || !strings.Contains(p.Message, want) {
			t.Errorf("%s\n got %s: %s\nwant %s", text, p.Location, p.Message, want)
		}
	}
}

func TestABuildGoesOnWithoutAMissingRemote(t *testing.T) {
	const (
		gone    = "https://example.com/team/gone//a?ref=v1"
		mid     = "-- mid/kustomization.yaml --\nnamespace: inner\nresources: ['" + gone + "']\n"
		prod    = "-- prod/kustomization.yaml --\n"
		warning = "source/not-fetched mid/kustomization.yaml:2"
		patch   = "patches: [{patch: '{apiVersion: v1, kind: Service, metadata: {name: theirs}}'}]\n"

		application = "-- prod/app.yaml --\n{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop}}"
	)
	for name, test := range map[string]struct {
		files string
		want  []string
	}{
		"its own namespace": {mid + prod + "resources: [../base, ../mid]", []string{"Deployment/web", warning, `not-fetched in "inner"`}},
		"the outermost namespace": {
			mid + prod + "resources: [../base, ../mid]\nnamespace: shop", []string{"Deployment/shop/web", warning, `not-fetched in "shop"`},
		},
		"no namespace": {
			prod + "resources: [../base, '" + gone + "']", []string{"Deployment/web", "source/not-fetched prod/kustomization.yaml:1", `not-fetched in ""`},
		},
		"a namespace from a component": {
			mid + prod + "resources: [../mid]\ncomponents: [../c]\n-- c/kustomization.yaml --\nkind: Component\nnamespace: other",
			[]string{warning, `not-fetched in ""`},
		},
		"used twice": {
			mid + prod + "resources: [../a, ../b]\n-- a/kustomization.yaml --\n{namespace: a, resources: [../mid]}\n" +
				"-- b/kustomization.yaml --\n{namespace: b, resources: [../mid]}",
			[]string{warning, `not-fetched in "a"`, `not-fetched in "b"`},
		},
		"a patch for it": {mid + patch + prod + "resources: [../base, ../mid]", []string{"Deployment/web", warning, `not-fetched in "inner"`}},
		"a sibling that builds alone": {
			mid + patch + prod + "resources: [../shop, ../mid]\nsortOptions: {order: fifo}\n" +
				"-- shop/kustomization.yaml --\n{namespace: shop, namePrefix: x-, resources: [../base]}",
			[]string{"Deployment/shop/x-web", warning, `not-fetched in "inner"`},
		},
		"a sibling that does not": {
			mid + prod + "resources: [../shop, ../mid]\n-- shop/kustomization.yaml --\nnamespace: shop\nresources: [../base]\n" + patch,
			[]string{warning, `not-fetched in "inner"`, `not-fetched in "shop"`},
		},
		"a sibling that needs another's var": {
			mid + patch + prod + "resources: [../shop, ../vars, ../mid]\n-- shop/kustomization.yaml --\n" +
				"{namespace: shop, commonAnnotations: {size: $(SIZE)}, resources: [../base]}\n-- vars/kustomization.yaml --\n" +
				"{namespace: v, resources: [../base], vars: [{name: SIZE, objref: {apiVersion: apps/v1, kind: Deployment, name: web}}]}",
			[]string{"Deployment/v/web", warning, `not-fetched in "inner"`, `not-fetched in "shop"`},
		},
		"a patch that loses the rest": {
			mid + prod + "resources: [../base, ../mid]\n" + patch, []string{warning, `not-fetched in "inner"`, `not-fetched in ""`},
		},
		"applications survive it": {
			mid + prod + "resources: [../base, ../mid, app.yaml]\nnamespace: argocd\nnamePrefix: x-\nreplicas: [{name: theirs, count: 2}]\n" +
				"configMapGenerator: [{name: theirs, behavior: merge}]\n" + patch + application,
			[]string{"Application/argocd/x-shop", warning, `not-fetched in "argocd"`},
		},
		"unless they may copy a value": {
			mid + prod + "resources: [../mid, app.yaml]\nnamespace: argocd\n" + patch +
				"replacements: [{source: {kind: Application}, targets: [{select: {kind: Application}, fieldPaths: [metadata.name]}]}]\n" + application,
			[]string{warning, `not-fetched in "argocd"`},
		},
		"a fault of our own": {
			mid + prod + "resources: [../base, ../mid, gone.yaml]", []string{"Deployment/web", warning, "input/build-failed prod/kustomization.yaml:1"},
		},
	} {
		t.Run(name, func(t *testing.T) { checkOutline(t, build(t, base+test.files), test.want...) })
	}
}

func TestAFileFromOutsideIsBuilt(t *testing.T) {
	in := build(t, base+"-- prod/kustomization.yaml --\nnamespace: shop\nresources:\n- ../base/web.yaml\n")
	checkOutline(t, in, "Deployment/shop/web", "input/build-option prod/kustomization.yaml:3")
}

func TestABuildGoesOnWithoutAPlugin(t *testing.T) {
	const (
		prod    = "-- prod/kustomization.yaml --\nnamespace: shop\nresources: [../base]\n"
		uses    = prod + "generators: [g.yaml]\n-- prod/g.yaml --\n"
		ksops   = "{apiVersion: viaduct.ai/v1, kind: ksops, metadata: {name: g}, files: [s.yaml]}\n"
		other   = "{apiVersion: example.com/v1, kind: Other, metadata: {name: g}}\n"
		web     = "Deployment/shop/web"
		warning = "input/unrendered prod/kustomization.yaml:3"
		gap     = `unrendered in "shop"`
		secrets = `generated-secrets in "shop"`
	)
	for name, test := range map[string]struct {
		files string
		want  []string
	}{
		"ksops":                {uses + ksops + "-- prod/s.yaml --\n{kind: Secret}", []string{web, secrets}},
		"ksops with a pod":     {uses + ksops + "-- prod/s.yaml --\n{kind: Deployment}", []string{web, warning, gap}},
		"ksops with a patch":   {prod + "generators: ['" + ksops + "']\npatches: [{patch: '{apiVersion: v1, kind: Secret, metadata: {name: s}}'}]", []string{warning, secrets, gap}},
		"another generator":    {uses + other, []string{web, warning, gap}},
		"a transformer inline": {prod + "transformers: ['" + other + "']", []string{web, warning, gap}},
		"beside a built-in one": {
			uses + other + "---\n{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: kept}, literals: [a=b]}",
			[]string{web, "ConfigMap/shop/kept", warning, gap},
		},
		"from a directory": {
			prod + "transformers: [../t]\n-- t/kustomization.yaml --\nresources: [t.yaml]\n-- t/t.yaml --\n" + other, []string{web, warning, gap},
		},
	} {
		t.Run(name, func(t *testing.T) { checkOutline(t, build(t, base+test.files), test.want...) })
	}
}

func TestABuildThatFailsWithoutAPluginSaysWhy(t *testing.T) {
	in := build(t, base+`
-- prod/kustomization.yaml --
resources: [../base]
generators: ['{apiVersion: viaduct.ai/v1, kind: ksops, metadata: {name: g}}']
replicas: [{name: typo, count: 2}]
`)
	if len(in.Problems) != 1 || len(in.Problems[0].Related) != 1 {
		t.Fatalf("%+v", in.Problems)
	}
	if cause := in.Problems[0].Related[0]; cause.Location.Line != 3 || !strings.Contains(cause.Message, "typo") {
		t.Errorf("%+v", cause)
	}
}

func TestAMisplacedURLKeepsItsToken(t *testing.T) {
	const lib = "https://user:hunter2@example.com/team/lib//base"
	for _, text := range []string{
		"resources: ['oci://user:hunter2@example.com/a']", "resources: ['user:hunter2@example.com/a/b']",
		"resources: ['example.com/a/b?token=hunter2']", "patches: [{path: 'ssh://user:hunter2@example.com/a'}]",
		"components: ['" + lib + "']", "resources: ['" + lib + "', ../outside.yaml]",
	} {
		for _, above := range []string{"", "resources: [../mid]\n-- repo/mid/kustomization.yaml --\n"} {
			in := buildWithRemotes(t, inLib(base)+"-- repo/outside.yaml --\n-- repo/prod/kustomization.yaml --\n"+above+text)
			if len(in.Problems) != 1 || strings.Contains(fmt.Sprintf("%+v", in.Problems), "hunter2") {
				t.Errorf("%s\n%+v", above+text, in.Problems)
			}
		}
	}
}
