package constraint

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/test/testenv"
)

type matchCase struct{ expr, reading, want string }

func outcome(passed bool, err error) string {
	switch {
	case err != nil:
		return "error"
	case passed:
		return "pass"
	}
	return "fail"
}

func checkMatches(t *testing.T, match func(string, string) (bool, error), cases []matchCase) {
	t.Helper()
	for _, c := range cases {
		if got := outcome(match(c.expr, c.reading)); got != c.want {
			t.Errorf("%.60q against %q: %s, want %s", c.expr, c.reading, got, c.want)
		}
	}
}

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]Version{
		"8":                    {[3]int{8}, 1, ""},
		"24.04":                {[3]int{24, 4}, 2, ""},
		"1.33+":                {[3]int{1, 33}, 2, "+"},
		"v1.32.3+k3s1":         {[3]int{1, 32, 3}, 3, "+k3s1"},
		"5.14.0-427.13.el9_4.": {[3]int{5, 14, 0}, 3, "-427.13.el9_4."},
	} {
		if got, err := ParseVersion(text); err != nil || got != want {
			t.Errorf("ParseVersion(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "v", "V1", "vv1", "-1", "1..2", "1.33.", "1.33rc1", "24.04 LTS", "8Gi", "6.6.87.2-wsl", "99999999999999999999"} {
		if got, err := ParseVersion(text); err == nil {
			t.Errorf("ParseVersion(%q) = %v, want an error", text, got)
		}
	}
}

func TestMatch(t *testing.T) {
	const tracks = ">= 1.34.3-gke.1318000 < 1.35.0 || >= 1.35.0-gke.2745000"
	checkMatches(t, Match, []matchCase{
		{">= 1.32", "1.32.4", "pass"},
		{"<= 1.32", "1.32.4", "pass"},
		{"> 1.32", "1.32.4", "fail"},
		{"== 1.32", "1.32.4", "fail"},
		{"< 1.32.10", " v1.32.4-eks-1 ", "pass"},
		{"= 8.0", "8", "pass"},
		{"== 8", "8.0", "fail"},
		{"1.33.5", "v1.33.5", "fail"},
		{"!= 1.33.5", "garbage", "pass"},
		{"NVIDIA H100 80GB", "NVIDIA H100 80GB", "pass"},
		{">= 1.30\t< 1.34", "1.34.0", "fail"},
		{">=1.30<1.34", "1.33.0", "error"},
		{">= 1.30 || >= abc", "1.33.0", "pass"},
		{">= abc || >= 1.30", "1.33.0", "error"},
		{">= 22", "ubuntu", "error"},
		{tracks, "v1.34.3-gke.1318000", "pass"},
		{tracks, "1.34.4", "pass"},
		{tracks, "1.34.3", "fail"},
		{tracks, "v1.35.0-gke.500", "fail"},
		{"x || >= 1.34.3-gke.x", "x", "error"},
		{"!cos", "ubuntu", "error"},
		{"! cos", "! cos", "pass"},
		{"a ||", "a", "error"},
		{">=", "1", "error"},
		{strings.Repeat("a", MaxTextLength+1), "a", "error"},
	})
}

func TestInRange(t *testing.T) {
	checkMatches(t, InRange, []matchCase{
		{"^1.32", "v1.33.1-eks-3025e55", "pass"},
		{"~6.8", "6.9.0-1-aws", "fail"},
		{"1.30 - 1.32", "1.32.9", "pass"},
		{">= 1.30.0-0, < 1.34", "1.33", "pass"},
		{">= 1.30.0-00, < 1.34", "1.33", "error"},
		{"^1.34.3-gke.5", "1.34.4", "error"},
		{"^1.32.3+k3s1", "1.34.4", "error"},
		{"^1.32", "latest", "error"},
	})
}

func TestHelmAccepts(t *testing.T) {
	checkMatches(t, HelmAccepts, []matchCase{
		{">= 1.30.0", "v1.33.1-eks-3025e55", "fail"},
		{">= 1.30.0-0", "v1.33.1-eks-3025e55", "pass"},
		{">= 1.30.0", "v1.33.1+k3s1", "pass"},
		{"== 1.33.1", "v1.33.1", "error"},
		{">= 1.30.0", "v1.33+", "error"},
	})
}

func TestIsRange(t *testing.T) {
	for value, want := range map[string]bool{
		"^1.32": true, "~> 6.8": true, "6.*": true, "!= 1.33.x": true, ">= 1.30, < 1.34": true, " 1.30 - 1.32": true,
		"*": false, "ttyS0,115200": false, "0-3,8-11": false, ">= 1.30 < 1.34": false, "5.14.0-427.el9_4.x86_64": false,
	} {
		if got := IsRange(value); got != want {
			t.Errorf("IsRange(%q) = %t", value, got)
		}
	}
}

// The tables hold what AICR's own logic and Masterminds/semver answer.
func TestConformanceTables(t *testing.T) {
	for file, match := range map[string]func(string, string) (bool, error){"expressions.jsonl": Match, "ranges.jsonl": InRange} {
		text, err := os.ReadFile(testenv.Shared(t, "cases", "constraint", file))
		if err != nil {
			t.Fatal(err)
		}
		var cases []matchCase
		for line := range bytes.Lines(text) {
			var c struct {
				Expr, Actual string
				Want, Error  bool
			}
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatal(err)
			}
			want := outcome(c.Want, nil)
			if c.Error {
				want = "error"
			}
			cases = append(cases, matchCase{c.Expr, c.Actual, want})
		}
		checkMatches(t, match, cases)
	}
}

func FuzzExpression(f *testing.F) {
	f.Add(">= 1.34.3-gke.1318000 < 1.35.0 || >= 1.35.0-gke.2745000", "v1.35.0-gke.500")
	f.Add("!= cos", "ubuntu")
	f.Add("1.32", "1.32.4+k3s1")
	f.Fuzz(func(t *testing.T, expr, reading string) {
		passed, err := Match(expr, reading)
		if passed && err != nil {
			t.Fatalf("passed with the error %v", err)
		}
		// An alternative that is never reached changes nothing.
		if passed && len(expr) < MaxTextLength/2 && !strings.HasSuffix(expr, "|") {
			if again, err := Match(expr+" || >= abc", reading); !again {
				t.Fatalf("an added alternative failed it: %v", err)
			}
		}
		a, errA := ParseVersion(expr)
		b, errB := ParseVersion(reading)
		if errA == nil && errB == nil && a.Compare(b) != -b.Compare(a) {
			t.Fatalf("%v and %v order inconsistently", a, b)
		}
	})
}

func FuzzRange(f *testing.F) {
	f.Add("^1.32", "v1.33.1-eks-3025e55")
	f.Add(">= 1.30.0-0, < 1.34 || 1.35.x", "1.35")
	f.Add("1.30 - 1.32", "1.31.0+k3s1")
	f.Fuzz(func(t *testing.T, text, reading string) {
		IsRange(text)
		if passed, err := HelmAccepts(text, reading); passed && err != nil {
			t.Fatalf("Helm passed it with the error %v", err)
		}
		passed, err := InRange(text, reading)
		if err != nil {
			return
		}
		if suffixed, err := InRange(text, strings.TrimSpace(reading)+"-eks-1"); err != nil || suffixed != passed {
			t.Fatalf("a suffix on the reading turned %t into %t, %v", passed, suffixed, err)
		}
	})
}
