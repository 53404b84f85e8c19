package appset

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel/worker"
	"github.com/manifest-audit/audit/internal/walker/source"
)

func TestMain(m *testing.M) {
	worker.Serve(Task())
	m.Run()
}

// header takes the first four lines of a file.
const header = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: apps, namespace: argocd}\nspec:"

// here starts a git generator of the repository of a world.
const here = "repoURL: https://git.example.com/fleet.git, revision: HEAD, "

// A world is what a set is followed in.
type world struct {
	clusters argo.Clusters
	files    map[string]string
}

func cluster(name string, labels map[string]string) argo.Cluster {
	labels[argo.SecretTypeLabel] = "cluster"
	return argo.Cluster{Name: name, Server: "https://" + strings.ToLower(name) + ".example.com", Labels: labels}
}

func fleet() world {
	return world{clusters: argo.Clusters{Known: []argo.Cluster{
		cluster("East_1", map[string]string{"tier": "prod"}), cluster("lab", map[string]string{"tier": "dev"}),
	}}}
}

// follow returns the result of a set with the given spec, which other documents may follow. Its Reads are names in files.
func (w world) follow(t *testing.T, spec string) derive.Result {
	t.Helper()
	in := document.Read("set.yaml", []byte(header+spec))
	if len(in.Problems) > 0 {
		t.Fatal(in.Problems)
	}
	root := source.RealPath(t.TempDir())
	for name, text := range w.files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	repositories := &repository.Repositories{Tree: source.New(source.Options{Root: root}), Root: root}
	deriver := Deriver{Generator: &Generator{Repositories: repositories}, Clusters: &w.clusters}
	outcome, err := derive.Run(t.Context(), []derive.Deriver{deriver}, derive.Start{Objects: in.Objects})
	if err != nil {
		t.Fatal(err)
	}
	result := outcome.Results[0]
	for i, path := range result.Reads {
		result.Reads[i] = filepath.ToSlash(strings.TrimPrefix(path, root+string(filepath.Separator)))
	}
	return result
}

// flat returns a spec with its generators on line 5, whose Applications are named on line 6.
func flat(generators, name string) string {
	return "\n  generators: [" + generators + "]\n  template: {metadata: {name: '" + name + "'}, spec: {destination: {name: in-cluster, namespace: shop}}}"
}

func nested(generators, name string) string { return flat(generators, name) + "\n  goTemplate: true" }

func namesOf(result derive.Result) string {
	var names []string
	for _, o := range result.Objects {
		names = append(names, o.Name)
	}
	return strings.Join(names, "; ")
}
