package differential

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/run"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/source"
	"github.com/manifest-audit/audit/test/testenv"
)

func TestMain(m *testing.M) {
	run.ServeWorker()
	m.Run()
}

func runHelm(t *testing.T, args ...string) ([]byte, error) {
	t.Helper()
	return exec.CommandContext(t.Context(), testenv.Tool(t, "helm"), args...).Output()
}

// sameAsHelm requires the same objects in the same order, or that both renders fail. It returns how many there are.
func sameAsHelm(t *testing.T, path string, values ...string) int {
	t.Helper()
	return sameAsHelmOn(t, path, path, values...)
}

// sameAsHelmOn gives helm a copy of the chart.
func sameAsHelmOn(t *testing.T, theirPath, path string, values ...string) int {
	t.Helper()
	args := []string{"template", "shop", theirPath, "--include-crds", "--namespace=store", "--kube-version=" + helm.DefaultKubeVersion}
	// helm template knows no kinds unless it is told them, as a cluster would tell it.
	args = append(args, "--api-versions="+strings.Join(helm.BuiltinAPIs(), ","))
	for _, file := range values {
		args = append(args, "--values="+file)
	}
	theirs, refusal := runHelm(t, args...)
	tree := source.New(source.Options{}).From(path)
	chart := helm.Chart{Tree: tree, Path: path, Values: helm.ReadLayers(tree, values...), Release: "shop", Namespace: "store"}
	ours, err := chart.Render(t.Context())
	must(t, err)
	if failed := slices.ContainsFunc(ours.Problems, func(p manifest.Problem) bool { return p.Rule == manifest.RuleBuildFailed }); failed != (refusal != nil) {
		t.Fatalf("%s: helm gave %v, and we gave %+v", path, refusal, ours.Problems)
	}
	texts := func(objects []*manifest.Object) (all []string) {
		for _, o := range objects {
			if o.Kindless == "" {
				all = append(all, o.WithoutSecrets().String()) // Charts fill Secrets at random.
			}
		}
		return all
	}
	if diff := cmp.Diff(texts(document.Read("helm", theirs).Objects), texts(ours.Objects)); diff != "" {
		t.Errorf("%s (-helm +ours)\n%s", path, diff)
	}
	return len(ours.Objects)
}

func TestChartsRenderAsHelmDoes(t *testing.T) {
	unpackHere(t, "charts.txtar")
	for _, args := range [][]string{{"create", "starter"}, {"package", "starter", "--destination", "shop/charts"}, {"package", "shop"}} {
		_, err := runHelm(t, args...)
		must(t, err)
	}
	counts := []int{
		sameAsHelm(t, "starter"), sameAsHelm(t, "shop"), sameAsHelm(t, "shop", "first.yaml", "second.yaml"),
		sameAsHelm(t, "shop-1.0.0.tgz", "first.yaml"), sameAsHelm(t, "shop", "invalid.yaml"), sameAsHelm(t, "shop/charts/common"),
	}
	if got := fmt.Sprint(counts); got != "[4 5 10 10 0 0]" {
		t.Errorf("the renders have %s objects", got)
	}
}

func TestDependenciesAreFoundAsHelmDoes(t *testing.T) {
	unpackHere(t, "dependencies.txtar")
	built := t.TempDir()
	must(t, os.CopyFS(built, os.DirFS(".")))
	t.Setenv("HELM_REPOSITORY_CONFIG", filepath.Join(built, "none.yaml"))
	for _, name := range []string{"app", "shop"} {
		_, err := runHelm(t, "dependency", "build", "--skip-refresh", filepath.Join(built, name))
		must(t, err)
	}
	theirs := filepath.Join(built, "shop")
	counts := []int{sameAsHelmOn(t, theirs, "shop"), sameAsHelmOn(t, theirs, "shop", "other.yaml"), sameAsHelm(t, theirs)}
	if got := fmt.Sprint(counts); got != "[3 3 3]" {
		t.Errorf("the renders have %s objects", got)
	}
}

func TestSharedChartsRenderAsHelmDoes(t *testing.T) {
	testenv.Long(t)
	objects := 0
	must(t, filepath.WalkDir(testenv.Shared(t, "cases"), func(path string, entry fs.DirEntry, err error) error {
		// helm would download what a schema refers to.
		schemas, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*.schema.json"))
		if err != nil || entry.Name() != helm.ChartFile || len(schemas) > 0 {
			return err
		}
		// helm template finds no dependency that is not vendored.
		if dir := filepath.Dir(path); !helm.Metadata(source.New(source.Options{}).From(dir), dir).Get("dependencies").IsSet() {
			objects += sameAsHelm(t, dir)
		}
		return nil
	}))
	if objects == 0 {
		t.Error("nothing was compared")
	}
}
