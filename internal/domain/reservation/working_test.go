package reservation

import (
	"testing"

	"github.com/manifest-audit/audit/internal/manifest"
)

func TestWorkingAddsUpOrIsLeftOut(t *testing.T) {
	compiler := NewCompiler(testCatalog(t))
	for expression, want := range map[string]string{
		`quantity("4").mul(3)`:                                          "3 x 4 x",
		`quantity("500m").mul(2).add(quantity("4").mul(3))`:             "2 x 500m + 3 x 4 x",
		`sum([1, 0, 2].map(n, quantity("1Gi").mul(n)))`:                 "1 x 1Gi + 2 x 1Gi x",
		`quantity("2").mul(2).mul(3)`:                                   "3 x 4 x",
		`quantity("4")`:                                                 "",
		`quantity("4").mul(3).add(1)`:                                   "",
		`quantity("4").mul(3).isGreaterThan(quantity("1")) ? 5 : 6`:     "",
		`sum([1, 2, 3, 4, 5, 6, 7, 8, 9].map(n, quantity("1").mul(n)))`: "",
	} {
		outcome := mustCompile(t, compiler, oneKey(expression)).Evaluate(manifest.Value{}, nil)
		if got := outcome.Working["x"]; got != want || outcome.Failure != nil {
			t.Errorf("%s: working %q, want %q; failure %v", expression, got, want, outcome.Failure)
		}
	}
}
