package differential

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/sourceignore"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/test/testenv"
)

// This file stands in for Flux's controllers. It must import none of audit's packages: flux, helm and kustomize make every
// object, and it only hands them what the controllers would read from a cluster.

// fields is a JSON object.
type fields map[string]any

func (f fields) get(keys ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(f, keys...)
	return value
}

func (f fields) text(keys ...string) string {
	text, _ := f.get(keys...).(string)
	return text
}

func (f fields) mapping(keys ...string) fields {
	mapping, _ := f.get(keys...).(map[string]any)
	return mapping
}

func (f fields) list(keys ...string) []fields {
	items, _ := f.get(keys...).([]any)
	var all []fields
	for _, item := range items {
		all = append(all, item.(map[string]any))
	}
	return all
}

func (f fields) namespace() string { return f.text("metadata", "namespace") }

func (f fields) id() string {
	return f.text("kind") + "/" + f.namespace() + "/" + f.text("metadata", "name")
}

// setMetadata adds labels or annotations.
func (f fields) setMetadata(field string, entries fields) {
	if len(entries) > 0 {
		all := map[string]any{}
		maps.Copy(all, f.mapping("metadata", field))
		maps.Copy(all, entries)
		f.mapping("metadata")[field] = all
	}
}

// documentsOf cuts a YAML stream, and keeps each object's text with its comments.
func documentsOf(t *testing.T, stream []byte) (objects []fields, texts []string) {
	t.Helper()
	for reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(stream))); ; {
		text, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return objects, texts
		}
		must(t, err)
		var o fields
		must(t, yaml.Unmarshal(text, &o))
		if o != nil {
			objects = append(objects, o)
			texts = append(texts, string(text))
		}
	}
}

func streamOf(objects ...fields) string {
	var documents []string
	for _, o := range objects {
		text, _ := yaml.Marshal(o) // It is JSON.
		documents = append(documents, string(text))
	}
	return strings.Join(documents, "---\n")
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// A fluxCluster is one cluster of the repository in the working directory.
type fluxCluster struct {
	t *testing.T
	// artifact is the directory of the cluster's one GitRepository, and charts holds those of every HelmRepository.
	artifact, charts string
	objects          map[string]fields
	// refusals are what the programs said of the owners that they could not build.
	refusals []string
	tally    map[string]int
}

// deploy starts from the GitRepository and the Kustomization in a gotk-sync.yaml.
func deploy(t *testing.T, syncFile string, tally map[string]int) *fluxCluster {
	t.Helper()
	text, err := os.ReadFile(syncFile)
	must(t, err)
	sync, _ := documentsOf(t, text)
	c := &fluxCluster{t: t, artifact: pack(t, sync[0]), charts: filepath.Join(".remote", "charts"), objects: map[string]fields{}, tally: tally}
	done := map[string]bool{sync[1].id(): true}
	for owner := sync[1]; owner != nil; owner = c.next(done) {
		done[owner.id()] = true
		reconcile := c.build
		if owner.text("kind") == "HelmRelease" {
			reconcile = c.install
		}
		if err := reconcile(owner); err != nil {
			c.refusals = append(c.refusals, fmt.Sprintf("%s: %v", owner.id(), err))
			tally["refused: "+owner.text("kind")]++
			continue
		}
		tally["built: "+owner.text("kind")]++
	}
	return c
}

func (c *fluxCluster) apply(o fields, namespace string) {
	isClusterScoped := slices.Contains([]string{"ClusterRole", "CustomResourceDefinition", "Namespace"}, o.text("kind"))
	if o.namespace() == "" && !isClusterScoped {
		o.mapping("metadata")["namespace"] = namespace
	}
	c.objects[o.id()] = o
}

// next returns an owner that is still to be built, or nil. One that waits for a ConfigMap or Secret comes after those that
// do not, and releases come last.
func (c *fluxCluster) next(done map[string]bool) fields {
	var waiting, releases []fields
	for _, id := range slices.Sorted(maps.Keys(c.objects)) {
		o := c.objects[id]
		isAbsent := func(item fields) bool { return c.data(o, item) == nil }
		switch {
		case done[id]:
		case o.text("kind") == "HelmRelease":
			releases = append(releases, o)
		case o.text("kind") != "Kustomization":
		case slices.ContainsFunc(o.list("spec", "postBuild", "substituteFrom"), isAbsent):
			waiting = append(waiting, o)
		default:
			return o
		}
	}
	return slices.Concat(waiting, releases, []fields{nil})[0]
}

// data returns the keys of the ConfigMap or Secret that an item of an owner names, or nil.
func (c *fluxCluster) data(owner, item fields) fields {
	o := c.objects[item.text("kind")+"/"+owner.namespace()+"/"+item.text("name")]
	if o == nil {
		return nil
	}
	data := fields{}
	for key, value := range o.mapping("data") {
		data[key] = value
		if o.text("kind") == "Secret" {
			decoded, err := base64.StdEncoding.DecodeString(value.(string))
			must(c.t, err)
			data[key] = string(decoded)
		}
	}
	maps.Copy(data, o.mapping("stringData"))
	return data
}

// pack copies the working directory without the files that source-controller leaves out, by Flux's own matcher.
// https://github.com/fluxcd/pkg/blob/main/artifact/storage/filter.go
func pack(t *testing.T, repository fields) string {
	t.Helper()
	root, err := os.Getwd()
	must(t, err)
	domain := strings.Split(root, string(filepath.Separator))
	patterns, err := sourceignore.LoadIgnorePatterns(root, domain)
	must(t, err)
	patterns = append(patterns, sourceignore.ReadPatterns(strings.NewReader(repository.text("spec", "ignore")), domain)...)
	matcher := sourceignore.NewDefaultMatcher(patterns, domain)
	if len(patterns) > 0 {
		matcher = sourceignore.NewMatcher(append(sourceignore.VCSPatterns(domain), patterns...))
	}
	artifact := t.TempDir()
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || matcher.Match(strings.Split(path, string(filepath.Separator)), entry.IsDir()) {
			return err
		}
		copied := filepath.Join(artifact, strings.TrimPrefix(path, root))
		if entry.IsDir() {
			return os.MkdirAll(copied, 0o755)
		}
		text, err := os.ReadFile(path)
		writeFile(t, copied, string(text))
		return err
	}))
	return artifact
}

func (c *fluxCluster) run(program string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(c.t.Context(), testenv.Tool(c.t, program), args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+os.DevNull)
	out, err := cmd.Output()
	if refusal, isRefusal := errors.AsType[*exec.ExitError](err); isRefusal {
		return nil, errors.New(string(refusal.Stderr))
	}
	must(c.t, err)
	return out, nil
}

// build runs flux. A dry run reads no ConfigMap or Secret, so their keys are written into the Kustomization.
func (c *fluxCluster) build(owner fields) error {
	copies, _ := documentsOf(c.t, []byte(streamOf(owner)))
	k := copies[0]
	if postBuild := k.mapping("spec", "postBuild"); postBuild != nil {
		variables := fields{}
		for _, item := range postBuild.list("substituteFrom") {
			data := c.data(owner, item)
			if data == nil && item["optional"] != true {
				c.t.Fatalf("%s needs %v of a cluster", owner.id(), item)
			}
			maps.Copy(variables, data)
		}
		maps.Copy(variables, postBuild.mapping("substitute"))
		postBuild["substitute"] = variables
		delete(postBuild, "substituteFrom")
	}
	out, err := c.run("flux", "build", "kustomization", k.text("metadata", "name"), "--dry-run", "--namespace", k.namespace(),
		"--kustomization-file", writeFile(c.t, filepath.Join(c.t.TempDir(), "owner.yaml"), streamOf(k)),
		// Unlike the controller, flux would leave files out a second time, and by other patterns.
		"--ignore-paths", "!*", "--path", filepath.Join(c.artifact, k.text("spec", "path")))
	objects, _ := documentsOf(c.t, out)
	for _, o := range objects {
		c.apply(o, "default")
	}
	return err
}

// install runs helm, and then kustomize for each post-renderer.
// https://github.com/fluxcd/helm-controller/tree/main/internal/postrender
func (c *fluxCluster) install(owner fields) error {
	spec := owner.mapping("spec")
	namespace := cmp.Or(spec.text("targetNamespace"), owner.namespace())
	args := append([]string{"template", releaseName(owner), "--namespace", namespace}, c.chartAndValues(owner)...)
	if spec.text("install", "crds") != "Skip" && spec.get("install", "skipCRDs") != true {
		args = append(args, "--include-crds")
	}
	out, err := c.run("helm", args...)
	if err != nil {
		return err
	}
	var crds, objects []fields
	all, texts := documentsOf(c.t, out)
	for i, o := range all {
		if strings.Contains(texts[i], "/crds/") {
			crds = append(crds, o)
		} else {
			objects = append(objects, o)
		}
	}
	for _, renderer := range spec.list("postRenderers") {
		if objects, err = c.postRender(objects, renderer.mapping("kustomize")); err != nil {
			return err
		}
	}
	objects = slices.DeleteFunc(objects, func(o fields) bool { return !isCreated(o, spec) })
	for _, o := range objects {
		o.setMetadata("labels", spec.mapping("commonMetadata", "labels"))
		o.setMetadata("annotations", spec.mapping("commonMetadata", "annotations"))
	}
	for _, o := range slices.Concat(crds, objects) {
		o.setMetadata("labels", fields{"helm.toolkit.fluxcd.io/name": owner.text("metadata", "name"), "helm.toolkit.fluxcd.io/namespace": owner.namespace()})
		c.apply(o, namespace)
	}
	if spec.get("install", "createNamespace") == true && spec.text("targetNamespace") != "" && c.objects["Namespace//"+namespace] == nil {
		metadata := map[string]any{"name": namespace, "labels": map[string]any{"name": namespace}}
		c.apply(fields{"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}, "")
	}
	return nil
}

func releaseName(owner fields) string {
	name := owner.text("metadata", "name")
	if namespace := owner.text("spec", "targetNamespace"); namespace != "" {
		name = namespace + "-" + name
	}
	name = cmp.Or(owner.text("spec", "releaseName"), name)
	if len(name) > 53 {
		return fmt.Sprintf("%.40s-%.6x", name, sha256.Sum256([]byte(name)))
	}
	return name
}

// chartAndValues returns helm's arguments for them. helm merges --values as helm-controller does its layers, and
// --set is as a targetPath where no other layer sets that.
func (c *fluxCluster) chartAndValues(owner fields) []string {
	dir := c.t.TempDir()
	spec := owner.mapping("spec", "chart", "spec")
	chart := filepath.Join(c.charts, spec.text("chart"))
	filesRoot := chart
	if spec.text("sourceRef", "kind") == "GitRepository" {
		chart = filepath.Join(c.artifact, spec.text("chart"))
		filesRoot = c.artifact
	}
	args := []string{filepath.Join(dir, "chart")}
	must(c.t, os.CopyFS(args[0], os.DirFS(chart)))
	if files, _ := spec["valuesFiles"].([]any); len(files) > 0 {
		defaults := map[string]any{}
		for _, file := range files {
			text, err := os.ReadFile(filepath.Join(filesRoot, file.(string)))
			must(c.t, err)
			layers, _ := documentsOf(c.t, text)
			defaults = loader.MergeMaps(defaults, layers[0])
		}
		writeFile(c.t, filepath.Join(args[0], "values.yaml"), streamOf(defaults))
	}
	for i, item := range owner.list("spec", "valuesFrom") {
		text, found := c.data(owner, item)[cmp.Or(item.text("valuesKey"), "values.yaml")].(string)
		switch {
		case !found && item["optional"] != true:
			c.t.Fatalf("%s needs %v of a cluster", owner.id(), item)
		case !found:
		case item.text("targetPath") != "":
			args = append(args, "--set", item.text("targetPath")+"="+text)
		default:
			args = append(args, "--values", writeFile(c.t, filepath.Join(dir, fmt.Sprint(i)), text))
		}
	}
	return append(args, "--values", writeFile(c.t, filepath.Join(dir, "values"), streamOf(owner.mapping("spec", "values"))))
}

func (c *fluxCluster) postRender(objects []fields, options fields) ([]fields, error) {
	c.tally["post-renderers"]++
	dir := c.t.TempDir()
	kustomization := fields{"resources": []string{"output.yaml"}}
	maps.Copy(kustomization, options)
	writeFile(c.t, filepath.Join(dir, "kustomization.yaml"), streamOf(kustomization))
	writeFile(c.t, filepath.Join(dir, "output.yaml"), streamOf(objects...))
	out, err := c.run("kustomize", "build", dir)
	objects, _ = documentsOf(c.t, out)
	return objects, err
}

// isCreated reports whether an install or an upgrade creates an object of a chart.
func isCreated(o, spec fields) bool {
	events := o.text("metadata", "annotations", "helm.sh/hook")
	runsAt := func(action string) bool {
		return strings.Contains(events, "-"+action) && spec.get(action, "disableHooks") != true
	}
	return events == "" || runsAt("install") || runsAt("upgrade")
}
