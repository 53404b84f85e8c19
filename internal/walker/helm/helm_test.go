package helm

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/source"
	"github.com/manifest-audit/audit/test/testenv"
)

const chart = `
-- Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0}
-- templates/a.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: a}
`

func unpack(t *testing.T, archive string) (dir string, name func(string) string) {
	t.Helper()
	dir = t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(archive)), dir); err != nil {
		t.Fatal(err)
	}
	return dir, func(path string) string {
		relative, _ := filepath.Rel(dir, path)
		return filepath.ToSlash(relative)
	}
}

func TestTrace(t *testing.T) {
	dir, name := unpack(t, chart+"-- crds/two.yaml --\n")
	const object = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	rendered := strings.Join([]string{
		"# Source: shop/crds/two.yaml\n" + object,
		object,
		"# Source: shop/templates/a.yaml\n" + object,
		object + "data:\n  a: |\n    # Source: shop/templates/a.yaml\n",
		"# Source: shop/charts/packed/templates/a.yaml\n" + object,
		"# Source: shop/../" + filepath.Base(dir) + "/Chart.yaml\n" + object,
	}, "---\n")
	in := document.Read("stdin", []byte(rendered))
	rest := Trace(source.New(source.Options{Root: "/"}), in.Objects, dir, false, name)
	var got []string
	for _, o := range in.Objects {
		got = append(got, o.Origin.Start().File)
	}
	if diff := cmp.Diff([]string{"crds/two.yaml", "crds/two.yaml", "templates/a.yaml", "stdin", "stdin", "stdin"}, got); diff != "" || len(rest) != 3 {
		t.Errorf("%d are left (-want +got)\n%s", len(rest), diff)
	}
	other := document.Read("stdin", []byte("# Source: other/templates/a.yaml\n"+object))
	if rest := Trace(source.New(source.Options{Root: "/"}), other.Objects, dir, true, name); len(rest) != 1 {
		t.Error("another chart's output was traced to a guessed directory")
	}
}

func TestRenderNeedsHelm(t *testing.T) {
	dir, name := unpack(t, chart)
	t.Setenv("PATH", "")
	if _, err := (Chart{Tree: source.New(source.Options{Root: "/"}), Path: dir}).Render(t.Context(), name); !errors.Is(err, ErrNoHelm) {
		t.Errorf("got %v", err)
	}
}

func TestRenderFetchesNothing(t *testing.T) {
	helm := testenv.Tool(t, "helm")
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	dir, name := unpack(t, chart+"-- values.schema.json --\n"+`{"$ref": "`+server.URL+`/schema.json"}`)
	packed := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), helm, "package", dir, "--destination", packed).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, path := range []string{dir, filepath.Join(packed, "shop-1.0.0.tgz")} {
		if in, err := (Chart{Tree: source.New(source.Options{Root: "/"}), Path: path}).Render(t.Context(), name); err != nil || len(in.Objects) != 1 {
			t.Errorf("%s: %v %+v", path, err, in.Problems)
		}
	}
	if _, err := (Chart{Tree: source.New(source.Options{Root: "/"}), Path: dir, Values: []string{server.URL + "/values.yaml"}}).Render(t.Context(), name); err == nil {
		t.Error("a URL was taken for a values file")
	}
	if n := requests.Load(); n > 0 {
		t.Errorf("%d requests", n)
	}
}

func TestRenderFailures(t *testing.T) {
	testenv.Tool(t, "helm")
	for files, want := range map[string]string{
		"-- values.schema.json --\n" + `{"required": ["size"]}`:               "size",
		"-- templates/b.yaml --\nkind: Secret\ndata: {a: *hunter2}":           "templates/b.yaml",
		"-- templates/b.yaml --\nkind: Secret\ndata: {{`{{a: hunter2}: b}`}}": "templates/b.yaml",
	} {
		dir, name := unpack(t, chart+files)
		in, err := Chart{Tree: source.New(source.Options{Root: "/"}), Path: dir}.Render(t.Context(), name)
		if err != nil || len(in.Problems) != 1 {
			t.Fatalf("%s: %v %+v", files, err, in)
		}
		if p := in.Problems[0]; p.Rule != manifest.RuleBuildFailed || !p.Lost || !strings.Contains(p.Message, want) || strings.Contains(p.Message, "hunter2") {
			t.Errorf("%s: %+v", files, p)
		}
	}
}

func TestEndlessOutputIsCutOff(t *testing.T) {
	dir, name := unpack(t, chart)
	script := "#!" + testenv.Tool(t, "sh") + "\nexec " + testenv.Tool(t, "yes") + "\n"
	if err := os.WriteFile(filepath.Join(dir, "helm"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	in, err := Chart{Tree: source.New(source.Options{Root: "/"}), Path: dir}.Render(t.Context(), name)
	if err != nil || len(in.Problems) != 1 || !strings.Contains(in.Problems[0].Message, "more than 64 MiB") {
		t.Errorf("%v %+v", err, in)
	}
}
