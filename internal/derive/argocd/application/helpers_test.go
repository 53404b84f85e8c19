package application

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel/worker"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

func TestMain(m *testing.M) {
	worker.Serve(kustomize.Task(), helm.Task())
	m.Run()
}

const (
	fleet = "https://git.example.com/fleet"
	// other is the URL of the directory "other" of a fixture, which lies outside the repository.
	other = "https://git.example.com/other"
)

// app returns an Application whose spec goes on at its seventh line.
func app(name, destination, rest string) string {
	return fmt.Sprintf(`---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: argocd}
spec:
  destination: {%s}
%s`, name, destination, rest)
}

const toShop = "name: in-cluster, namespace: shop"

// from returns a source whose path is on the Application's ninth line. Each of the options is a further line.
func from(path string, options ...string) string {
	return "  source:\n    repoURL: " + fleet + "\n    " + strings.Join(append([]string{"path: " + path}, options...), "\n    ") + "\n"
}

const web = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: app
          image: web:1
`

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\n"
}

// A fixture is a repository. A text that starts with "-> " makes a link.
type fixture struct {
	*Builder
	root string
}

type files map[string]string

func newFixture(t *testing.T, texts files) fixture {
	t.Helper()
	top := source.RealPath(t.TempDir())
	root, outside := filepath.Join(top, "fleet"), filepath.Join(top, "other")
	archive := &txtar.Archive{Files: []txtar.File{{Name: "fleet/README.md"}, {Name: "other/README.md"}}}
	for name, text := range texts {
		if !strings.HasPrefix(name, "other/") {
			name = "fleet/" + name
		}
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(text)})
	}
	if err := txtar.Write(archive, top); err != nil {
		t.Fatal(err)
	}
	for name, text := range texts {
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			path := filepath.Join(root, name)
			if err := os.Remove(path); err != nil {
				t.Fatal(err)
			}
			if err := os.Symlink(target, path); err != nil {
				t.Skip("no links here:", err)
			}
		}
	}
	tree := source.New(source.Options{Root: root})
	remotes := &remote.Resolver{Tree: tree, StandIns: []remote.StandIn{
		{URL: fleet, Tree: tree, Path: root}, {URL: other, Tree: tree.From(outside), Path: outside},
	}}
	return fixture{&Builder{Repositories: &repository.Repositories{Tree: tree, Root: root, Remotes: remotes}}, root}
}

// An outcome is all that some Applications deploy.
type outcome struct {
	manifest.Input
	results []derive.Result
}

// follow starts at a file apps.yaml.
func follow(t *testing.T, apps string, texts files) outcome {
	t.Helper()
	return newFixture(t, texts).follow(t, apps)
}

func (f fixture) follow(t *testing.T, apps string) outcome {
	t.Helper()
	start := document.Read("apps.yaml", []byte(apps))
	if len(start.Problems) > 0 {
		t.Fatal(start.Problems)
	}
	clusters := new(argo.Clusters)
	derived, err := derive.Run(t.Context(), []derive.Deriver{Deriver{f.Builder, clusters}}, derive.Start{Objects: start.Objects})
	if err != nil {
		t.Fatal(err)
	}
	Check(&argo.Followed{Outcome: derived, Clusters: clusters})
	all := outcome{results: derived.Results}
	for _, result := range derived.Results {
		all.Append(result.Input)
	}
	return all
}

// field finds "Kind/namespace/name path.to.field", in which C stands for the first container.
func (o outcome) field(t *testing.T, query string) manifest.Field {
	t.Helper()
	label, dotted, _ := strings.Cut(query, " ")
	var path manifest.Path
	for part := range strings.SplitSeq(strings.Replace(dotted, "C.", "spec.template.spec.containers.0.", 1), ".") {
		if index, err := strconv.Atoi(part); err == nil {
			path = append(path, index)
		} else {
			path = append(path, part)
		}
	}
	for _, object := range o.Objects {
		if object.Label() == label {
			return manifest.FieldOf(object, path...)
		}
	}
	t.Fatalf("no %s among %q; problems: %q", label, o.labels(), o.problems())
	return manifest.Field{}
}

func (o outcome) labels() []string {
	var all []string
	for _, object := range o.Objects {
		all = append(all, object.Label())
	}
	return all
}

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

func (o outcome) expectObjects(t *testing.T, labels ...string) {
	t.Helper()
	if !slices.Equal(o.labels(), labels) {
		t.Errorf("the objects are %q, want %q; problems: %q", o.labels(), labels, o.problems())
	}
}

// expectProblem checks that there is one problem, which starts with its rule and place and holds a text, and that the gaps
// are in these namespaces.
func (o outcome) expectProblem(t *testing.T, start, text string, namespaces ...string) {
	t.Helper()
	if got := o.problems(); len(got) != 1 || !strings.HasPrefix(got[0], start+" ") || !strings.Contains(got[0], text) || o.Problems[0].Lost {
		t.Errorf("problems are %q, want one %q with %q that is not Lost", got, start, text)
	}
	var marked []string
	for _, gap := range o.Gaps {
		marked = append(marked, gap.Namespace)
	}
	if !slices.Equal(marked, namespaces) {
		t.Errorf("the gaps are in %q, want %q", marked, namespaces)
	}
}
