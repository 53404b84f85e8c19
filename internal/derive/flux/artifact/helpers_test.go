package artifact

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
	"github.com/manifest-audit/audit/test/testenv"
)

// A fixture is a repository whose entry has the source GitRepository/fleet.
type fixture struct {
	*Sources
	t testing.TB
}

// newFixture writes an empty file for each name, or for "name=text" that text.
func newFixture(t testing.TB, files ...string) *fixture {
	t.Helper()
	root := source.RealPath(t.TempDir())
	write(t, root, files...)
	return fixtureOf(t, source.New(source.Options{Root: root}))
}

func fixtureOf(t testing.TB, tree *source.Tree) *fixture {
	entry := manifest.Identity{Type: toolkit.GitRepository, Namespace: toolkit.System, Name: "fleet"}
	return &fixture{&Sources{Tree: tree, Root: tree.Root(), Entry: entry, Remotes: &remote.Resolver{Tree: tree}, Cache: &Cache{}}, t}
}

func write(t testing.TB, dir string, files ...string) {
	t.Helper()
	var archive txtar.Archive
	for _, file := range files {
		name, text, _ := strings.Cut(file, "=")
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(text)})
	}
	must(t, txtar.Write(&archive, dir))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// git runs each command in the repository.
func (f *fixture) git(commands ...string) {
	f.t.Helper()
	f.t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, command := range commands {
		cmd := exec.Command(testenv.Tool(f.t, "git"), strings.Fields("-c user.name=test -c user.email=test@example.com "+command)...)
		cmd.Dir = f.Root
		if out, err := cmd.CombinedOutput(); err != nil {
			f.t.Fatalf("git %s: %v\n%s", command, err, out)
		}
	}
}

// standIn has a new directory outside the repository stand in for a URL.
func (f *fixture) standIn(url string, files ...string) {
	dir := source.RealPath(f.t.TempDir())
	write(f.t, dir, files...)
	f.Remotes.StandIns = append(f.Remotes.StandIns, remote.StandIn{URL: url, Tree: f.Tree.From(dir), Path: dir})
}

// object returns the YAML for "Kind/name" and the fields of its spec.
func object(label, spec string) string {
	kind, name, _ := strings.Cut(label, "/")
	group := map[string]string{"ArtifactGenerator": "source.extensions.fluxcd.io", "Kustomization": toolkit.KustomizeGroup}[kind]
	if group == "" {
		group = toolkit.SourceGroup
	}
	return fmt.Sprintf("apiVersion: %s/v1\nkind: %s\nmetadata: {name: %q, namespace: flux-system}\nspec: {%s}\n", group, kind, name, spec)
}

// target returns the spec of a Kustomization that asks a source "Kind/name" for a path, and the objects beside it.
func (f *fixture) target(label, asked string, objects ...string) (manifest.Field, *derive.Lookup) {
	f.t.Helper()
	kind, name, _ := strings.Cut(label, "/")
	owner := object("Kustomization/apps", fmt.Sprintf("path: %q, sourceRef: {kind: %s, name: %q}", asked, kind, name))
	in := document.Read("flux.yaml", []byte(strings.Join(append([]string{owner}, objects...), "---\n")))
	if len(in.Problems) > 0 {
		f.t.Fatal(in.Problems[0].Message)
	}
	outcome, err := derive.Run(f.t.Context(), nil, derive.Start{Objects: in.Objects})
	must(f.t, err)
	return manifest.FieldOf(in.Objects[0], "spec"), outcome.Seen("")
}

// try opens a source as a Kustomization does, and returns its files or what stops it.
func (f *fixture) try(label, asked string, objects ...string) (*Files, string) {
	f.t.Helper()
	spec, seen := f.target(label, asked, objects...)
	files, obstacle := f.Open(f.t.Context(), seen, toolkit.SourceReference(spec.Field("sourceRef")), asked)
	seen.AskFor(f.Remotes)
	if obstacle == nil && !files.Tree.IsDir(files.Path(asked)) {
		obstacle = files.NotFound(spec.Field("path"), "path", files.Path(asked))
	}
	if obstacle != nil {
		return nil, obstacle.Problem.Rule + ": " + obstacle.Problem.Message
	}
	return files, ""
}

func (f *fixture) open(label string, objects ...string) *Files {
	f.t.Helper()
	files, problem := f.try(label, ".", objects...)
	if files == nil {
		f.t.Fatal(problem)
	}
	return files
}

// stops checks that a source does not give a path, with a problem that has each of the pieces of want between "…".
func (f *fixture) stops(want, label, asked string, objects ...string) {
	f.t.Helper()
	_, problem := f.try(label, asked, objects...)
	for piece := range strings.SplitSeq(want, "…") {
		if !strings.Contains(problem, piece) {
			f.t.Errorf("%s of %s: got %q, want %q", asked, label, problem, want)
		}
	}
}

// listing names each file of a source, and after "<" its original if that has another name.
func listing(files *Files) string {
	var names []string
	var list func(dir string)
	list = func(dir string) {
		entries, _ := files.Tree.ReadDir(dir)
		for _, entry := range entries {
			switch path := filepath.Join(dir, entry.Name()); {
			case entry.IsDir():
				list(path)
			case files.Tree.ReportPath(path) == files.nameOf(path):
				names = append(names, files.nameOf(path))
			default:
				names = append(names, files.nameOf(path)+"<"+files.Tree.ReportPath(path))
			}
		}
	}
	list(files.Top)
	return strings.Join(names, " ")
}
