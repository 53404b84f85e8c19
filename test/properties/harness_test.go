package properties

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/test/scenario"
)

func TestMain(m *testing.M) {
	// Seeded and short, unless the command line says otherwise.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "25", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func newEngine(t *testing.T, workers int) *engine.Engine {
	e, err := engine.New(engine.Options{Workers: workers})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// drawCluster draws a cluster with SidecarSets and that many namespaces.
func drawCluster(t *rapid.T, namespaces int) []*scenario.Object {
	seed := rapid.Uint64().Draw(t, "seed")
	objects := slices.Concat(scenario.Cluster(seed), scenario.SidecarSets(seed))
	for i := range namespaces {
		n := scenario.Draw(seed, i)
		objects = slices.Concat(objects, n.All(), scenario.Extensions(seed+uint64(i), n.Name))
	}
	return objects
}

// dice spreads its draws evenly, where rapid's own favour the first choices.
func dice(t *rapid.T) *rand.Rand { return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "dice"), 0)) }

// audit runs the engine on the texts, each as a file. None of our own policies may ever fail to evaluate.
func audit(t *rapid.T, e *engine.Engine, texts ...[]byte) *finding.Report {
	var input manifest.Input
	for i, text := range texts {
		input.Append(document.Read(fmt.Sprintf("%d.yaml", i), text))
	}
	target, err := engine.SelfContained(input)
	if err != nil {
		// A spoilt declaration of pools stops a run before the engine, so its document stays as an object.
		target = engine.Target{Input: input}
	}
	report, err := e.Audit(context.Background(), target)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range report.Findings {
		if f.Rule == "engine/evaluation-failed" {
			t.Fatalf("%s: %s\n%s", f.Location, f.Message, slices.Concat(texts...))
		}
	}
	return report
}

func encode(t *rapid.T, v any) string {
	text, err := json.MarshalIndent(v, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// rising says that no amount is below the one before it. That of an absent key, "", is zero.
func rising(amounts ...string) bool {
	return slices.IsSortedFunc(amounts, func(a, b string) int {
		first := resource.MustParse(cmp.Or(a, "0"))
		return first.Cmp(resource.MustParse(cmp.Or(b, "0")))
	})
}
