package kustomize

import (
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/source"
	"github.com/manifest-audit/audit/test/testenv"
)

func failure(t *testing.T, in manifest.Input) manifest.Problem {
	t.Helper()
	if len(in.Problems) != 1 || in.Problems[0].Rule != manifest.RuleBuildFailed || !in.Problems[0].Lost {
		t.Fatalf("want one failed build, got %+v", in.Problems)
	}
	return in.Problems[0]
}

func aliasBomb() string {
	return "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + lines(8, func(i int) string {
		return fmt.Sprintf("a%d: &a%[1]d [%s]", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	})
}

func lines(n int, line func(i int) string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(line(i) + "\n")
	}
	return b.String()
}

func TestFailureNamesTheLine(t *testing.T) {
	const uses = "-- prod/kustomization.yaml --\nnamespace: shop\nresources:\n- ../base\n"
	const bad = uses + "- bad.yaml\n-- prod/bad.yaml --\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n---\n"
	const header = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\n"
	diamond := "-- prod/kustomization.yaml --\nresources: [../d0, ../d0]\n-- d40/kustomization.yaml --\nresources: []\n" +
		lines(40, func(i int) string {
			return fmt.Sprintf("-- d%d/kustomization.yaml --\nresources: [../d%d, ../d%[2]d]", i, i+1)
		})
	doubling := "- {source: {name: web, fieldPath: spec}, targets: [{select: {name: web}, fieldPaths: [spec.x%d], options: {create: true}}]}\n"
	replacements, copies := uses+"replacements:\n", uses+"patches:\n- target: {name: web}\n  patch: |\n"
	for i := range 40 {
		replacements += fmt.Sprintf(doubling, i)
		copies += fmt.Sprintf("    - {op: copy, from: /spec, path: /spec/x%d}\n", i)
	}
	tests := []struct {
		name, files string
		line        int
		want        string
	}{
		{"syntax", bad + header + "data:\n  a: b\n c: d\n", 4, "prod/bad.yaml:8: invalid YAML"},
		{"repeated key", bad + header + "data:\n  a: b\n  a: c\n", 4, `prod/bad.yaml:8: the key "a" is repeated`},
		{"number as a key", bad + header + "data:\n  80: b\n", 4, "prod/bad.yaml:7: the key 80 is not a string"},
		{"infinity", bad + header + "a: .inf\n", 4, "prod/bad.yaml:6: "},
		{"dense document", bad + header + "a: [" + strings.Repeat("[],", maxDocumentValues) + "]\n", 4, "prod/bad.yaml:3: a document has more than"},
		{"many objects", bad + strings.Repeat("---\na: b\n", maxObjects), 1, "more than 5000 objects"},
		{"wrong shape", uses + "- bad.yaml\ncommonLabels: {a: b}\n-- prod/bad.yaml --\n\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: b}, spec: text}\n", 4, "prod/bad.yaml:2: "},
		{"no name", bad + "apiVersion: v1\nkind: Pod\n", 4, "prod/bad.yaml:3: the Pod has no metadata.name"},
		{"template", bad + header + "data:\n  a: {{ .Values.a }}\n", 4, "prod/bad.yaml:7: "},
		{"alias bomb", bad + header + aliasBomb(), 4, "prod/bad.yaml:11: aliases expand to more than"},
		{"anchor in itself", bad + header + "a: &r {b: *r}\n", 4, "prod/bad.yaml:6: an anchor contains itself"},
		{"anchor in itself after an odd separator", uses + "- bad.yaml\n-- prod/bad.yaml --\n" + header + "---#c\na: &r [*r]\n", 4, "prod/bad.yaml:5: an anchor"},
		{"anchor in itself on a line that only looks like a separator", uses + "- bad.yaml\n-- prod/bad.yaml --\n---#c: &r [*r]\n", 4, "prod/bad.yaml:1: an anchor"},
		{"text after a separator", bad + header + "--- a\n", 4, "prod/bad.yaml:6: "},
		{"deep nesting", bad + header + "a: " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + "\n", 4, "prod/bad.yaml:6: nesting is deeper"},
		{"deeper than the parser goes", bad + header + "a: " + strings.Repeat("[", 20000) + "\n", 4, "prod/bad.yaml:6: "},
		{"long list", bad + header + "a: [" + strings.Repeat("1,", maxEntries+1) + "]\n", 4, "more than 5000 entries"},
		{"anchor in itself in a patch file", uses + "patches: [{path: p.yaml}]\n-- prod/p.yaml --\n\na: &r {b: *r}\n", 4, "prod/p.yaml:2: an anchor"},
		{"anchor in itself inline", uses + "patches:\n- patch: |\n    kind: A\n    a: &r {b: *r}\n", 7, "an anchor contains itself"},
		{"anchor in itself as a transformer", uses + "transformers: ['&r [*r]']\n", 4, "an anchor contains itself"},
		{"anchor in itself under a key in capitals", uses + "Patches: [{Patch: '&r [*r]'}]\n", 4, "an anchor contains itself"},
		{"bomb in the kustomization", uses + aliasBomb(), 9, "aliases expand"},
		{"bases that double", diamond, 1, "more than 2000 kustomizations"},
		{"replacements that double", replacements, 15, "more than 1000 copies"},
		{"copies that double", copies, 1, "exceeding the limit"},
		{"missing file", uses + "- gone.yaml\n", 4, `"gone.yaml" does not exist`},
		{"missing file in a base", uses + "- ../mid\n-- mid/kustomization.yaml --\nresources:\n- gone.yaml\n", 4, "mid/kustomization.yaml:2: "},
		{"no kustomization", uses + "- ../raw\n-- raw/a.yaml --\n", 4, "has no kustomization file"},
		{"cycle", uses + "- ../mid\n-- mid/kustomization.yaml --\nresources: [../prod]\n", 4, "leads back"},
		{"unknown field", uses + "replica: []\n", 4, `unknown field "replica"`},
		{"wrong type", uses + "replicas:\n- name: web\n  count: many\n", 6, "cannot unmarshal string"},
		{"broken kustomization", uses + "  a: b: c\n", 4, "invalid YAML"},
		{"twice", uses + "- again.yaml\n-- prod/again.yaml --\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}\n", 4, "prod/again.yaml:1: Deployment/shop/web is already defined at base/web.yaml:1"},
		{"patch for nothing", uses + "patches: [{path: p.yaml}]\n-- prod/p.yaml --\n" + header, 4, "prod/p.yaml:3: the patch is for ConfigMap/b"},
		{"replicas for nothing", uses + "replicas: [{name: wev, count: 1}]\n", 4, `replicas names "wev"`},
		{"merge into nothing", uses + "configMapGenerator: [{name: c, behavior: merge}]\n", 4, `no ConfigMap "c"`},
		{"operation on nothing", uses + "patches:\n- target: {name: web}\n  patch: |\n    - op: remove\n      path: /spec/gone\n", 8, "remove of /spec/gone does not apply"},
		{"replacement into nothing", uses + "replacements:\n- sourceValue: a\n  targets: [{select: {name: web}, fieldPaths: [spec.gone]}]\n", 6, `"spec.gone"`},
		{"replacement from nothing", uses + "replacements:\n- source: {name: gone}\n  targets: [{select: {name: web}}]\n", 5, "nothing selected"},
		{"schema that kustomize panics on", uses + "openapi: {path: s.json}\npatches: [{patch: '{kind: Deployment, apiVersion: apps/v1, metadata: {name: web}}'}]\n-- prod/s.json --\n{\n", 1, "invalid schema file"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			p := failure(t, build(t, base+test.files))
			if p.Location.File != "prod/kustomization.yaml" || p.Location.Line != test.line || !strings.Contains(p.Message, test.want) {
				t.Errorf("got %s: %s\nwant line %d: %s", p.Location, p.Message, test.line, test.want)
			}
			if strings.Contains(p.Message, os.TempDir()) {
				t.Errorf("the message has an absolute path: %s", p.Message)
			}
		})
	}
}

func TestSecretsAreNeverQuoted(t *testing.T) {
	const secret = "-- prod/s.yaml --\n{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: hunter2}}\n"
	for _, text := range []string{
		"{resources: [../base], namespace: shop, secretGenerator: [{name: s, literals: [a=hunter2]}]}",
		"secretGenerator: [{name: s, literals: [hunter2]}]",
		"secretGenerator: [{name: s, literals: [a=hunter2, a=hunter2]}]",
		"secretGenerator: [{name: s, literals: [a=hunter2], type: 1}]",
		"secretGenerator: [{name: s, literals: [{a: hunter2}]}]",
		"secretGenerator:\n- literals:\n  - *hunter2",
		"secretGenerator: [{name: s, envs: [e]}]\n-- prod/e --\nhunter2\xff",
		"resources: [s.yaml]\npatches:\n- target: {name: s}\n  patch: |\n    - {op: add, path: /stringData/b, value: hunter2}\n" + secret,
		"resources: [s.yaml]\npatches:\n- target: {name: s}\n  patch: |\n    - {op: add, path: /gone/b, value: hunter2}\n" + secret,
		"resources: [s.yaml]\npatches:\n- patch: |\n    - {op: add, path: /stringData/b, value: hunter2}\n" + secret,
		"resources: [s.yaml]\npatches:\n- patch: 'kind: Secret, stringData: {a: hunter2'\n" + secret,
		"resources: [s.yaml]\npatches:\n- {path: s.yaml, patch: 'stringData: {a: hunter2}'}\n" + secret,
		"resources: [s.yaml]\nreplacements: [{source: {name: s, fieldPath: stringData.a, options: {delimiter: /, index: 3}}, targets: []}]\n" + secret,
		"resources: [s.yaml]\n-- prod/s.yaml --\n{apiVersion: v1, kind: Secret, metadata: {name: s}, a: [null], data: {a: hunter2}}",
		"resources: [s.yaml]\nsecretGenerator: [{name: s, behavior: merge}]\n-- prod/s.yaml --\n{apiVersion: v1, kind: Secret, metadata: {name: s}, data: hunter2}",
	} {
		in := build(t, base+"-- prod/kustomization.yaml --\n"+text)
		said := []string{fmt.Sprintf("%+v", in.Problems)}
		for _, o := range in.Objects {
			for _, path := range []string{"metadata.name", "metadata.namespace", "data.a", "stringData.a", "stringData.b", "kind"} {
				said = append(said, o.Origin.Locate(manifest.Spot{Path: pathTo(o, path)}).Excerpt)
			}
		}
		for _, p := range in.Problems {
			said = append(said, p.Location.Excerpt)
			for _, related := range p.Related {
				said = append(said, related.Location.Excerpt)
			}
		}
		asBytes := strings.Trim(fmt.Sprintf("%d", []byte("hunter2")), "[]")
		if all := fmt.Sprint(said); strings.Contains(all, "hunter2") || strings.Contains(all, asBytes) || len(in.Objects)+len(in.Problems) == 0 {
			t.Errorf("%s\nsaid: %s", text, said)
		}
	}
}

func TestBuildsPrintNothing(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	stderr := os.Stderr
	os.Stderr = writer
	log.SetOutput(writer)
	in := build(t, base+"-- prod/kustomization.yaml --\nbases: [../base]\ncommonLabels: {a: b}\n"+
		"vars: [{name: UNUSED, objref: {apiVersion: apps/v1, kind: Deployment, name: web}}]\n")
	restored := os.Stderr == writer && log.Writer() == writer
	os.Stderr = stderr
	log.SetOutput(stderr)
	_ = writer.Close()
	if printed, _ := io.ReadAll(reader); len(printed) > 0 || len(in.Objects) != 1 || !restored {
		t.Errorf("printed %q, built %d objects, restored: %v", printed, len(in.Objects), restored)
	}
}

func TestFatalLogIsAPanic(t *testing.T) {
	defer log.SetOutput(log.Writer())
	defer func() {
		if cause := fmt.Sprint(recover()); cause != "an object is malformed" {
			t.Errorf("got %v", cause)
		}
	}()
	log.SetOutput(fatalTrap{})
	log.Fatal("hunter2") //nolint:gocritic // The trap makes it a panic, so the deferred calls do run.
}

// Only the build tells which file the patched configuration names.
func TestAPathThatAPatchWritesIsRead(t *testing.T) {
	in := build(t, base+`
-- prod/kustomization.yaml --
resources: [../base]
transformers: [../plugin]
-- prod/late.yaml --
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 7}}
-- plugin/kustomization.yaml --
resources: [patcher.yaml]
patches: [{target: {kind: PatchTransformer}, patch: '[{"op": "add", "path": "/path", "value": "late.yaml"}]'}]
-- plugin/patcher.yaml --
{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}}
`)
	if got := find(t, in, "Deployment").Value.Get("spec", "replicas").Text(); got != "7" {
		t.Errorf("replicas is %s", got)
	}
}

// With its own schema a patch merges the list, and without it replaces the list.
func TestASchemaStaysWithItsBuild(t *testing.T) {
	const patch = "resources: [../crd]\npatches: [{patch: '{apiVersion: a.io/v1, kind: A, metadata: {name: a}, list: [{name: two}]}'}]\n"
	loader, dir := unpack(t, "-- crd/kustomization.yaml --\nresources: [a.yaml]\n"+
		"-- crd/a.yaml --\n{apiVersion: a.io/v1, kind: A, metadata: {name: a}, list: [{name: one}]}\n"+
		"-- 1/kustomization.yaml --\n"+patch+"-- 2/kustomization.yaml --\n"+patch+`openapi: {path: schema.json}
-- 2/schema.json --
{"definitions": {"A": {"x-kubernetes-group-version-kind": [{"group": "a.io", "version": "v1", "kind": "A"}], "properties": {"list":
  {"type": "array", "items": {"type": "object"}, "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}}}}}
`)
	var builds sync.WaitGroup
	for _, items := range []int{1, 2, 1, 1, 2, 1} {
		k := loader.Load(filepath.Join(dir, fmt.Sprint(items)))
		builds.Go(func() {
			if in, _ := k.BuildFor(t.Context(), helm.Cluster{}); len(in.Objects) != 1 || in.Objects[0].Value.Get("list").Len() != items {
				t.Errorf("want a list of %d, got %+v", items, in)
			}
		})
	}
	builds.Wait()
}

func TestAFailedBuildKeepsWhatNothingTransforms(t *testing.T) {
	const broken = "-- prod/kustomization.yaml --\nresources: [../base, gone.yaml]\n"
	if in := build(t, base+broken); len(in.Objects) != 1 || len(in.Problems) != 1 {
		t.Errorf("a plain list: %+v", in)
	}
	if in := build(t, base+broken+"namespace: shop\n"); len(in.Objects) != 0 {
		t.Errorf("with a namespace: %+v", in)
	}
}

func TestWhatKustomizeHidesIsReported(t *testing.T) {
	in := build(t, `
-- prod/kustomization.yaml --
resources: [a.json, b.yaml]
-- prod/a.json --
{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}
{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "lost"}}
-- prod/b.yaml --
kind: ConfigMap
metadata: {name: b}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: c, labels: {v: 1.0}}
x: &x {a: "1"}
data: {a: "2", <<: *x}
`)
	var got []string
	for _, p := range in.Problems {
		got = append(got, fmt.Sprintf("%s %s:%d", p.Rule, p.Location.File, p.Location.Line))
	}
	want := []string{
		"input/dropped-content prod/a.json:2", "input/merge-order prod/b.yaml:8",
		"input/not-a-manifest prod/b.yaml:1",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// Every root of the public repositories gives the objects that the kustomize command does, and each of their scalars is
// traced to a line.
func TestSameAsKustomize(t *testing.T) {
	dir, kustomize := source.RealPath(testenv.Shared(t, "data", "manifests")), testenv.Tool(t, "kustomize")
	loader := loaderIn(dir)
	var all []*Kustomization
	for _, pattern := range []string{"*/*", "*/*/*", "*/*/*/*"} {
		dirs, _ := filepath.Glob(filepath.Join(dir, pattern))
		for _, dir := range slices.DeleteFunc(dirs, func(dir string) bool { return !Exists(loader.source, dir) }) {
			all = append(all, loader.Load(dir))
		}
	}
	roots := Roots(all)
	if len(roots) < 12 {
		t.Fatalf("only %d roots", len(roots))
	}
	values := func(in manifest.Input) map[string]any {
		byLabel := map[string]any{}
		for _, o := range in.Objects {
			byLabel[o.Label()] = o.Value.Any()
		}
		return byLabel
	}
	for _, k := range roots {
		rendered, err := exec.CommandContext(t.Context(), kustomize, "build", k.Dir).Output()
		if err != nil {
			t.Fatal(err)
		}
		in, _ := k.BuildFor(t.Context(), helm.Cluster{})
		if diff := cmp.Diff(values(document.Read("rendered", rendered)), values(in.Input)); diff != "" || len(in.Problems) > 0 {
			t.Errorf("%s: %+v (-kustomize +ours)\n%s", k.file.name, in.Problems, diff)
		}
		for _, o := range in.Objects {
			eachScalar(o.Value, nil, func(path manifest.Path) {
				if at := o.Origin.Locate(manifest.Spot{Path: path}); at.Column == 0 {
					t.Errorf("%s: %s of %s is only at %s: %s", k.file.name, path, o.Label(), at, at.Note)
				}
			})
		}
	}
}

func eachScalar(v manifest.Value, path manifest.Path, visit func(manifest.Path)) {
	for key, value := range v.Entries() {
		eachScalar(value, path.With(key), visit)
	}
	for i, item := range v.Items() {
		eachScalar(item, path.With(i), visit)
	}
	if v.Kind() < manifest.List {
		visit(path)
	}
}

// FuzzBuild gives kustomize a kustomization and one more file. Nothing may crash, and every field must have a place.
func FuzzBuild(f *testing.F) {
	f.Add("resources: [../base, a.yaml]\nnamePrefix: a-\n", "apiVersion: v1\nkind: List\nitems: [&a {kind: A, metadata: {name: a}}]\n")
	f.Add("resources: [../base]\npatches: [{path: a.yaml, target: {name: web}}]\n", "- {op: move, from: /spec/template/spec/containers/1, path: /spec/template/spec/containers/0}\n")
	f.Add("resources: [../base]\npatchesStrategicMerge: [a.yaml]\n", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {$patch: delete}}}\n")
	f.Add("resources: [../base]\nreplacements: [{path: a.yaml}]\n", "source: {name: web}\ntargets: [{select: {}, fieldPaths: ['spec.template.spec.containers.*.image']}]\n")
	f.Add("secretGenerator: [{name: a, envs: [a.yaml]}]\nimages: [{name: a}]\n", "a=b\n---\na: &a [*a]\n")
	f.Fuzz(func(t *testing.T, kustomization, other string) {
		// Generated text must not name a host, or a file outside the fixture.
		if text := kustomization + other; strings.Contains(text, "-- ") || strings.Contains(text, "//") || strings.Contains(text, "@") ||
			strings.Contains(text, "../..") || strings.Contains(text, `\`) {
			t.Skip()
		}
		in := build(t, base+"-- prod/kustomization.yaml --\n"+kustomization+"\n-- prod/a.yaml --\n"+other)
		for _, o := range in.Objects {
			eachScalar(o.Value, nil, func(path manifest.Path) {
				for _, path := range []manifest.Path{path, path.With("absent"), path[:len(path)-1].With("absent")} {
					if at := o.Origin.Locate(manifest.Spot{Path: path}); at.File == "" || at.Line < 1 {
						t.Errorf("%s is at %s", path, at)
					}
				}
			})
		}
	})
}
