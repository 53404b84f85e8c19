package engine

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/engine/precompiled"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/test/scenario"
	"github.com/manifest-audit/audit/test/testenv"
)

func TestTheFastPathCoversEveryBuiltInEntry(t *testing.T) {
	e := newEngine(t)
	p, err := e.plan(e.library.modules)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range p.modules {
		for _, kind := range m.Entries {
			if _, err := p.fast.Query(refsOf([]entry{{m, kind}})); err != nil {
				t.Errorf("%s: %s: %v", m.file, kind, err)
			}
		}
	}
}

// sameByBothEvaluators audits the input by the fast path and by OPA's evaluator alone.
func sameByBothEvaluators(t *testing.T, fast, slow *Engine, in manifest.Input) {
	t.Helper()
	target, err := SelfContained(in)
	if err != nil {
		// A spoilt declaration of pools reaches neither evaluator, so its document stays as an object.
		target = Target{Input: in}
	}
	var texts [2]string
	var group sync.WaitGroup
	for i, e := range []*Engine{fast, slow} {
		group.Go(func() {
			objects, report, err := e.Render(t.Context(), target)
			if err != nil {
				t.Error(err)
			}
			text, err := json.MarshalIndent([]any{objects, report}, "", " ")
			if err != nil {
				t.Error(err)
			}
			texts[i] = string(text)
		})
	}
	group.Wait()
	if diff := cmp.Diff(texts[1], texts[0]); diff != "" {
		t.Errorf("the fast path differs from OPA's evaluator (-OPA +fast):\n%s", diff)
	}
}

func bothEngines(t *testing.T) (fast, slow *Engine) {
	t.Helper()
	fast = newEngine(t)
	t.Setenv(evaluatorVariable, "opa")
	slow = newEngine(t)
	t.Setenv(evaluatorVariable, "")
	if fast.interpretOnly || !slow.interpretOnly {
		t.Fatal("the switch does not choose the evaluator")
	}
	return fast, slow
}

func TestGeneratedPrecompiledPolicies(t *testing.T) {
	content, err := Precompile()
	if err != nil {
		t.Fatal(err)
	}
	checkGenerated(t, "internal/engine/precompiled/data/modules.bin", content)
}

// spoil replaces one field of a value, at any depth, with something of another shape.
func spoil(random *rand.Rand, v manifest.Value) manifest.Value {
	var path manifest.Path
	for at := v; at.Len() > 0 && at.Kind() >= manifest.List && (len(path) < 2 || random.IntN(8) > 0); at = v.At(path) {
		var steps []any
		for key := range at.Entries() {
			steps = append(steps, key)
		}
		for i := range at.Items() {
			steps = append(steps, i)
		}
		path = append(path, steps[random.IntN(len(steps))])
	}
	junk := []any{nil, "", "x", "${X}", "-1", 0, -1, 1.5, 1e30, true, []any{}, []any{nil}, []any{"x"}, map[string]any{}, map[string]any{"x": nil}}
	replacement, _ := manifest.ValueOf(junk[random.IntN(len(junk))])
	return v.With(path, replacement)
}

func TestTheFastPathAgreesWithOPAOnSpoiltInput(t *testing.T) {
	testenv.Long(t)
	fast, slow := bothEngines(t)
	random := rand.New(rand.NewPCG(1, 1))
	for _, rule := range slices.Repeat(fast.Rules(), 3) {
		in := document.Read("example.yaml", []byte(rule.Example))
		if len(in.Objects) > 0 {
			o := in.Objects[random.IntN(len(in.Objects))]
			o.Value = spoil(random, o.Value)
			sameByBothEvaluators(t, fast, slow, in)
		}
	}
}

func TestTheFastPathAgreesWithOPAOnEveryExample(t *testing.T) {
	testenv.Long(t)
	fast, slow := bothEngines(t)
	for _, rule := range fast.Rules() {
		t.Run(rule.ID, func(t *testing.T) {
			sameByBothEvaluators(t, fast, slow, document.Read("example.yaml", []byte(rule.Example)))
		})
	}
}

func TestTheFastPathAgreesWithOPAOnRandomNamespaces(t *testing.T) {
	testenv.Long(t)
	fast, slow := bothEngines(t)
	for seed := range uint64(30) {
		n := scenario.Draw(seed, 0)
		text := scenario.Text(slices.Concat(scenario.Cluster(seed), scenario.SidecarSets(seed), n.All(), scenario.Extensions(seed, n.Name)))
		sameByBothEvaluators(t, fast, slow, document.Read("input.yaml", text))
	}
}

func TestTheFastPathAgreesWithOPAOnTheSharedCases(t *testing.T) {
	testenv.Long(t)
	fast, slow := bothEngines(t)
	wants, err := filepath.Glob(filepath.Join(testenv.Shared(t, "cases"), "*", "*.want.json"))
	if err != nil || len(wants) == 0 {
		t.Fatalf("%d cases: %v", len(wants), err)
	}
	for _, want := range wants {
		if _, err := os.Stat(strings.TrimSuffix(want, ".want.json")); err == nil {
			continue // The case is a repository, and the engine takes objects.
		}
		t.Run(filepath.Base(want), func(t *testing.T) {
			var more struct{ With []string }
			if err := json.Unmarshal(readFile(t, want), &more); err != nil {
				t.Fatal(err)
			}
			in := document.Read("case.yaml", readFile(t, strings.Replace(want, ".want.json", ".yaml", 1)))
			for _, path := range more.With {
				files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, path), "*.yaml"))
				if len(files) == 0 {
					files = []string{testenv.Shared(t, path)}
				}
				for _, file := range files {
					in.Append(document.Read(file, readFile(t, file)))
				}
			}
			sameByBothEvaluators(t, fast, slow, in)
		})
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestABinaryWithoutFreshPrecompiledPoliciesCompilesThem(t *testing.T) {
	fast, slow := bothEngines(t)
	content, _ := Precompile()
	if stale := precompiled.Unpack(string(content), "other sources"); stale != nil {
		t.Error("policies compiled from other sources were accepted")
	}
	in := document.Read("example.yaml", []byte(fast.rules["quota/exceeded"].Example))
	for _, modules := range []precompiled.Modules{nil, {"rego/phases/quota.rego": {Rules: "damaged"}}} {
		e := newEngine(t)
		e.library.precompiled = modules
		sameByBothEvaluators(t, e, slow, in)
	}
}

func TestWorkloadsAreNotConvertedForTheBuiltInPolicies(t *testing.T) {
	e := newEngine(t)
	in := document.Read("example.yaml", []byte(e.rules["sidecar/limit-range-violation"].Example+"---\n"+e.rules["quota/exceeded"].Example))
	r, err := e.run(t.Context(), Target{Input: in}, false)
	if err != nil {
		t.Fatal(err)
	}
	if s := r.steps.objects["apps/Deployment"]; s.readsObject || len(s.entries) == 0 {
		t.Errorf("%d entries; they read the whole object: %v", len(s.entries), s.readsObject)
	}
	for _, body := range []string{"input", "input.kind", `object.get(input, "a", 1)`, "input[_]"} {
		m := newModule("a.rego", "package a\nx if "+body)
		if err := m.readOutline(); err != nil || !m.ReadsObject {
			t.Errorf("%s does not count as reading the object (%v)", body, err)
		}
	}
}
