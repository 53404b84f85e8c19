package differential

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/cli"
	"github.com/manifest-audit/audit/test/testenv"
)

//nolint:gochecknoglobals // go test parses flags before any test runs.
var trees = flag.Int("trees", 6, "how many random Flux repositories to compare")

// sameAsFlux requires the same objects for the cluster of a gotk-sync.yaml, and an error if a program refuses an owner.
func sameAsFlux(t *testing.T, syncFile string, tally map[string]int) {
	t.Helper()
	theirs := deploy(t, syncFile, tally)
	var stdout, stderr bytes.Buffer
	code := cli.Run([]string{"render", "--format", "json", filepath.Dir(filepath.Dir(syncFile))}, strings.NewReader(""), &stdout, &stderr)
	var list fields
	if err := json.Unmarshal(stdout.Bytes(), &list); err != nil {
		t.Fatalf("exit code %d: %s", code, &stderr)
	}
	ours := map[string]fields{}
	for _, o := range list.list("items") {
		ours[o.id()] = o
	}
	if diff := cmp.Diff(asRendered(theirs.objects), asRendered(ours)); diff != "" {
		t.Errorf("(-flux +ours)\n%s\nthe programs said: %q\naudit said: %s", diff, theirs.refusals, &stderr)
	}
	if len(theirs.refusals) > 0 && code != 1 || len(theirs.refusals) == 0 && strings.Contains(stderr.String(), "input/build-failed") {
		t.Errorf("the programs said: %q\naudit said, with exit code %d: %s", theirs.refusals, code, &stderr)
	}
	tally["clusters"]++
	tally["objects"] += len(theirs.objects)
}

// asRendered does what audit render does to any object: it shows only the keys of a Secret, and a container's amounts
// as the API server stores them.
func asRendered(objects map[string]fields) map[string]fields {
	for id, o := range objects {
		for _, workload := range []fields{o, o.mapping("spec", "jobTemplate")} {
			for _, container := range workload.list("spec", "template", "spec", "containers") {
				admit(container.mapping("resources"))
			}
		}
		if o.text("kind") == "Secret" {
			objects[id] = fields{"data": slices.Sorted(maps.Keys(o.mapping("data"))), "stringData": slices.Sorted(maps.Keys(o.mapping("stringData")))}
		}
	}
	return objects
}

// admit gives amounts their canonical form, and a limit without a request that request.
func admit(resources fields) {
	if limits := resources.mapping("limits"); len(limits) > 0 {
		requests := map[string]any{}
		maps.Copy(requests, resources.mapping("requests"))
		for key, limit := range limits {
			if requests[key] == nil {
				requests[key] = limit
			}
		}
		resources["requests"] = requests
	}
	for _, amounts := range []fields{resources.mapping("requests"), resources.mapping("limits")} {
		for key, amount := range amounts {
			if quantity, err := resource.ParseQuantity(fmt.Sprint(amount)); err == nil {
				amounts[key] = quantity.String()
			}
		}
	}
}

func needFluxPrograms(t *testing.T) {
	t.Helper()
	testenv.Long(t)
	for _, name := range []string{"flux", "helm", "kustomize"} {
		testenv.Tool(t, name)
	}
}

func TestFluxCasesDeployAsFluxDoes(t *testing.T) {
	needFluxPrograms(t)
	// The programs cannot build these without more.
	beyond := map[string]string{
		"artifact-generator":            "source-watcher",
		"capabilities":                  "a cluster's APIs",
		"chart-in-repository":           "source-controller, for the chart's dependencies",
		"chart-not-fetched":             "a remote",
		"chart-references":              "source-controller",
		"generated-values-unreferenced": "a ConfigMap of the cluster",
		"kubeconfig":                    "a second cluster",
		"resource-set":                  "the operator",
		"secret-variables":              "decryption",
		"snapshot-variables":            "a ConfigMap of the cluster",
		"substitute-number":             "the API server's validation",
		"target-path":                   "helm-controller's order of values",
		"tenant-repository":             "a remote",
		"this-repository":               "a remote",
		"unseen-configmap":              "a ConfigMap of the cluster",
		"values-unseen":                 "a Secret of the cluster",
	}
	cases := testenv.Shared(t, "cases", "flux")
	syncFiles, err := filepath.Glob(filepath.Join(cases, "*", "clusters", "*", "flux-system", "gotk-sync.yaml"))
	must(t, err)
	tally := map[string]int{}
	for _, path := range syncFiles {
		name, syncFile, _ := strings.Cut(strings.TrimPrefix(path, cases+string(filepath.Separator)), string(filepath.Separator))
		text, err := os.ReadFile(path)
		must(t, err)
		if sync, _ := documentsOf(t, text); beyond[name] != "" || len(sync) == 0 {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			must(t, os.CopyFS(".", os.DirFS(filepath.Join(cases, name))))
			sameAsFlux(t, syncFile, tally)
		})
	}
	t.Log("compared:", tally)
	if tally["built: Kustomization"] == 0 || tally["built: HelmRelease"] == 0 {
		t.Error("too little was compared")
	}
}

func TestRandomTreesDeployAsFluxDoes(t *testing.T) {
	needFluxPrograms(t)
	archive := filepath.Join(testenv.Root(t), "test", "differential", "testdata", "fluxchart.txtar")
	tally := map[string]int{}
	for number := *first; number < *first+*trees; number++ {
		t.Run(fmt.Sprint(number), func(t *testing.T) {
			t.Chdir(t.TempDir())
			files := drawTree(t, *seed, number, archive)
			for name, text := range files {
				writeFile(t, name, text)
			}
			sameAsFlux(t, drawnSyncFile, tally)
			if t.Failed() {
				t.Logf("MISMATCH; repeat it with -seed %d -first %d -trees 1 -artifacts", *seed, number)
				must(t, os.CopyFS(t.ArtifactDir(), os.DirFS(".")))
			}
		})
	}
	t.Logf("seed %d, compared: %v", *seed, tally)
	// A generator whose trees all fail to build would otherwise pass unnoticed.
	for _, key := range []string{"built: Kustomization", "built: HelmRelease", "post-renderers"} {
		if *trees >= 6 && tally[key] < *trees {
			t.Errorf("only %d of %q were compared", tally[key], key)
		}
	}
}
