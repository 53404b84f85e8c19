package kustomization

import (
	"flag"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/artifact"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel/worker"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// TestMain seeds the property tests. The command line, which is parsed later, can choose another seed.
func TestMain(m *testing.M) {
	worker.Serve(kustomize.Task())
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// header starts a Kustomization whose spec goes on at line 7.
func header(name string) string {
	return fmt.Sprintf(`apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %s, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./%[1]s
`, name)
}

const web = `
-- app/web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: app
          image: web:1
`

// An outcome is all that the Kustomizations of a fixture deploy.
type outcome struct {
	manifest.Input
	results []derive.Result
	root    string
}

// follow starts at the Kustomization "app". What comes before the archive's first file is the rest of its file, sync.yaml.
func follow(tb testing.TB, archive string) outcome {
	tb.Helper()
	files := txtar.Parse([]byte(archive))
	return followFrom(tb, header("app")+strings.TrimPrefix(string(files.Comment), "\n"), files, true)
}

func followFrom(tb testing.TB, start string, files *txtar.Archive, isWhole bool) outcome {
	tb.Helper()
	root := source.RealPath(tb.TempDir())
	if err := txtar.Write(files, root); err != nil {
		tb.Fatal(err)
	}
	sources := &artifact.Sources{
		Tree: source.New(source.Options{Root: root}), Root: root,
		Entry: manifest.Identity{Type: toolkit.GitRepository, Namespace: toolkit.System, Name: toolkit.System},
	}
	derivers := []derive.Deriver{&Deriver{Sources: sources, IsWhole: isWhole}}
	derived, err := derive.Run(tb.Context(), derivers, derive.Start{Objects: document.Read("sync.yaml", []byte(start)).Objects})
	if err != nil {
		tb.Fatal(err)
	}
	all := outcome{results: derived.Results, root: root}
	for _, result := range derived.Results {
		all.Append(result.Input)
	}
	return all
}

// field finds "Kind/name path.to.field", in which C stands for the first container.
func (o outcome) field(tb testing.TB, query string) manifest.Field {
	tb.Helper()
	prefix, dotted, _ := strings.Cut(query, " ")
	var path manifest.Path
	for part := range strings.SplitSeq(strings.Replace(dotted, "C.", "spec.template.spec.containers.0.", 1), ".") {
		if index, err := strconv.Atoi(part); err == nil {
			path = append(path, index)
		} else {
			path = append(path, part)
		}
	}
	for _, object := range o.Objects {
		if strings.HasPrefix(object.Kind+"/"+object.Name, prefix) {
			return manifest.FieldOf(object, path...)
		}
	}
	tb.Fatalf("no %s among %d objects; problems: %q", prefix, len(o.Objects), o.problems())
	return manifest.Field{}
}

// problems writes each as its rule, its place and its message.
func (o outcome) problems() []string {
	var all []string
	for _, p := range o.Problems {
		all = append(all, fmt.Sprintf("%s %s:%d %s", p.Rule, p.Location.File, p.Location.Line, p.Message))
	}
	return all
}

// expect checks the JSON and the line of some fields, and that nothing is wrong.
func (o outcome) expect(t *testing.T, fields map[string]string) {
	t.Helper()
	if len(o.Problems)+len(o.Gaps) > 0 {
		t.Errorf("problems %q, gaps %v", o.problems(), o.Gaps)
	}
	for query, want := range fields {
		field := o.field(t, query)
		got := field.String()
		if strings.Contains(want, " at ") {
			at := field.Locate()
			got += fmt.Sprintf(" at %s:%d", at.File, at.Line)
		}
		if got != want {
			t.Errorf("%s is %s, want %s", query, got, want)
		}
	}
}

// expectProblem checks that there is one problem, which starts with its rule and place and holds a text.
func (o outcome) expectProblem(t *testing.T, start, text string) {
	t.Helper()
	if got := o.problems(); len(got) != 1 || !strings.HasPrefix(got[0], start+" ") || !strings.Contains(got[0], text) {
		t.Errorf("problems are %q, want one %q with %q", got, start, text)
	}
}
