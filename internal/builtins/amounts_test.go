package builtins

import (
	"strconv"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
)

func TestTallyWithMoreKeysThanItScans(t *testing.T) {
	amounts, want := ast.NewObject(), ast.NewObject()
	for i := 1; i <= 3*scanned; i++ {
		key := ast.StringTerm("key" + strconv.Itoa(i))
		amounts.Insert(key, ast.InternedTerm(i))
		want.Insert(key, ast.StringTerm(strconv.Itoa(3*i)))
	}
	var sum tally
	for _, times := range []int64{1, 2} {
		if err := sum.add(ast.NewTerm(amounts), times); err != nil {
			t.Fatal(err)
		}
	}
	if got := sum.term(); !got.Equal(ast.NewTerm(want)) {
		t.Errorf("got %v", got)
	}
}
