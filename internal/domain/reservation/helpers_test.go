package reservation

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/test/testenv"
)

func parseYAML(tb testing.TB, text string) manifest.Value {
	tb.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		tb.Fatal(err)
	}
	return parseJSON(tb, encoded)
}

func parseJSON(tb testing.TB, text []byte) manifest.Value {
	tb.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var decoded any
	if err := decoder.Decode(&decoded); err != nil {
		tb.Fatal(err)
	}
	value, err := manifest.ValueOf(decoded)
	if err != nil {
		tb.Fatal(err)
	}
	return value
}

func readFile(tb testing.TB, elem ...string) string {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join(elem...))
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

func policyPath(tb testing.TB, name string) string {
	tb.Helper()
	return filepath.Join(testenv.Root(tb), "policies", "reservation", name)
}

func amounts(value manifest.Value) Amounts {
	result := Amounts{}
	for key, amount := range value.Entries() {
		result[key] = resource.MustParse(amount.Text())
	}
	return result
}

func testCatalog(tb testing.TB) Catalog {
	tb.Helper()
	presets, err := ReadPresets(parseYAML(tb, readFile(tb, policyPath(tb, "presets.yaml"))))
	if err != nil {
		tb.Fatal(err)
	}
	return Catalog{Presets: presets, InstanceTypes: map[string]Amounts{
		"u1.medium": amounts(parseYAML(tb, `{cpu: 1, memory: 4Gi}`)),
		"shared":    amounts(parseYAML(tb, `{cpu: 2, memory: 8Gi}`)),
		"pinned":    amounts(parseYAML(tb, `{dedicated-cpu: 3, hugepages-1Gi: 4Gi}`)),
		"thin":      amounts(parseYAML(tb, `{cpu: 1, overcommitted-memory: 2Gi}`)),
		"oddpages":  amounts(parseYAML(tb, `{cpu: 1, hugepages-32Mi: 2Gi}`)),
	}}
}

func mustCompile(tb testing.TB, compiler *Compiler, declaration manifest.Value) *Program {
	tb.Helper()
	program, problems := compiler.Compile(declaration, Extended)
	if problems != nil {
		tb.Fatalf("does not compile: %+v", problems)
	}
	return program
}

// oneKey returns a declaration that reserves the expression as the key "x".
func oneKey(expression string) manifest.Value {
	return manifest.Value{}.With(manifest.Path{"resources", "x"}, manifest.StringValue(expression))
}

func mustSchema(tb testing.TB, text string) *Schema {
	tb.Helper()
	schema, err := NewSchema(parseYAML(tb, text))
	if err != nil {
		tb.Fatal(err)
	}
	return schema
}

func wantAmounts(tb testing.TB, outcome *Outcome, want manifest.Value) {
	tb.Helper()
	if outcome.Failure != nil {
		tb.Fatalf("failed: %+v in %+v", outcome.Failure, outcome.Failure.Step)
	}
	if diff := cmp.Diff(amounts(want), outcome.Amounts); diff != "" {
		tb.Errorf("amounts (-want +got):\n%s", diff)
	}
}

func wantFailure(tb testing.TB, outcome *Outcome, detail string) {
	tb.Helper()
	if outcome.Failure == nil || !strings.Contains(outcome.Failure.Detail, detail) || outcome.Amounts != nil {
		tb.Errorf("got %v and failure %+v, want only a failure with %q", outcome.Amounts, outcome.Failure, detail)
	}
}
