package differential

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

const drawnSyncFile = "clusters/prod/flux-system/gotk-sync.yaml"

// A drawing is a random Flux repository with one cluster. Most of it builds, and a little is what Flux refuses.
type drawing struct {
	*rand.Rand
	files map[string]string
}

func drawTree(t *testing.T, seed uint64, number int, chartArchive string) map[string]string {
	t.Helper()
	d := drawing{rand.New(rand.NewPCG(seed, uint64(number))), map[string]string{}}
	chart, err := txtar.ParseFile(chartArchive)
	must(t, err)
	for _, f := range chart.Files {
		d.files[".remote/charts/web/"+f.Name] = string(f.Data)
		d.files["charts/web/"+f.Name] = string(f.Data)
	}
	d.files[".audit.yaml"] = streamOf(manifestOf("audit.k8s.local/v1alpha1", "Audit", "", "audit", fields{
		"spec": fields{"sources": []fields{{"url": "https://charts.example.com", "path": ".remote/charts"}}},
	}))
	d.bootstrap()
	d.shared()
	d.files["clusters/prod/apps.yaml"] = streamOf(d.app("a"), d.app("b"), d.app("c"), d.parent(), d.releases())
	return d.files
}

func (d drawing) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d drawing) oneOf(choices ...any) any { return choices[d.IntN(len(choices))] }

func (d drawing) word(choices ...string) string { return choices[d.IntN(len(choices))] }

// someOf returns each choice with a chance of one in n, shuffled.
func (d drawing) someOf(n int, choices ...any) []any {
	chosen := slices.DeleteFunc(slices.Clone(choices), func(any) bool { return !d.oneIn(n) })
	d.Shuffle(len(chosen), func(i, k int) { chosen[i], chosen[k] = chosen[k], chosen[i] })
	return chosen
}

// addSome gives each of the options to a mapping with a chance of one in n.
func (d drawing) addSome(to fields, n int, options fields) fields {
	for _, key := range slices.Sorted(maps.Keys(options)) {
		if d.oneIn(n) {
			to[key] = options[key]
		}
	}
	return to
}

func manifestOf(apiVersion, kind, namespace, name string, rest fields) fields {
	metadata := fields{"name": name}
	if namespace != "" {
		metadata["namespace"] = namespace
	}
	o := fields{"apiVersion": apiVersion, "kind": kind, "metadata": metadata}
	maps.Copy(o, rest)
	return o
}

func systemSource() fields {
	return fields{"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}
}

func kustomizationOf(name, dir string, spec fields) fields {
	maps.Copy(spec, fields{"interval": "10m", "prune": true, "path": dir, "sourceRef": systemSource()})
	return manifestOf("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system", name, fields{"spec": spec})
}

func (d drawing) ignorePatterns() string {
	var lines []string
	for _, pattern := range d.someOf(3, "drafts/", "**/drafts/*", "!ready.yaml", "*.yml", "/apps/b/deep", ".hidden.yaml", "# none", "*.md", "apps/*/job.*") {
		lines = append(lines, pattern.(string)+"\n")
	}
	return strings.Join(lines, "")
}

func (d drawing) bootstrap() {
	repository := d.addSome(fields{"interval": "1m", "url": "https://git.example.com/fleet", "ref": fields{"branch": "main"}}, 4, fields{"ignore": d.ignorePatterns()})
	d.files[drawnSyncFile] = streamOf(
		manifestOf("source.toolkit.fluxcd.io/v1", "GitRepository", "flux-system", "flux-system", fields{"spec": repository}),
		kustomizationOf("flux-system", "./clusters/prod", fields{}))
	for _, file := range d.someOf(4, ".sourceignore", "apps/.sourceignore", "apps/a/.sourceignore") {
		d.files[file.(string)] = d.ignorePatterns()
	}
	d.files["clusters/prod/settings.yaml"] = streamOf(
		manifestOf("source.toolkit.fluxcd.io/v1", "HelmRepository", "flux-system", "charts", fields{"spec": fields{"interval": "1h", "url": "https://charts.example.com"}}),
		manifestOf("v1", "ConfigMap", "flux-system", "settings", fields{"data": d.variables()}),
		manifestOf("v1", "Secret", "flux-system", "settings", fields{"data": d.secretVariables()}))
}

// secretVariables are too short for audit render to hide them where they are used.
func (d drawing) secretVariables() fields {
	return d.addSome(fields{}, 2, fields{"COUNT": encoded(d.word("5", "6\n")), "TAG": encoded(d.word("1.20", "v8")), "WORD": encoded(d.word("hush", "no"))})
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func (d drawing) variables() fields {
	return d.addSome(fields{}, 2, fields{
		"COUNT": d.oneOf("2", "3", "010"), "TAG": d.oneOf("2.0.0", "1.10", "v3"), "EMPTY": "",
		"WORD": d.oneOf("alpha", "Two Words", "true", "one\ntwo\n", "é", "$COUNT", "1e3", "null"),
	})
}

func (d drawing) expression() string {
	if d.oneIn(150) {
		return d.word("${a.b}", "${WORD", "${A[@]}")
	}
	return d.word("", "", "x-") + d.word(
		"${WORD}", "${COUNT}", "${UNSET}", "${EMPTY}", "${UNSET:=fallback}", "${EMPTY:-fallback}", "${EMPTY=fallback}", "${UNSET:=${TAG}}", "${UNSET:=}",
		"$${WORD}", "$$WORD", "$WORD", "$$$${WORD}", "$(WORD)", "${WORD^^}", "${WORD:1:2}", "${#WORD}", "${TAG/./-}", "${TAG%.*}", "${TAG} and ${COUNT}", "plain",
		"#!/bin/sh\necho \"$${HOME}\" ${WORD}\n", "a long line of text that a writer of YAML may well fold before ${WORD} or after ${TAG} at some point",
	)
}

func (d drawing) namespace() string {
	if d.oneIn(12) {
		return ""
	}
	return d.word("shop", "mail")
}

func (d drawing) pod(name string) fields {
	image := d.word("registry.example.com/web:1.0.0", "registry.example.com/web", "registry.example.com/db:${TAG:=4}", "registry.example.com/db@sha256:"+strings.Repeat("a", 64))
	return fields{"metadata": fields{"labels": fields{"app": name}}, "spec": fields{"containers": []fields{{
		"name": "app", "image": image, "env": []fields{{"name": "A", "value": d.expression()}},
		"envFrom":   []fields{{"configMapRef": fields{"name": name}}},
		"resources": fields{"requests": fields{"cpu": d.oneOf("100m", 1, 0.5, "${COUNT:=1}")}},
	}}}}
}

func (d drawing) deployment(namespace, name string) fields {
	o := manifestOf("apps/v1", "Deployment", namespace, name, fields{"spec": fields{
		"replicas": d.oneOf(1, 2, "${COUNT:=4}"), "selector": fields{"matchLabels": fields{"app": name}}, "template": d.pod(name),
	}})
	maps.Copy(o["metadata"].(fields), d.addSome(fields{}, 3, fields{"labels": fields{"tier": "front", "team": "own"}}))
	return o
}

func (d drawing) configMap(namespace, name string) fields {
	o := manifestOf("v1", "ConfigMap", namespace, name, fields{"data": fields{"a": d.expression(), "b": d.expression()}})
	if d.oneIn(6) {
		o["metadata"].(fields)[d.word("labels", "annotations")] = fields{"kustomize.toolkit.fluxcd.io/substitute": "disabled"}
	}
	return o
}

// shared writes the components that applications use.
func (d drawing) shared() {
	component := func(options fields) string {
		return streamOf(fields{"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}) + streamOf(options)
	}
	d.files["components/scale/kustomization.yaml"] = component(fields{"patches": []fields{replicasPatch(7)}})
	d.files["components/label/kustomization.yaml"] = component(fields{"labels": []fields{{"pairs": fields{"tier": "front"}, "includeTemplates": true}}})
	d.files["components/image/kustomization.yaml"] = component(fields{"images": []fields{{"name": "registry.example.com/web", "newTag": "component"}}})
}

func replicasPatch(replicas int) fields {
	return fields{"target": fields{"kind": "Deployment"}, "patch": fmt.Sprintf("- {op: add, path: /spec/replicas, value: %d}\n", replicas)}
}

// patches are for a Deployment of a name, and for others that they select.
func (d drawing) patches(name string) []any {
	merge := func(target fields, name string, rest fields) fields {
		patch := fields{"patch": streamOf(manifestOf("apps/v1", "Deployment", "", name, rest))}
		if target != nil {
			patch["target"] = target
		}
		return patch
	}
	sidecar := fields{"spec": fields{"template": fields{"spec": fields{"containers": []fields{{"name": "proxy", "image": "registry.example.com/db:2"}}}}}}
	patches := d.someOf(3,
		replicasPatch(10+d.IntN(10)),
		merge(fields{"kind": "Deployment", "name": name + ".*"}, "any", sidecar),
		merge(fields{"kind": "Deployment", "labelSelector": "tier=front"}, "any", fields{"spec": fields{"minReadySeconds": d.IntN(9)}}),
		merge(fields{"kind": "Deployment", "namespace": "shop"}, "any", fields{"spec": fields{"paused": true}}),
		merge(fields{"kind": "Job"}, "any", fields{"spec": fields{"backoffLimit": 2}}),
		merge(fields{"kind": "StatefulSet"}, "any", fields{"spec": fields{"replicas": 0}}),
		merge(fields{"kind": d.word("Service", "ClusterRole")}, "any", fields{"$patch": "delete"}),
	)
	if d.oneIn(12) {
		patches = append(patches, d.oneOf(
			merge(nil, name, fields{"spec": fields{"replicas": 5}}),
			fields{"target": fields{"kind": "Deployment"}, "patch": "- {op: remove, path: /spec/absent}"}))
	}
	return patches
}

func (d drawing) images() []any {
	var images []any
	for _, name := range d.someOf(2, "registry.example.com/web", "registry.example.com/db", "registry.example.com/job") {
		images = append(images, d.addSome(fields{"name": name}, 2, fields{
			"newName": d.word("mirror.example.com/app", "registry.example.com/db"), "newTag": d.word("5.0", "edge"), "digest": "sha256:" + strings.Repeat(d.word("b", "c"), 64),
		}))
	}
	return images
}

// fillImages gives each item a name and a version. Flux 2.8 replaces a kustomization's item of the same name, and audit
// merges the two as Flux 2.9 does, so only such items mean the same to both.
func fillImages(images []any) {
	for _, item := range images {
		image := item.(fields)
		image["newName"] = cmp.Or(image.text("newName"), "mirror.example.com/filled")
		if image["digest"] == nil {
			image["newTag"] = cmp.Or(image.text("newTag"), "filled")
		}
	}
}

func (d drawing) commonMetadata() fields {
	return d.addSome(fields{}, 2, fields{"labels": fields{"team": "common", "stage": "prod"}, "annotations": fields{"example.com/note": "${WORD}"}})
}

func (d drawing) postBuild() fields {
	from := d.someOf(2,
		fields{"kind": "ConfigMap", "name": "settings"}, fields{"kind": "Secret", "name": "settings"}, fields{"kind": "ConfigMap", "name": "absent", "optional": true})
	return d.addSome(fields{"substituteFrom": from}, 2, fields{"substitute": d.variables()})
}

// app writes a directory, and returns its Kustomization.
func (d drawing) app(name string) fields {
	dir := "apps/" + name
	resources := d.manifests(dir, name)
	components := func() []any {
		return d.someOf(2, "../../components/scale", "../../components/label", "../../components/image")
	}
	hasKustomization := d.oneIn(2)
	if hasKustomization {
		d.files["bases/"+name+".yaml"] = streamOf(d.deployment(d.namespace(), name+"-base"))
		d.files[dir+"/"+d.word("kustomization.yaml", "kustomization.yaml", "Kustomization")] = streamOf(d.addSome(
			fields{"resources": append(resources, d.someOf(2, "../../bases/"+name+".yaml")...)}, 3, fields{
				"namespace": "own", "namePrefix": "own-", "nameSuffix": "-own", "patches": d.patches(name), "images": d.images(), "components": components(),
				"commonAnnotations":  fields{"example.com/note": "own"},
				"configMapGenerator": []fields{{"name": name + "-generated", "namespace": "shop", "literals": []string{"a=${WORD}"}}},
			}))
	}
	spec := d.addSome(fields{}, 3, fields{
		"targetNamespace": "target", "namePrefix": "flux-", "nameSuffix": "-flux", "patches": d.patches(name), "images": d.images(),
		"components": components(), "commonMetadata": d.commonMetadata(),
	})
	if images, _ := spec["images"].([]any); hasKustomization {
		fillImages(images)
	}
	if d.oneIn(15) {
		spec["components"] = append(components(), "../../components/absent")
		spec["ignoreMissingComponents"] = !d.oneIn(3)
	}
	if !d.oneIn(4) {
		spec["postBuild"] = d.postBuild()
	}
	return kustomizationOf(name, d.word("./", "", "/")+dir+d.word("", "/"), spec)
}

// manifests writes an application's files, and returns those that a kustomization of its own would list.
func (d drawing) manifests(dir, name string) []any {
	namespace := d.namespace()
	asJSON, _ := json.Marshal(d.configMap(namespace, name+"-json")) // It is JSON.
	job := manifestOf("batch/v1", "CronJob", namespace, name, fields{"spec": fields{"schedule": "0 * * * *", "jobTemplate": fields{"spec": fields{"template": d.pod(name)}}}})
	service := manifestOf("v1", "Service", namespace, name, fields{"spec": fields{"selector": fields{"app": name}, "ports": []fields{{"port": 80}}}})
	written := d.addSome(fields{"web.yaml": streamOf(d.deployment(namespace, name), d.configMap(namespace, name))}, 3, fields{
		"job.yml":           streamOf(job),
		"deep/er/svc.yaml":  strings.ReplaceAll(streamOf(service), "\n", "\r\n"),
		".hidden.yaml":      streamOf(d.configMap(namespace, name+"-hidden")),
		"data.json":         string(asJSON),
		"drafts/later.yaml": streamOf(d.configMap(namespace, name+"-later")),
		"drafts/ready.yaml": streamOf(d.configMap(namespace, name+"-ready")),
		".github/ci.yaml":   streamOf(d.configMap(namespace, name+"-ci")),
		"role.yaml":         streamOf(manifestOf("rbac.authorization.k8s.io/v1", "ClusterRole", "", name, fields{"rules": []any{}})),
		"list.yaml":         streamOf(fields{"apiVersion": "v1", "kind": "List", "items": []fields{d.configMap(namespace, name+"-item")}}),
		"empty.yaml":        d.word("", "# Nothing yet.\n", "---\n---\n"),
		"quoted.yaml":       fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s-quoted, namespace: shop}, data: {a: &a \"${COUNT}\", b: *a, c: '1.10', d: 'yes', e: \"${UNSET}\"}}\n", name),
		"README.md":         "# Notes\n",
	})
	if d.oneIn(25) {
		written[d.word("values.yaml", ".sops.yaml")] = "replicas: 2\n"
	}
	if d.oneIn(40) {
		written["twin.yaml"] = streamOf(d.configMap(namespace, name))
	}
	resources := []any{"web.yaml"}
	for _, file := range slices.Sorted(maps.Keys(written)) {
		d.files[path.Join(dir, file)] = written[file].(string)
		if slices.Contains([]string{"data.json", "list.yaml", "quoted.yaml", "role.yaml"}, file) || file == "job.yml" && d.oneIn(2) {
			resources = append(resources, file)
		}
	}
	if d.oneIn(3) {
		d.files[dir+"/inner/kustomization.yaml"] = streamOf(fields{"resources": []string{"web.yaml"}, "namePrefix": "inner-"})
		d.files[dir+"/inner/web.yaml"] = streamOf(d.deployment(namespace, name))
		d.files[dir+"/inner/unlisted.yaml"] = streamOf(d.configMap(namespace, name+"-unlisted"))
		resources = append(resources, "inner")
	}
	return resources
}

// parent returns a Kustomization that deploys another, and may patch it and fill in its variables.
func (d drawing) parent() fields {
	d.files["teams/child.yaml"] = streamOf(d.app("child"))
	patch := func(spec fields) fields {
		text := streamOf(manifestOf("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "", "any", fields{"spec": spec}))
		return fields{"target": fields{"kind": "Kustomization"}, "patch": text}
	}
	return kustomizationOf("teams", "./teams", fields{"patches": d.someOf(2,
		patch(fields{"postBuild": d.postBuild()}), patch(fields{"targetNamespace": "team"}), patch(fields{"patches": []fields{replicasPatch(30)}}))})
}

// releases writes some, and returns their Kustomization.
func (d drawing) releases() fields {
	for i := range 3 {
		d.files[fmt.Sprintf("releases/%d.yaml", i)] = streamOf(d.release(i)...)
	}
	// With no variable a default would stay in the values, and audit would take that for a value which it cannot know.
	postBuild := fields{"substitute": d.addSome(fields{"STAGE": "prod"}, 2, fields{"TAG": "7"})}
	return kustomizationOf("releases", "./releases", d.addSome(fields{"postBuild": postBuild}, 2, fields{"targetNamespace": "apps"}))
}

func (d drawing) values() fields {
	orNull := func(value any) any { return d.oneOf(value, value, value, nil) }
	values := d.addSome(fields{}, 2, fields{
		"replicas":  orNull(d.oneOf(2, 3, 10000000)),
		"image":     fields{"tag": d.oneOf("2.0.0", 1.5, "v${TAG:=0}")},
		"resources": d.addSome(fields{}, 2, fields{"limits": orNull(fields{"cpu": 2}), "requests": fields{"cpu": orNull(d.oneOf("250m", 1))}}),
		"settings": orNull(d.addSome(fields{}, 2, fields{
			"mode": orNull(d.oneOf("fast", "yes", false, "")), "hosts": orNull(d.someOf(2, "c", "d")), "added": orNull(d.IntN(9)),
			"nested": orNull(d.oneOf(fields{"depth": orNull(d.IntN(9))}, fields{}, "flat")),
		})),
		"cache":  d.addSome(fields{"enabled": d.oneIn(2)}, 2, fields{"size": orNull("2Gi")}),
		"global": fields{"domain": orNull(d.word("a.example.com", "b.example.com"))},
	})
	return d.addSome(values, 60, fields{"refuse": true})
}

// secretValues are as short as secretVariables.
func (d drawing) secretValues() fields {
	return d.addSome(fields{"replicas": d.oneOf(6, nil)}, 2, fields{
		"image": fields{"tag": "8.0"}, "settings": fields{"mode": d.oneOf("hush", nil), "nested": fields{"depth": 8}}, "cache": fields{"enabled": true},
	})
}

// release returns a HelmRelease, with the objects that it takes values from. Only the first has the chart's CRD.
func (d drawing) release(number int) []fields {
	name := fmt.Sprint("r", number, d.word("", "", strings.Repeat("-long", 9), strings.Repeat("-long", 11)))
	chart := fields{"chart": "web", "version": d.word("1.4.0", "1.x", "*"), "sourceRef": fields{"kind": "HelmRepository", "name": "charts", "namespace": "flux-system"}}
	filesDir := ""
	if d.oneIn(3) {
		chart = fields{"chart": "./charts/web", "sourceRef": systemSource()}
		filesDir = "charts/web/"
	}
	if d.oneIn(5) {
		chart["valuesFiles"] = append(d.someOf(2, filesDir+"values.yaml"), filesDir+"values-large.yaml")
	}
	install := d.addSome(fields{}, 4, fields{"disableHooks": true})
	if number > 0 || d.oneIn(4) {
		maps.Copy(install, d.oneOf(fields{"crds": "Skip"}, fields{"skipCRDs": true}).(fields))
	}
	var renderers []fields
	for range d.IntN(3) {
		renderers = append(renderers, fields{"kustomize": fields{"patches": d.patches(name), "images": d.images()}})
	}
	spec := d.addSome(fields{"interval": "10m", "chart": fields{"spec": chart}, "install": install, "postRenderers": renderers}, 3, fields{
		"targetNamespace": "target", "releaseName": fmt.Sprint("named-", number), "commonMetadata": d.commonMetadata(), "upgrade": fields{"disableHooks": true},
	})
	from := d.someOf(2,
		fields{"kind": "ConfigMap", "name": name}, fields{"kind": "ConfigMap", "name": name, "valuesKey": "more.yaml"}, fields{"kind": "Secret", "name": name},
		fields{"kind": "Secret", "name": "absent", "optional": true}, fields{"kind": "ConfigMap", "name": name, "valuesKey": "absent", "optional": true})
	// A targetPath before another item would put spec.values beneath that, which helm cannot be told to do.
	spec["valuesFrom"] = append(from, d.someOf(3, fields{"kind": "ConfigMap", "name": name, "valuesKey": "one", "targetPath": "set.one"})...)
	if !d.oneIn(4) {
		spec["values"] = d.values()
	}
	return []fields{
		manifestOf("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop", name, fields{"spec": spec}),
		manifestOf("v1", "ConfigMap", "shop", name, fields{"data": fields{
			"values.yaml": streamOf(d.values()), "more.yaml": streamOf(d.values()), "one": d.word("7", "true", "text", "{a,b}", "1.5", "null"),
		}}),
		manifestOf("v1", "Secret", "shop", name, fields{"data": fields{"values.yaml": encoded(streamOf(d.secretValues()))}}),
	}
}
