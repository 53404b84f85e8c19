package differential

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
	"github.com/manifest-audit/audit/internal/walker/source"
	"github.com/manifest-audit/audit/test/testenv"
)

func unpackHere(t *testing.T, name string) {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	must(t, err)
	t.Chdir(t.TempDir())
	must(t, txtar.Write(archive, "."))
}

func plainValues(t *testing.T, objects []*manifest.Object) (all []any) {
	t.Helper()
	for _, o := range objects {
		if o.Kindless == "" {
			var value any
			must(t, json.Unmarshal([]byte(o.Value.String()), &value))
			all = append(all, value)
		}
	}
	return all
}

// Each directory under builds must give what kustomize gives, and each under fails must fail in both.
func TestHelmChartsBuildAsKustomizeDoes(t *testing.T) {
	program, helmProgram := testenv.Tool(t, "kustomize"), testenv.Tool(t, "helm")
	unpackHere(t, "helmcharts.txtar")
	must(t, os.CopyFS("pulled/web-1.0.0/web", os.DirFS("charts/web")))
	dirs, err := filepath.Glob("[bf]*s/*")
	must(t, err)
	if len(dirs) == 0 {
		t.Fatal("nothing to compare")
	}
	for _, dir := range dirs {
		t.Run(dir, func(t *testing.T) {
			theirs, refusal := exec.CommandContext(t.Context(), program, "build", dir,
				"--enable-helm", "--helm-command", helmProgram, "--load-restrictor", "LoadRestrictionsNone").Output()
			tree := source.New(source.Options{Root: "."})
			ours, err := kustomize.NewLoader(tree, tree.ReportPath).Load(tree.RealPath(dir)).BuildFor(t.Context(), helm.Cluster{})
			must(t, err)
			failed := slices.ContainsFunc(ours.Problems, func(p manifest.Problem) bool { return p.Rule == manifest.RuleBuildFailed })
			if want := strings.HasPrefix(dir, "fails"); failed != want || (refusal != nil) != want {
				t.Fatalf("kustomize gave %v, and we gave %+v", refusal, ours.Problems)
			}
			if diff := cmp.Diff(plainValues(t, document.Read("kustomize", theirs).Objects), plainValues(t, ours.Objects)); diff != "" {
				t.Errorf("(-kustomize +ours)\n%s", diff)
			}
		})
	}
}
