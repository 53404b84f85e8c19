package engine

import (
	"encoding/json"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/test/testenv"
)

func readCase(t *testing.T, dir string) manifest.Input {
	t.Helper()
	var in manifest.Input
	files, _ := filepath.Glob(filepath.Join(dir, "*.yaml")) // The pattern is valid.
	for _, file := range files {
		in.Append(document.Read(filepath.Base(file), readFile(t, file)))
	}
	return in
}

// Whatever is wrong with either copy, the rules that read the base are evaluated, and alike by both evaluators.
func TestSpoiltChangesAreEvaluated(t *testing.T) {
	testenv.Long(t)
	bases, err := filepath.Glob(filepath.Join(testenv.Shared(t, "cases", "update"), "*.base"))
	if err != nil || len(bases) == 0 {
		t.Fatalf("%d cases: %v", len(bases), err)
	}
	fast, slow := bothEngines(t)
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 10 * len(bases) {
		base := bases[round%len(bases)]
		sides := []manifest.Input{readCase(t, base), readCase(t, strings.TrimSuffix(base, ".base"))}
		objects := sides[random.IntN(2)].Objects
		if len(objects) == 0 {
			continue
		}
		o := objects[random.IntN(len(objects))]
		o.Value = spoil(random, o.Value)
		var texts []string
		for _, e := range []*Engine{fast, slow} {
			report, err := e.auditPair(t.Context(), Target{Input: sides[0]}, Target{Input: sides[1]})
			if err != nil {
				t.Fatal(err)
			}
			text, _ := json.MarshalIndent(report.Findings, "", " ") // Findings hold only what JSON has.
			texts = append(texts, string(text))
		}
		if strings.Contains(texts[0], "engine/evaluation-failed") {
			t.Errorf("%s with %s:\n%s", filepath.Base(base), o.Value, texts[0])
		}
		if diff := cmp.Diff(texts[1], texts[0]); diff != "" {
			t.Errorf("%s: the fast path differs from OPA's evaluator (-OPA +fast):\n%s", filepath.Base(base), diff)
		}
	}
}
