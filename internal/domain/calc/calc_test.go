package calc

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
)

func pod() map[string]resource.Quantity {
	return map[string]resource.Quantity{"cpu": resource.MustParse("200m"), "memory": resource.MustParse("512Mi")}
}

func TestValues(t *testing.T) {
	for expr, want := range map[string]string{
		"1 + 2*3 - 4/8": "6.5", "--1": "1", "1--1": "2", "1e3": "1000", "1e6": "1e+06", "1e2%": "1", "5.": "5", "0*-1": "-0",
		"MAX(CPU*50%,\n50m)": "100m", "max(40m, 20)": "20", "min(1Ki, 1024)": "1Ki", "cpu+10%": "300m",
		"1Ki+1024": "2Ki", "1024+1Ki": "2048", "0.5m": "500u",
		// The cluster cuts to milli-units at every step, after a float64 product.
		"cpu/3*3": "198m", "cpu*3/3": "200m", "memory*10%": "53687091200m", "100m*29%": "28m", "100m+1.005": "1104m",
		"max((1Gi-16896Mi)*10%, 64Mi)": "64Mi",
	} {
		got, err := Eval(expr, pod())
		if err != nil || got.String() != want || got.Overflow || got.Malformed != nil {
			t.Errorf("%q is %s (%+v, %v), want %s", expr, got, got, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for want, exprs := range map[string][]string{
		"parse error":                {"", "100 m", "50 %", "cpu%", "+1", "1Ei", "1.2.3", "1m2", "1m%", "50%%", "1_000", "max()", "max(1,2,3)", "(1", "1\x00"},
		"undefined variable: max":    {"MAX"},
		"unknown function: Avg":      {"Avg(1)"},
		"min function requires":      {"min(1)"},
		"multiplication of two":      {"cpu*1m"},
		"division by quantity":       {"1/0m"},
		"division by zero":           {"cpu/(1-1)"},
		"quantities must match":      {"1e3m"},
		"result is negative":         {"cpu - 250m"},
		"nested deeper than":         {strings.Repeat("(", MaxDepth+1) + "1", strings.Repeat("-", MaxDepth+1) + "1"},
		"longer than the limit of 1": {strings.Repeat("1+", MaxLength) + "1"},
	} {
		for _, expr := range exprs {
			if _, err := Eval(expr, pod()); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.30q: got %v, want %q", expr, err, want)
			}
		}
	}
}

func TestMalformedLiteralsAreZero(t *testing.T) {
	for _, literal := range []string{"200MB", "64mi", "1K", "100u", "1E", "2cpu", "50%m", ".", "50%5", "1e+"} {
		got, err := Eval(literal, nil)
		if err != nil || got.String() != "0" || !slices.Equal(got.Malformed, []string{literal}) {
			t.Errorf("%q is %s, malformed %q, %v", literal, got, got.Malformed, err)
		}
	}
}

func TestOverflowIsNoticed(t *testing.T) {
	for _, expr := range []string{"10P*1", "9Pi*1", "cpu*1e20", "1e999", "0*1e999", "1e16", "max((1Gi-16.5Gi)*10%, 64Mi)"} {
		if got, _ := Eval(expr, pod()); !got.Overflow {
			t.Errorf("%q is %s, with no overflow", expr, got)
		}
	}
}

func TestTrialBindsOnlyTheNumberOne(t *testing.T) {
	for expr, accepted := range map[string]bool{"cpu*cpu": true, "2/cpu": true, "(cpu - 2)/4": false, "memory": false} {
		if _, err := Trial(expr, "cpu"); (err == nil) != accepted {
			t.Errorf("%q: %v", expr, err)
		}
	}
}

func FuzzEval(f *testing.F) {
	for _, seed := range []string{"max(cpu*50%, 50m)", "-(1e3-.5Gi)/2", "200MB", "1e999*0", "min(memory,"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expr string) {
		vars := pod()
		result, err := Eval(expr, vars)
		if q := result.Quantity(); err == nil && !result.Overflow && q.Sign() < 0 {
			t.Errorf("%q gives the negative %s", expr, &q)
		}
		if wrapped, again := Eval("("+expr+")", vars); err == nil && again == nil && wrapped.String() != result.String() {
			t.Errorf("%q is %s, but %s in brackets", expr, result, wrapped)
		}
		if !vars["cpu"].Equal(pod()["cpu"]) || !vars["memory"].Equal(pod()["memory"]) {
			t.Errorf("%q changed a variable", expr)
		}
	})
}
