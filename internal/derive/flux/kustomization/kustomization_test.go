package kustomization

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func TestEdits(t *testing.T) {
	for name, c := range map[string]struct {
		archive string
		want    map[string]string
	}{
		"names replace the kustomization's own": {`
  targetNamespace: blue
  namePrefix: a-
-- app/kustomization.yaml --
resources: [web.yaml]
Namespace: green
namePrefix: b-
nameSuffix: -c` + web, map[string]string{
			"Deployment metadata.name":      `"a-web-c" at app/web.yaml:3`,
			"Deployment metadata.namespace": `"blue" at sync.yaml:7`,
		}},
		"patches follow its own and precede replicas": {`
  patches:
    - target: {kind: Deployment}
      patch: |
        - {op: replace, path: /spec/replicas, value: 4}
        - {op: replace, path: /spec/paused, value: true}
-- app/kustomization.yaml --
resources: [web.yaml]
replicas: [{name: web, count: 5}]
patches:
  - {target: {kind: Deployment}, patch: '[{"op": "add", "path": "/spec/paused", "value": false}]'}` + web, map[string]string{
			"Deployment spec.paused":   `true at sync.yaml:11`,
			"Deployment spec.replicas": `5 at app/kustomization.yaml:2`,
		}},
		"a tag replaces a digest and keeps the name": {`
  images: [{name: web, newTag: "2"}]
-- app/kustomization.yaml --
resources: [web.yaml]
images: [{name: web, newName: example.com/web, digest: "sha256:0a"}]` + web, map[string]string{
			"Deployment C.image": `"example.com/web:2" at sync.yaml:7`,
		}},
		"a name keeps the tag, which may be a number": {`
  images: [{name: web, newName: example.com/web}]
-- app/kustomization.yaml --
resources: [web.yaml]
unknown: field
images: [{name: web, newTag: 3}]` + web, map[string]string{
			"Deployment C.image": `"example.com/web:3" at app/kustomization.yaml:3`,
		}},
		"components, and files from outside": {`
  components: [../gone, ../big]
  ignoreMissingComponents: true
-- big/kustomization.yaml --
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [../other/map.yaml]
replicas: [{name: web, count: 9}]
-- other/map.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: m, namespace: shop}}` + web, map[string]string{
			"Deployment spec.replicas": `9 at big/kustomization.yaml:4`,
			"ConfigMap metadata.name":  `"m" at other/map.yaml:1`,
		}},
		"a parent's patch of a patch, with a variable": {`
  postBuild:
    substitute: {MANY: "7"}
  patches:
    - target: {kind: Kustomization}
      patch: |
        - op: add
          path: /spec/patches
          value:
            - target: {kind: Deployment}
              patch: |
                - {op: add, path: /spec/replicas, value: ${MANY}}
                - {op: add, path: /spec/minReadySeconds, value: 1${MANY}}
                - {op: add, path: /spec/paused, value: true}
-- app/child.yaml --
` + header("child") + strings.Replace(web, "app/", "child/", 1), map[string]string{
			"Deployment spec.replicas":        `7 at sync.yaml:8`,
			"Deployment spec.minReadySeconds": `17 at sync.yaml:18`,
			"Deployment spec.paused":          `true at sync.yaml:19`,
		}},
		"patches of a beta version": {`
-- app/child.yaml --
` + strings.Replace(header("child"), "/v1", "/v1beta2", 1) + `  patchesStrategicMerge:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop}
      spec: {replicas: 3}
  patchesJson6902:
    - target: {kind: Deployment, name: web}
      patch:
        - {op: add, path: /spec/paused, value: true}` + strings.Replace(web, "app/", "child/", 1), map[string]string{
			"Deployment spec.replicas": `3 at app/child.yaml:11`,
			"Deployment spec.paused":   `true at app/child.yaml:15`,
		}},
	} {
		t.Run(name, func(t *testing.T) { follow(t, c.archive).expect(t, c.want) })
	}
}

func TestGeneratedKustomization(t *testing.T) {
	object := func(path, name string) string {
		return "-- app/" + path + ` --
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "` + name + `"}}
`
	}
	got := follow(t, object(".dot/a.yaml", "a")+object("deep/er/b.yml", "b")+object("c.json", "c")+object("own/d.yaml", "d")+object("own/e.yaml", "e")+`
-- app/own/kustomization.yaml --
resources: [d.yaml]
-- app/comments.yaml --
# nothing
-- app/kustomize.yaml --
{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization, metadata: {name: dropped}}
`)
	got.expect(t, nil)
	var names []string
	for _, o := range got.Objects {
		names = append(names, o.Name)
	}
	if want := []string{"a", "b", "d"}; !slices.Equal(names, want) {
		t.Errorf("objects are %q, want %q", names, want)
	}
	if reads := got.results[0].Reads; len(reads) != 6 || slices.Contains(reads, filepath.Join(got.root, "app", "own", "e.yaml")) {
		t.Errorf("it reads %q", reads)
	}
}

func TestNothingToBuild(t *testing.T) {
	for _, archive := range []string{"-- app/README.md --\n", "-- app/kustomization.yaml --\n# none\n", "-- app/kustomization.yaml --\nresources: []\n"} {
		got := follow(t, archive)
		got.expect(t, nil)
		if !got.results[0].IsFollowed() || len(got.Objects) > 0 {
			t.Errorf("%q gives %+v", archive, got.results[0])
		}
	}
}

func TestYieldsNothing(t *testing.T) {
	const listed = "-- app/kustomization.yaml --\nresources:\n  - web.yaml\n"
	const misaimed = "  patches:\n    - patch: |\n        kind: Job\n        metadata: {name: gone}\n"
	for name, c := range map[string]struct{ archive, start, text string }{
		"no path":               {"-- other/a --\n", "flux/path-not-found sync.yaml:6", "app"},
		"no component":          {"  components: [../gone]" + web, "flux/path-not-found sync.yaml:7", "../gone"},
		"a remote component":    {"  components: ['https://example.com/a.git']" + web, "input/build-failed sync.yaml:7", "relative"},
		"values among them":     {"-- app/values.yaml --\nreplicas: 1" + web, "input/build-failed sync.yaml:6", "app/values.yaml:1: the document has no kind"},
		"twins":                 {web + strings.Replace(web, "web.yaml", "z.yaml", 1), "input/build-failed sync.yaml:6", "app/z.yaml:1"},
		"no apiVersion":         {"-- app/a.yaml --\n{kind: Job, metadata: {name: a}}", "input/build-failed sync.yaml:6", "app/a.yaml:1: Job/a has no apiVersion"},
		"a missing file":        {listed + "  - gone.yaml" + web, "input/build-failed app/kustomization.yaml:3", "does not exist"},
		"a file beyond the top": {listed + "  - ../../a.yaml" + web, "input/build-failed app/kustomization.yaml:3", "outside"},
		"a broken file":         {"-- app/kustomization.yaml --\nresources: [" + web, "input/build-failed app/kustomization.yaml:1", "cannot build"},
		"a chart":               {listed + "helmCharts: [{name: a, repo: 'https://example.com'}]" + web, "input/build-failed app/kustomization.yaml:3", "Helm"},
		"a plugin": {
			listed + "generators: [p.yaml]\n-- app/p.yaml --\n{apiVersion: viaduct.ai/v1, kind: ksops, metadata: {name: a}}" + web,
			"input/build-failed app/kustomization.yaml:3", `the plugin "ksops"`,
		},
		"a misaimed patch":            {misaimed + listed + web, "input/build-failed sync.yaml:10", "Job/gone"},
		"a misaimed patch, generated": {misaimed + web, "input/build-failed sync.yaml:6", "sync.yaml:10"},
		"a number for a tag":          {"  images: [{name: web, newTag: 2}]\n" + listed + web, "input/build-failed sync.yaml:7", "newTag"},
		"an unknown namespace":        {"  targetNamespace: ${TEAM}" + web, "flux/not-followed sync.yaml:7", "spec.targetNamespace"},
		"a number for a variable":     {"  postBuild: {substitute: {A: 1}}" + web, "flux/invalid-object sync.yaml:7", `"A" is a number`},
		"a misnamed variable":         {"  postBuild: {substitute: {a.b: c}}" + web, "flux/invalid-object sync.yaml:7", `"a.b"`},
		"a script":                    {vars + configMap("|\n    echo\n    echo ${A[@]}"), "input/build-failed sync.yaml:6", "app/map.yaml:7: in ConfigMap/shop/m, Flux cannot read"},
		"a value that is no YAML":     {"  postBuild: {substitute: {A: 'a: b'}}\n" + configMap("${A}"), "input/build-failed sync.yaml:6", "app/map.yaml:5"},
		"too much text": {
			"  postBuild: {substitute: {A: " + strings.Repeat("a", 5000) + "}}\n" + configMap("${A//a/${A}}"), "input/build-failed sync.yaml:6", "16 MiB",
		},
		"twins by a variable": {
			vars + strings.Replace(web, "{name: web,", "{name: '${B:=web}',", 1) + strings.Replace(web, "web.yaml", "z.yaml", 1),
			"input/build-failed sync.yaml:6", "also defined",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := follow(t, c.archive)
			got.expectProblem(t, c.start, c.text)
			result, dir := got.results[0], filepath.Join(got.root, "app")
			if len(got.Objects) > 0 || len(got.Gaps) != 1 || result.Problems[0].Lost || !slices.Equal(result.Dirs, []string{dir}) {
				t.Errorf("the result is %+v", result)
			}
			if name != "no path" && (!slices.Contains(result.Reads, dir) || result.Problems[0].Digest == "") {
				t.Errorf("it reads %q, with the digest %q", result.Reads, result.Problems[0].Digest)
			}
		})
	}
}

func TestFailureMarksTargetNamespace(t *testing.T) {
	if gaps := follow(t, "  targetNamespace: blue\n-- app/values.yaml --\na: b\n").Gaps; len(gaps) != 1 || gaps[0].Namespace != "blue" {
		t.Errorf("the gaps are %+v", gaps)
	}
}

func TestRemoteBaseIsLeftOut(t *testing.T) {
	got := follow(t, "  targetNamespace: blue\n-- app/kustomization.yaml --\nresources: [web.yaml, 'https://example.com/a.git//b?ref=v1']"+web)
	got.expectProblem(t, "source/not-fetched app/kustomization.yaml:1", "example.com")
	if len(got.Objects) != 1 || len(got.Gaps) != 1 || got.Gaps[0].Namespace != "blue" || got.results[0].IsFollowed() {
		t.Errorf("the result is %+v", got.results[0])
	}
}

func TestMissingNamespace(t *testing.T) {
	follow(t, `
-- app/all.yaml --
{apiVersion: example.com/v1, kind: Widget, metadata: {name: known}}
---
{apiVersion: example.com/v1, kind: Gadget, metadata: {name: unknown}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: global}}
---
{apiVersion: v1, kind: Service, metadata: {name: ignored, annotations: {kustomize.toolkit.fluxcd.io/ssa: Ignore}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec: {group: example.com, scope: Namespaced, names: {kind: Widget}}
`).expectProblem(t, "flux/missing-namespace app/all.yaml:1", "Widget/known")
}

const encryptedSecret = `
-- app/secret.yaml --
apiVersion: v1
kind: Secret
metadata: {name: s, namespace: shop}
stringData: {a: "ENC[AES256_GCM,data:a]"}
sops: {mac: "ENC[AES256_GCM,data:b]"}
`

func TestPartialTargetMayLackFields(t *testing.T) {
	files := txtar.Parse([]byte(encryptedSecret))
	followFrom(t, header("app"), files, true).expectProblem(t, "flux/missing-decryption sync.yaml:3", "Secret/shop/s")
	followFrom(t, header("app"), files, false).expect(t, nil)

	sourceless := strings.Replace(header("app"), "sourceRef", "other", 1)
	followFrom(t, sourceless, files, true).expectProblem(t, "flux/invalid-object sync.yaml:4", "no sourceRef")
	if got := followFrom(t, sourceless, files, false); len(got.Problems) > 0 || len(got.Gaps) != 1 {
		t.Errorf("the result is %+v", got.results[0])
	}
}

func TestDecryption(t *testing.T) {
	const decrypts = "  decryption: {provider: sops}\n"
	follow(t, decrypts+`  postBuild: {substituteFrom: [{kind: Secret, name: vars}]}
-- app/kustomization.yaml --
resources: [secret.yaml, map.yaml]
patches: [{path: patch.yaml}]
secretGenerator:
  - {name: vars, namespace: flux-system, envs: [a.env], options: {disableNameSuffixHash: true}}
-- app/a.env --
#ENC[AES256_GCM,data:c,type:comment]
A=ENC[AES256_GCM,data:d]
sops_age__list_0__map_enc=-----BEGIN AGE ENCRYPTED FILE-----\nabc
sops_mac=ENC[AES256_GCM,data:e]
-- app/patch.yaml --
apiVersion: v1
kind: Secret
metadata: {name: s, namespace: shop}
stringData:
  b: ENC[AES256_GCM,data:f]
sops:
  mac: ENC[AES256_GCM,data:g]
`+configMap("${A:=1}")+encryptedSecret).expect(t, map[string]string{
		"Secret/s sops":             "null",
		"Secret/s stringData.b":     `"ENC[AES256_GCM,data:f]"`,
		"Secret/vars data.sops_mac": "null",
		"ConfigMap data.v":          `"${A}"`,
	})

	got := follow(t, decrypts+`-- app/kustomization.yaml --
resources: [web.yaml]
patches: [{path: patch.yaml}]
-- app/patch.yaml --
kind: ENC[AES256_GCM,data:a]
metadata:
  name: ENC[AES256_GCM,data:b]
sops:
  mac: ENC[AES256_GCM,data:c]`+web)
	got.expectProblem(t, "input/unrendered app/kustomization.yaml:2", "SOPS")
	if len(got.Objects) != 1 || len(got.Gaps) != 1 {
		t.Errorf("the result is %+v", got.results[0])
	}
}
