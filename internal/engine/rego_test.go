package engine

import (
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/engine/policy"
	"github.com/manifest-audit/audit/test/testenv"
)

func newEngine(tb testing.TB) *Engine {
	tb.Helper()
	e, err := New(Options{})
	if err != nil {
		tb.Fatal(err)
	}
	return e
}

// TestRego runs the Rego unit tests as `audit test` does. That can select some with --run.
func TestRego(t *testing.T) {
	testenv.Long(t)
	t.Chdir(testenv.Root(t))
	for _, paths := range [][]string{{"rego", "policies"}, {"fixtures/policies"}} {
		report, err := Test(t.Context(), TestOptions{Policies: policy.Options{Paths: paths}})
		if err != nil {
			t.Fatal(err)
		}
		for _, v := range report.Tests {
			if v.Status != policy.Passed {
				t.Errorf("%s:%d: %s: %s\n%s", v.File, v.Line, v.Name, v.Status, strings.Join(slices.Concat(v.Reasons, v.Output), "\n"))
			}
		}
	}
}

func TestEveryModulePassesTheTypeCheck(t *testing.T) {
	testenv.Long(t)
	lib := newEngine(t).library
	if _, err := lib.compile(lib.modules, nil); err != nil {
		t.Fatal(err)
	}
}
