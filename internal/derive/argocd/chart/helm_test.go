package chart_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/test/testenv"
)

// A trial is the helm of a source, with the arguments that Argo CD makes of it and the files that they name.
type trial struct {
	options map[string]any
	args    []string
	files   string
}

func randomValues(random *rand.Rand) map[string]any {
	scalars := []any{nil, true, 7, 1000000, 0.5, "yes", "010", "1e3", "a,b", "é\n", []any{"p", map[string]any{"q": 1}}, map[string]any{"deep": 1}}
	pick := func() any { return scalars[random.IntN(len(scalars))] }
	values := map[string]any{"a": pick(), "b": pick(), "replicas": nil, "m": map[string]any{"x": pick()}, "l": []any{pick(), map[string]any{"k": pick()}}}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if random.IntN(3) == 0 {
			delete(values, key)
		}
	}
	return values
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func newTrial(random *rand.Rand) trial {
	t := trial{options: map[string]any{"valueFiles": []string{"0.yaml", "1.yaml"}, "kubeVersion": "1.31.2", "apiVersions": []string{"example.org/v1"}}}
	t.args = strings.Fields("template . --name-template web --namespace shop --kube-version 1.31.2 --api-versions example.org/v1 --include-crds")
	inline := randomValues(random)
	for i, values := range []map[string]any{randomValues(random), randomValues(random), inline} {
		t.files += fmt.Sprintf("-- repo/charts/web/%d.yaml --\n%s\n", i, asJSON(values))
		t.args = append(t.args, "--values", fmt.Sprintf("%d.yaml", i))
	}
	t.options["values"] = asJSON(inline)
	if random.IntN(2) == 0 {
		t.options["values"], t.options["valuesObject"] = "ignored: true", inline
	}
	// No two names overlap, since Argo CD passes them in any order. Each text is followed by what Helm is given.
	names := []string{"a", "b.c", "m.x", `m.dotted\.key`, "l[0]", "l[1].k", "l[3]", "n[1][0]", "replicas"}
	texts := [][2]string{
		{"", ""}, {"null", "null"}, {"TRUE", "TRUE"}, {"1000000", "1000000"}, {"007", "007"}, {"1.5", "1.5"}, {"a=b", "a=b"}, {`a\b`, `a\b`},
		{"a,b", `a\,b`}, {`a\,b,c`, `a\,b\,c`}, {"{1,b}", "{1,b}"}, {"{}", "{}"}, {`{"k":1,"l":2}`, `{"k":1,"l":2}`}, {"$$1 $NONE$ARGOCD_APP_NAME", "$1 web"},
	}
	var parameters []map[string]any
	for _, i := range random.Perm(len(names))[:6] {
		text, forced := texts[random.IntN(len(texts))], random.IntN(3) == 0
		parameters = append(parameters, map[string]any{"name": names[i], "value": text[0], "forceString": forced})
		t.args = append(t.args, map[bool]string{false: "--set", true: "--set-string"}[forced], names[i]+"="+text[1])
	}
	t.options["parameters"] = parameters
	t.options["fileParameters"] = []map[string]any{{"name": "m.file", "path": "small.yaml"}}
	t.args = append(t.args, "--set-file", "m.file=small.yaml")
	return t
}

func TestTheChartSeesWhatHelmTemplateGivesIt(t *testing.T) {
	helm, rendered := testenv.Tool(t, "helm"), 0
	const trials = 8
	for seed := range uint64(trials) {
		trial := newTrial(rand.New(rand.NewPCG(seed, 0)))
		ours := follow(t, strings.TrimSuffix(local, "\n")+" "+asJSON(trial.options)+"\n"+trial.files)
		cmd := exec.CommandContext(t.Context(), helm, trial.args...)
		cmd.Dir = filepath.Join(ours.root, "charts/web")
		cmd.Env = []string{"HOME=" + t.TempDir(), "KUBECONFIG=" + os.DevNull}
		out, err := cmd.Output()
		theirs := followed{}
		theirs.Objects = document.Read("helm", out).Objects
		if err != nil {
			holds(t, ours.summary(), "input/build-failed")
			continue
		}
		rendered++
		for _, key := range []string{"typed", "release", "version", "apis"} {
			if ours.fact(key) != theirs.fact(key) {
				t.Errorf("seed %d, helm %q\nours:   %s\nhelm's: %s", seed, trial.args, ours.fact(key), theirs.fact(key))
			}
		}
	}
	if rendered < trials/3 || rendered == trials {
		t.Errorf("helm rendered %d of %d, so one outcome is hardly tried", rendered, trials)
	}
}
