package scaffold

import (
	"fmt"
	"math/rand/v2"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// randomRepository returns workloads that often conflict, in plain files and kustomizations, and a quota for each namespace.
func randomRepository(random *rand.Rand) map[string]string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	files := map[string]string{"quota-a.yaml": quota("a"), "limits/b.yaml": quota("b")}
	for range 2 + random.IntN(10) {
		dir := "."
		for range 1 + random.IntN(3) {
			dir = path.Join(dir, pick("dev", "prod", "eu", "us", "overlays", "clusters", "web", "base", "shop-qa", "production", "prod-eu"))
		}
		files[path.Join(dir, "a.yaml")] = in(pick("a", "b"), workload(pick("web", "db", "cache"), random.IntN(3)))
		if random.IntN(4) == 0 {
			files[path.Join(dir, "kustomization.yaml")] = uses
		}
	}
	return files
}

// Whatever the layout, a target's walk finds no conflict and every quota of its pods, and each file is in a target or excluded.
func TestTargetsOfRandomRepositories(t *testing.T) {
	for seed := range uint64(100) {
		files := randomRepository(rand.New(rand.NewPCG(seed, 0)))
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			dir, draft, _ := surveyOf(t, files)
			tree := source.New(source.Options{Root: dir})
			excluded := map[string]bool{}
			for _, e := range draft.Exclude {
				excluded[e.Path] = true
			}
			options := walker.Options{Tree: tree, Excludes: func(file string) bool { return excluded[tree.ReportPath(file)] }}
			read := map[string]bool{}
			for _, target := range draft.Targets {
				var paths []string
				for _, name := range target.Paths {
					paths = append(paths, filepath.Join(dir, name))
				}
				found, err := walker.Find(t.Context(), paths, options)
				if err != nil {
					t.Fatal(err)
				}
				for _, o := range found.Objects() {
					read[o.Origin.Start().File] = true
					checkCompany(t, target.Name, o, found.Objects())
				}
			}
			for name := range files {
				if !read[name] && !excluded[name] && !walker.IsKustomization(name) {
					t.Errorf("%s is dropped", name)
				}
			}
			if t.Failed() {
				t.Logf("%q\n%s", files, draft.YAML())
			}
		})
	}
}

func checkCompany(t *testing.T, target string, o *manifest.Object, all []*manifest.Object) {
	t.Helper()
	conflicts := func(other *manifest.Object) bool {
		return identityOf(other) == identityOf(o) && inventory.Differ(other, o)
	}
	if slices.ContainsFunc(all, conflicts) {
		t.Errorf("%s defines %s twice", target, o.Label())
	}
	limits := func(other *manifest.Object) bool {
		return other.Kind == "ResourceQuota" && other.Namespace == o.Namespace
	}
	if !slices.ContainsFunc(all, limits) {
		t.Errorf("%s has %s without its quota", target, o.Label())
	}
}
