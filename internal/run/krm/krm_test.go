package krm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/source"
)

const (
	header = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n"
	item   = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {kustomize.config.k8s.io/id: a}}}"
)

func TestDetect(t *testing.T) {
	for text, want := range map[string]bool{
		header + "items: []\n": true,
		`{"kind": "ResourceList", "apiVersion": "config.kubernetes.io/v1beta1", "items": []}`: true,
		header + "items: [\n": true,
		header + "item: []\n": true,
		"apiVersion: example.com/v1\nkind: ResourceList\nitems: []\n": false,
		header + "items: []\n---\n" + item:                            false,
		"apiVersion: v1\nkind: ConfigMap\ndata: {a: ResourceList}\n":  false,
	} {
		if got := Detect([]byte(text)); got != want {
			t.Errorf("%s\ngot %v", text, got)
		}
	}
}

func TestItemsAreLeftOutOnlyForAValidator(t *testing.T) {
	for _, test := range []struct {
		kustomization, items string
		want                 int
	}{
		{"validators: [a.yaml]", item, 0},
		{"validators: [a.yaml]", item + ", {apiVersion: v1, kind: Pod}", 2},
		{"validators: []", item, 1},
		{"{validators: [a.yaml], transformers: [b.yaml]}", item, 1},
		{"{validators: [a.yaml], Transformers: [b.yaml]}", item, 1},
		{"{validators: [a.yaml], generators: [b.yaml]}", item, 1},
		{"validators: [a.yaml", item, 1},
	} {
		t.Chdir(t.TempDir())
		if err := os.WriteFile("kustomization.yaml", []byte(test.kustomization), 0o600); err != nil {
			t.Fatal(err)
		}
		text := header + "items: [" + test.items + "]\n"
		if got := roundTrip(t, text, "").Get("items").Len(); got != test.want {
			t.Errorf("%s with %s: %d items, want %d", test.kustomization, test.items, got, test.want)
		}
		// Another directory's kustomization says nothing about how the function was started.
		dir, _ := filepath.Abs(".")
		if t.Chdir(t.TempDir()); roundTrip(t, text, dir).Get("items").Len() == 0 {
			t.Errorf("%s in --source-dir empties the list", test.kustomization)
		}
	}
}

// roundTrip returns the reply to a list, with one result added.
func roundTrip(t *testing.T, text, dir string) manifest.Value {
	t.Helper()
	l, err := Parse("stdin", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	sources := l.Sources(source.New(source.Options{}), dir)
	_, _ = l.Settings(sources)
	objectsOf(t, l, sources)
	reply, err := l.Reply(sources, []finding.Finding{{Rule: "a/b", Level: finding.Note, Message: "no: \"yes\"\n- a"}})
	if err != nil {
		t.Fatal(err)
	}
	back, err := Parse("reply", reply)
	if err != nil {
		t.Fatalf("%v\n%s", err, reply)
	}
	return back.Value
}

func TestPoliciesDoNotSeeTheRunner(t *testing.T) {
	l, err := Parse("stdin", []byte(header+`items:
- apiVersion: v1
  kind: Pod
  metadata:
    annotations: {config.k8s.io/id: "1", config.kubernetes.io/index: "0", internal.config.kubernetes.io/previousNames: a}
- {apiVersion: v1, kind: Pod, metadata: {annotations: {config.kubernetes.io/local-config: "yes", config.kubernetes.io/path: a.yaml}}}
`))
	if err != nil {
		t.Fatal(err)
	}
	objects := objectsOf(t, l, l.Sources(source.New(source.Options{}), t.TempDir()))
	got := objects[0].Value.Get("metadata").String() + objects[1].Value.Get("metadata").String()
	if want := `{}{"annotations":{"config.kubernetes.io/local-config":"yes"}}`; got != want || objects[0].LocalConfig || !objects[1].LocalConfig {
		t.Errorf("got %s, want %s and only the second local", got, want)
	}
}

func TestNullIsNoNamespace(t *testing.T) {
	l, err := Parse("stdin", []byte(header+`functionConfig: {apiVersion: v1, kind: ConfigMap, data: {namespace: null, snapshots: null}}
items:
- {apiVersion: v1, kind: Pod, metadata: {name: a, namespace: null, annotations: {config.kubernetes.io/path: null}}}
`))
	if err != nil {
		t.Fatal(err)
	}
	sources := l.Sources(source.New(source.Options{}), t.TempDir())
	if settings, err := l.Settings(sources); err != nil || settings != (Settings{}) {
		t.Errorf("got the settings %+v and the error %v, want neither", settings, err)
	}
	r := l.result(&finding.Finding{Object: objectsOf(t, l, sources)[0], Resource: &finding.Resource{Name: "a", Namespace: "default"}})
	if r.ResourceRef.Namespace != "" || r.File != nil {
		t.Errorf("the result has the namespace %q and the file %+v, want neither", r.ResourceRef.Namespace, r.File)
	}
}

// FuzzReply holds that any list which is accepted comes back with the same items and one more result.
func FuzzReply(f *testing.F) {
	for _, text := range []string{
		header + "items:\n- " + item + "\n", header + "items:\n- a: |\n    text", header + "items: [{a: yes}]\n...\n", header + "items: []\n---\n",
		header + "results: [{message: a}]\nitems: [&a {b: 1}, *a]\n", header + "results:\nitems: [{a: 010}]\n",
		"{apiVersion: config.kubernetes.io/v1, kind: ResourceList, items: [" + item + "]}", "{apiVersion: config.kubernetes.io/v1, kind: ResourceList, items}",
		`{"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList", "items": [{"a": "\/"}], "results": null}`,
		header + "items: []\nfunctionConfig: {apiVersion: v1, kind: ConfigMap, data: {snapshots: 'a,b', rules.a/b: x}}\n",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		l, err := Parse("stdin", []byte(text))
		if err != nil || strings.Contains(text, "/path") {
			t.Skip()
		}
		back := roundTrip(t, text, "")
		if results := back.Get("results"); !back.Get("items").Equal(l.Value.Get("items")) || results.Index(results.Len()-1).Get("severity").Str() != "info" {
			t.Errorf("got %s", back)
		}
	})
}

func objectsOf(t *testing.T, l *List, sources *Sources) []*manifest.Object {
	t.Helper()
	in, err := l.Input(t.Context(), sources, nil)
	if err != nil {
		t.Fatal(err)
	}
	return in.Objects
}
