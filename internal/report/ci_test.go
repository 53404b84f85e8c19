package report

import (
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/test/testenv"
)

func schema(t *testing.T, name string) *jsonschema.Schema {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	compiled, err := compiler.Compile(testenv.Shared(t, "data", "sarif", name))
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func decode[T any](t *testing.T, text string) T {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func reportsToValidate() map[string]*finding.Report {
	bare := finding.Finding{Rule: "policy/main/deny", Level: finding.Error, Related: make([]manifest.Related, 2)}
	return map[string]*finding.Report{
		"clean": {}, "clean with rules": {Rules: sample().Rules}, "sample": sample(), "compared": compared(),
		"awkward": filledWith(awkward), "no location": {Findings: []finding.Finding{bare, bare}},
	}
}

func TestSARIFPassesItsSchema(t *testing.T) {
	sarif := schema(t, "sarif-schema-2.1.0.json")
	for name, r := range reportsToValidate() {
		if err := sarif.Validate(decode[any](t, render(t, "sarif", r, Options{Category: "prod"}))); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestGitLabPassesItsSchema(t *testing.T) {
	entry := schema(t, "gitlab-codequality-entry.schema.json")
	for name, r := range reportsToValidate() {
		issues := decode[[]map[string]any](t, render(t, "gitlab", r, Options{}))
		fingerprints := map[any]bool{}
		for _, issue := range issues {
			fingerprints[issue["fingerprint"]] = true
			if err := entry.Validate(issue); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		if issues == nil || len(fingerprints) != len(r.Findings) {
			t.Errorf("%s: %d fingerprints for %d findings", name, len(fingerprints), len(r.Findings))
		}
	}
}

func sarifResults(t *testing.T, r *finding.Report) (results []sarifResult, warnings []string) {
	t.Helper()
	text := render(t, "sarif", r, Options{Warn: func(s string) { warnings = append(warnings, s) }})
	return decode[struct {
		Runs []struct{ Results []sarifResult }
	}](t, text).Runs[0].Results, warnings
}

func TestUnchangedFindingsRaiseNoAlert(t *testing.T) {
	for _, format := range []string{"text", "sarif", "github", "markdown"} {
		text := render(t, format, compared(), Options{})
		lacks(t, text, "replcas")
		contains(t, text, "1500m over its quota", "unknown number of nodes")
	}
}

func TestOverrunOnTheEditedLineSaysWhatTheEditWas(t *testing.T) {
	r := compared()
	f := &r.Findings[2]
	f.Location, f.Related = f.Edited.Location, []manifest.Related{{Message: "the limit of 8", Location: f.Location}}
	results, _ := sarifResults(t, r)
	contains(t, results[0].Message.Text, "quota of 8; spec.replicas of Deployment/shop/web went from 4 to 8", "See [the limit of 8](1), [Deployment")
	contains(t, render(t, "github", r, Options{}), "::error file=shop/web.yaml,line=9,", "went from 4 to 8", "shop/quota.yaml:3: the limit of 8")
}

func TestWaivedFindingsAreInJSONAlone(t *testing.T) {
	for _, format := range Formats() {
		if has := strings.Contains(render(t, format, sample(), Options{Verbose: true}), "waived-rule"); has != (format == "json") {
			t.Errorf("%s has the waived finding: %v", format, has)
		}
	}
}

func TestSARIFMergesOneRuleOnOneLine(t *testing.T) {
	r := &finding.Report{}
	for i := range 30 {
		r.Findings = append(r.Findings, finding.Finding{
			Rule: "sidecar/bad", Level: finding.Warning, Message: "too big", Location: at("set.yaml", 4),
			Resource: &finding.Resource{Kind: "Pod", Name: fmt.Sprintf("p%d", i)},
			Related:  []manifest.Related{{Message: `a[0]\`, Location: at("pods.yaml", i+1)}},
		})
	}
	results, warnings := sarifResults(t, r)
	if len(results) != 1 || len(results[0].RelatedLocations) != maxRelated || len(warnings) != 1 {
		t.Fatalf("results %+v, warnings %q", results, warnings)
	}
	contains(t, results[0].Message.Text, `[a\[0\]\\](1)`)
	for _, f := range r.Findings {
		contains(t, results[0].Message.Text, f.Resource.String())
	}
}

func TestSARIFKeepsTheMostSevere(t *testing.T) {
	r := &finding.Report{}
	for i := range maxSARIFResults {
		r.Findings = append(r.Findings, finding.Finding{Rule: "a/b", Level: finding.Note, Location: at("a.yaml", i+1)})
	}
	r.Findings = append(r.Findings, finding.Finding{Rule: "a/c", Level: finding.Error, Location: at("z.yaml", 1)})
	results, warnings := sarifResults(t, r)
	if len(results) != maxSARIFResults || results[0].RuleID != "a/c" {
		t.Errorf("%d results, first %s", len(results), results[0].RuleID)
	}
	contains(t, strings.Join(warnings, "\n"), "5000 most severe of 5001")
}

// bulky returns notes, and last one error, each with a long message that does not compress.
func bulky(findings int) *finding.Report {
	random, noise := rand.NewChaCha8([32]byte{}), make([]byte, maxMessage*3/4)
	r := &finding.Report{}
	for i := range findings {
		_, _ = random.Read(noise) // It never fails.
		r.Findings = append(r.Findings, finding.Finding{
			ID: fmt.Sprint(i), Rule: "a/b", Level: finding.Note, Message: base64.StdEncoding.EncodeToString(noise), Location: at("a.yaml", i/2+1),
		})
	}
	r.Findings = append(r.Findings, finding.Finding{Rule: "z/last", Level: finding.Error, Location: at("z.yaml", 1)})
	return r
}

func TestSARIFStaysUnderTenMegabytesGzipped(t *testing.T) {
	var warning string
	text := render(t, "sarif", bulky(7000), Options{Warn: func(s string) { warning = s }})
	results := decode[struct {
		Runs []struct{ Results []sarifResult }
	}](t, text).Runs[0].Results
	if size := gzippedSize([]byte(text)); size > 10_000_000 || results[0].RuleID != "z/last" {
		t.Errorf("%d bytes, first %s", size, results[0].RuleID)
	}
	contains(t, warning, fmt.Sprintf("the %d most severe of 3501 results", len(results)))
}

func TestJUnitStaysUnderThirtyMegabytes(t *testing.T) {
	var warning string
	text := render(t, "junit", bulky(15_000), Options{Warn: func(s string) { warning = s }})
	cases := strings.Count(text, "<testcase")
	if len(text) > 30_000_000 || !strings.HasSuffix(text, "</testsuites>\n") {
		t.Errorf("%d bytes, ending in %q", len(text), text[len(text)-20:])
	}
	contains(t, text[:1000], fmt.Sprintf(`tests="%d" failures="1"`, cases), `classname="z/last"`)
	contains(t, warning, fmt.Sprintf("the %d most severe of 15001 findings", cases))
}

func TestURI(t *testing.T) {
	if got, want := uri("./a b/c:d#e?f%/é.yaml"), "a%20b/c%3Ad%23e%3Ff%25/%C3%A9.yaml"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// The values are those that github/codeql-action computes.
func TestLineHashes(t *testing.T) {
	pod := []string{"95792c790ae82d24:1", "4d6b991d0131f793:1", "9e84518382ef0334:1"}
	for text, want := range map[string][]string{
		"kind: Pod\nspec:\n  x: 1\n":         pod,
		"kind: Pod\r\nspec:\r\n  x: 1\r\n":   pod,
		"kind: Pod\rspec:\r\tx: 1\r":         pod,
		strings.Repeat("\n", maxHashedLines): {""},
		"a: \U0001F600":                      {"aebc19692d3ec58b:1", ""},
		strings.Repeat("- cpu: 1\n", 40):     {"759675fa7c1c2dc0:1", "759675fa7c1c2dc0:2"},
	} {
		var got []string
		for i := range want {
			got = append(got, lineHashes{}.at(manifest.Location{Line: i + 1, Source: sourceText(text)}))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%.40q:\n%s", text, diff)
		}
	}
}

func TestAnnotationEscapes(t *testing.T) {
	r := &finding.Report{Findings: []finding.Finding{{Rule: "a/b", Level: finding.Note, Message: "50% over\r\n::stop", Location: at("a,b:c%.yaml", 5)}}}
	contains(t, render(t, "github", r, Options{}), "::notice file=a%2Cb%3Ac%25.yaml,line=5,endLine=5,title=a/b::50%25 over%0D%0A::stop\n")
}

func TestJUnitFailsWhenTheRunDoes(t *testing.T) {
	type counts struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Skipped  int `xml:"skipped,attr"`
	}
	for _, test := range []struct {
		report *finding.Report
		failOn finding.Level
		want   counts
	}{
		{&finding.Report{}, "", counts{1, 0, 0}},
		{sample(), "", counts{4, 2, 0}},
		{sample(), finding.Note, counts{4, 4, 0}},
		{sample(), "never", counts{5, 0, 1}}, // Its incomplete sums are a case.
		{compared(), finding.Warning, counts{4, 2, 2}},
	} {
		text := render(t, "junit", test.report, Options{FailOn: test.failOn})
		var declared counts
		if err := xml.Unmarshal([]byte(text), &declared); err != nil {
			t.Fatal(err)
		}
		present := counts{strings.Count(text, "<testcase"), strings.Count(text, "<failure"), strings.Count(text, "<skipped")}
		if declared != test.want || present != test.want {
			t.Errorf("fail on %q: declared %v, present %v, want %v", test.failOn, declared, present, test.want)
		}
	}
}
