package kustomize

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/manifest-audit/audit/internal/manifest"
)

func TestLocate(t *testing.T) {
	tests := []struct {
		name, files, object string
		want                map[string]string
	}{
		{"the kustomization's own fields", `
-- prod/kustomization.yaml --
resources: [../base]
namespace: shop
namePrefix: prod-
nameSuffix: -v2
replicas:
  - name: web
    count: 6
images:
  - {name: app, newTag: "7"}
labels:
  - pairs: {tier: gold}
commonAnnotations: {owner: us}
`, "Deployment/prod-web-v2", map[string]string{
			"spec.replicas":                "prod/kustomization.yaml:7 6",
			"metadata.namespace":           "prod/kustomization.yaml:2 shop",
			"metadata.name":                "base/web.yaml:4 web",
			"metadata.labels.tier":         "prod/kustomization.yaml:11 gold",
			"metadata.labels.app":          "base/web.yaml:5 web",
			"metadata.annotations.owner":   "prod/kustomization.yaml:12 us",
			"C.app.image":                  `prod/kustomization.yaml:9 "7"`,
			"C.proxy.image":                "base/web.yaml:18 proxy:1",
			"C.app.resources.requests.cpu": "base/web.yaml:15 100m",
			"C.app.resources.limits.cpu":   "base/web.yaml:13 resources",
		}},
		{"a merge patch that reorders containers and repeats a value", `
-- prod/kustomization.yaml --
resources: [../base]
patches: [{path: size.yaml}]
-- prod/size.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: proxy
          resources:
            requests: {cpu: 300m}
            limits: null
        - name: added
          image: added:1
`, "Deployment/web", map[string]string{
			"spec.replicas":                  "prod/size.yaml:5 2",
			"kind":                           "base/web.yaml:2 Deployment",
			"C.proxy.resources.requests.cpu": "prod/size.yaml:11 300m",
			"C.proxy.resources.limits.cpu":   "prod/size.yaml:12 null",
			"C.proxy.name":                   "base/web.yaml:17 proxy",
			"C.proxy":                        "base/web.yaml:17 name",
			"C.app.resources.requests.cpu":   "base/web.yaml:15 100m",
			"C.added.resources":              "prod/size.yaml:13 name",
		}},
		{"inline patches of both kinds, where an index means another container than it does in the base", `
-- prod/kustomization.yaml --
resources: [../base]
patches:
  - target: {labelSelector: app=web}
    patch: |-
      kind: Any
      metadata: {name: any}
      spec:
        template:
          spec:
            containers:
              - {name: proxy, image: "proxy:2"}
  - target: {kind: Deployment, name: "w.*"}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/resources/requests/cpu
        value: 100m
      - op: add
        path: /spec/template/spec/containers/0
        value: {name: first, resources: {requests: {cpu: 100m}}}
      - {op: remove, path: /spec/template/spec/containers/2/resources/requests/memory}
      - {op: add, path: /spec/template/spec/containers/-, value: {name: last}}
  - target: {name: other}
    patch: '[{"op": "replace", "path": "/spec/replicas", "value": 2}]'
`, "Deployment/web", map[string]string{
			"C.proxy.image":                   `prod/kustomization.yaml:11 "proxy:2"`,
			"C.proxy.resources.requests.cpu":  "prod/kustomization.yaml:16 100m",
			"C.first.resources.requests.cpu":  "prod/kustomization.yaml:19 100m",
			"C.last.name":                     "prod/kustomization.yaml:21 last",
			"C.app.resources.requests.cpu":    "base/web.yaml:15 100m",
			"C.app.resources.requests.memory": "prod/kustomization.yaml:20 /spec/template/spec/containers/2/resources/requests/memory",
			"spec.replicas":                   "base/web.yaml:7 2",
		}},
		{"a component, the deprecated fields and the last writer", `
-- ha/kustomization.yaml --
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patchesStrategicMerge:
  - |
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 5, paused: true}}
-- prod/kustomization.yaml --
bases: [../base]
components: [../ha]
patchesJson6902:
  - {path: ops.json, target: {kind: Deployment, name: web}}
-- prod/ops.json --
[
  {"op": "replace", "path": "/spec/replicas", "value": 5},
  {"op": "replace", "path": "/metadata/name", "value": "front"}
]
`, "Deployment/front", map[string]string{
			"spec.replicas": "prod/ops.json:2 5",
			"spec.paused":   "ha/kustomization.yaml:5 true",
			"metadata.name": `prod/ops.json:3 "front"`,
		}},
		{"one base included twice", `
-- a/kustomization.yaml --
{resources: [../base], namePrefix: a-, replicas: [{name: web, count: 3}]}
-- b/kustomization.yaml --
{resources: [../base], namePrefix: b-, replicas: [{name: web, count: 3}]}
-- prod/kustomization.yaml --
resources: [../a, ../b]
`, "Deployment/b-web", map[string]string{"spec.replicas": "b/kustomization.yaml:1 3"}},
		{"replacements, one of which renames the object", `
-- prod/kustomization.yaml --
resources: [../base, sizes.yaml]
replacements:
  - source: {kind: ConfigMap, name: sizes, fieldPath: data.cpu}
    targets:
      - select: {kind: Deployment}
        fieldPaths:
          - spec.template.spec.containers.[name=app].resources.requests.cpu
  - path: rename.yaml
-- prod/rename.yaml --
sourceValue: shop
targets: [{select: {name: web}}]
-- prod/sizes.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: sizes, annotations: {config.kubernetes.io/local-config: "true"}}
data: {cpu: 100m}
`, "Deployment/shop", map[string]string{
			"C.app.resources.requests.cpu":   "prod/kustomization.yaml:7 spec.template.spec.containers.[name=app].resources.requests.cpu",
			"C.proxy.resources.requests.cpu": "base/web.yaml:21 100m",
			"metadata.name":                  "prod/rename.yaml:1 shop",
		}},
		{"built-in transformers", `
-- prod/kustomization.yaml --
resources: [../base]
transformers: [all.yaml]
-- prod/all.yaml --
apiVersion: builtin
kind: ReplicaCountTransformer
metadata: {name: count}
replica: {name: web, count: 9}
fieldSpecs: [{path: spec/replicas, kind: Deployment}]
---
apiVersion: builtin
kind: LabelTransformer
metadata: {name: labels}
labels: {env: prod}
fieldSpecs: [{path: metadata/labels, create: true}]
---
apiVersion: builtin
kind: NamespaceTransformer
metadata: {name: place, namespace: shop}
`, "Deployment/web", map[string]string{
			"spec.replicas":       "prod/all.yaml:4 9",
			"metadata.labels.env": "prod/all.yaml:10 prod",
			"metadata.namespace":  "prod/all.yaml:15 shop",
		}},
		{"a generator and its merge", `
-- gen/kustomization.yaml --
configMapGenerator:
  - name: settings
    files: [a.txt]
    literals: [b=1]
-- gen/a.txt --
-- prod/kustomization.yaml --
resources: [../gen]
namePrefix: p-
configMapGenerator:
  - {name: settings, behavior: merge, envs: [more.env]}
-- prod/more.env --
b=2
`, "ConfigMap/p-settings-", map[string]string{
			"metadata.name": "gen/kustomization.yaml:2 settings",
			"data.b":        "prod/more.env:1 2",
		}},
		{"an item of a list", `
-- prod/kustomization.yaml --
resources: [list.yaml]
-- prod/list.yaml --
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: a}, spec: {hard: {pods: 1}}}
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: b}, spec: {hard: {pods: 1}}}
`, "ResourceQuota/b", map[string]string{"spec.hard.pods": "prod/list.yaml:5 1"}},
		{"a change that is not modelled", `
-- prod/kustomization.yaml --
resources: [../base]
transformers: [add.yaml]
-- prod/add.yaml --
apiVersion: builtin
kind: ValueAddTransformer
metadata: {name: add}
value: shop
targets: [{fieldPath: metadata/namespace}]
`, "Deployment/web", map[string]string{"metadata.namespace": "base/web.yaml:1"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			o := find(t, build(t, base+test.files), test.object)
			got := map[string]string{}
			for path := range test.want {
				got[path] = shown(o.Origin.Locate(manifest.Spot{Path: pathTo(o, path)}))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

// Every patch here writes the same value, and a twin build in which each writes its own line's number says who was last.
func TestLocateFindsTheLastWriter(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		var patches []string
		for i := range rapid.IntRange(1, 5).Draw(rt, "patches") {
			resources := `{"requests": {"cpu": "VALUE"}}`
			name, index := rapid.SampledFrom([]string{"app", "proxy", "extra"}).Draw(rt, "name"), rapid.IntRange(0, 1).Draw(rt, "index")
			at := fmt.Sprintf("/spec/template/spec/containers/%d", index)
			patches = append(patches, rapid.SampledFrom([]string{
				fmt.Sprintf(`{kind: D, metadata: {name: d}, spec: {template: {spec: {containers: [{name: %s, resources: %s}]}}}}`, name, resources),
				fmt.Sprintf(`[{"op": "replace", "path": "%s/resources/requests/cpu", "value": "VALUE"}]`, at),
				fmt.Sprintf(`[{"op": "replace", "path": "%s/resources", "value": %s}]`, at, resources),
				fmt.Sprintf(`[{"op": "add", "path": "%s", "value": {"name": "new%d", "resources": %s}}]`, at, i, resources),
			}).Draw(rt, "patch"))
		}
		files := func(value func(line int) string) string {
			return base + "-- prod/kustomization.yaml --\nresources: [../base]\npatches:\n" + lines(len(patches), func(i int) string {
				return fmt.Sprintf("- {target: {name: web}, patch: '%s'}", strings.Replace(patches[i], "VALUE", value(i+3), 1))
			})
		}
		o := find(t, build(t, files(func(int) string { return "100m" })), "Deployment")
		twin := find(t, build(t, files(func(line int) string { return fmt.Sprint("prod/kustomization.yaml:", line) })), "Deployment")
		for _, container := range twin.Value.Get("spec", "template", "spec", "containers").Items() {
			name, want := container.Get("name").Str(), container.Get("resources", "requests", "cpu").Str()
			if want == "100m" {
				want = map[string]string{"app": "base/web.yaml:15", "proxy": "base/web.yaml:21"}[name]
			}
			got := o.Origin.Locate(manifest.Spot{Path: pathTo(o, "C."+name+".resources.requests.cpu")})
			if shown(got) != want+" 100m" && shown(got) != want+` "100m"` {
				rt.Fatalf("%s is at %s, want %s", name, shown(got), want)
			}
		}
	})
}

func TestTraceLeavesForeignObjectsAlone(t *testing.T) {
	loader, dir := unpack(t, base+`
-- prod/kustomization.yaml --
resources: [../base, https://example.com/more.yaml]
namePrefix: p-
helmCharts: [{name: chart}]
`)
	rendered := func(name, origin string) *manifest.Object {
		value, _ := manifest.ValueOf(map[string]any{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": map[string]any{
			"name": name, "annotations": map[string]any{originAnnotation: origin},
		}})
		return manifest.NewObject(value, manifest.RenderedFrom("stdin"))
	}
	objects := []*manifest.Object{
		rendered("p-other", ""), rendered("p-web", "path: web.yaml\nrepo: https://example.com/repo\n"),
		rendered("p-chart", "configuredIn: kustomization.yaml\n"), rendered("renamed", "path: ../base/web.yaml\n"),
	}
	if err := loader.Trace(t.Context(), filepath.Join(dir, "prod"), objects, false); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, o := range objects {
		got = append(got, o.Origin.Start().File)
	}
	if diff := cmp.Diff([]string{"stdin", "stdin", "prod/kustomization.yaml", "base/web.yaml"}, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
