package term

import (
	"maps"
	"reflect"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/finding"
)

func TestAmountsAreSharedOnlyIfEqual(t *testing.T) {
	var pool AmountsPool
	read := func(text string, want finding.Amounts) uintptr {
		t.Helper()
		got, err := pool.Amounts(ast.MustParseTerm(text).Value.(ast.Object))
		if err != nil || !maps.Equal(got, want) {
			t.Fatalf("%s is read as %v (%v), want %v", text, got, err, want)
		}
		return reflect.ValueOf(got).Pointer()
	}
	first := read(`{"cpu": "1", "pods": "2"}`, finding.Amounts{"cpu": "1", "pods": "2"})
	if again := read(`{"pods": "2", "cpu": "1"}`, finding.Amounts{"cpu": "1", "pods": "2"}); again != first {
		t.Error("equal amounts are two maps")
	}
	// OPA adds up the hashes of keys and values, so these collide with the first.
	read(`{"cpu": "2", "pods": "1"}`, finding.Amounts{"cpu": "2", "pods": "1"})
	read(`{"1": "cpu", "2": "pods"}`, finding.Amounts{"1": "cpu", "2": "pods"})

	if got, err := pool.Amounts(ast.MustParseTerm(`{"cpu": 1}`).Value.(ast.Object)); err == nil {
		t.Errorf("a number is read as %v", got)
	}
}
