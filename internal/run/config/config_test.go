package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/walker/source"
)

const header = "apiVersion: audit.k8s.local/v1alpha1\nkind: Audit\n"

func TestFirstFormatStillOpens(t *testing.T) {
	file := filepath.Join("testdata", "v1alpha1.yaml")
	got, err := Load(source.New(source.Options{}), file)
	if err != nil {
		t.Fatal(err)
	}
	in := func(name string) []Path { return Paths(filepath.Join("testdata", name)) }
	want := &Config{
		Dir: "testdata", File: file, FailOn: finding.Warning, Snapshots: in("platform/crds"), Policies: in("policy"),
		Outputs: []Output{{"sarif", in("out/audit.sarif")[0]}},
		Rules:   []RuleLevel{{Rule: "quota/cronjob-overlap", Level: Off}, {Rule: "quota/*", Level: finding.Error}},
		Targets: []Target{
			{Name: "prod", Namespace: "shop", Paths: in("clusters/prod"), Snapshots: in("snapshots/prod.yaml"), Criteria: map[string]string{"service": "eks"}},
			{Name: "search", Charts: []Chart{{Path: in("charts/search")[0], Values: in("prod.yaml"), Namespace: "search", Release: "find"}}},
		},
		Waivers: []Waiver{{
			Rule: "quota/exceeded", Resource: "ResourceQuota/shop/*", File: "clusters/**", Target: "prod",
			Reason: "Raised next week", Expires: "2030-01-31",
		}},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreTypes(Place{}), cmpopts.IgnoreUnexported(Config{})); diff != "" {
		t.Error(diff)
	}
}

// spec is the text after the header, and what is wrong with it. The schema must agree, unless it cannot tell.
type spec struct {
	text, want   string
	beyondSchema bool
}

func specs() []spec {
	return []spec{
		{text: ""},
		{text: "spec:\n  waivers:\n  targets: []\n  failOn:"},
		{text: "metadata: {name: a, annotations: {x: z}}"},
		{text: "spec: {targets: [{name: 2024, paths: [1]}]}"},
		{text: "spec: {waivers: [{rule: a, reason: b, expires: '2030-01-31T00:00:00Z'}]}"},
		{text: "spec: {rules: {a: off}}", beyondSchema: true}, // Editors read YAML 1.2, in which off is a string.
		{text: "spec: {data: [d], policyNamespaces: [k8s.*], allNamespaces: no, combine: 'true', policyTimeout: 1m30s}"},
		{text: "spec:\n  combine: maybe", want: `c:4:12: spec.combine cannot be "maybe"; expected one of: true, false`},
		{text: "spec:\n  policyTimeout: 30", want: `c:4:18: spec.policyTimeout must be a duration above zero, like 30s, not "30"`},
		{text: "spec:\n  failon: error", want: `c:4:3: unknown key "failon" in spec; did you mean "failOn"?`},
		{text: "targets: []", want: `c:3:1: unknown key "targets" in the configuration; expected one of: apiVersion, kind, metadata, spec`},
		{text: "spec:\n  failOn: warn", want: `c:4:11: spec.failOn cannot be "warn"; expected one of: error, warning, note, never`},
		{text: "spec:\n  rules: {a: false}", want: `c:4:14: spec.rules.a cannot be "false"; expected one of: error, warning, note, off`},
		{text: "spec:\n  snapshots: a.yaml", want: `c:4:14: spec.snapshots must be a list, not a string`},
		{text: "spec:\n  snapshots: ['']", want: `c:4:15: spec.snapshots[0] is empty`},
		{text: "spec:\n  outputs: {json: }", want: `c:4:13: spec.outputs.json must be a string, not null`},
		{text: "spec:\n  targets:\n  - name: a", want: `c:5:5: target "a" needs paths or charts`},
		{text: "spec:\n  targets:\n  - paths: [a]", want: `c:5:5: spec.targets[0] needs "name"`},
		{text: "spec:\n  targets:\n  - {name: a, path: [a]}", want: `c:5:15: unknown key "path" in spec.targets[0]; did you mean "paths"?`},
		{text: "spec:\n  targets:\n  - {name: a, paths: [a], namespace: A}", want: `c:5:38: "A" is not a namespace name`},
		{text: "spec:\n  targets:\n  - {name: a, paths: [a]}\n  - {name: a, paths: [b]}", want: `c:6:12: two targets are named "a"`, beyondSchema: true},
		{text: "spec:\n  waivers:\n  - rule: a", want: `c:5:5: spec.waivers[0] needs "reason"`},
		{text: "spec:\n  waivers:\n  - {rule: a, reasons: b}", want: `c:5:15: unknown key "reasons" in spec.waivers[0]; did you mean "reason"?`},
		{text: "spec:\n  waivers:\n  - {rule: a, reason: b, expires: soon}", want: `c:5:35: spec.waivers[0].expires must be a date like 2030-01-31, not "soon"`},
		{text: "spec:\n  waivers:\n  - {rule: '[a', reason: b}", want: `c:5:12: "[a" is not a valid glob`, beyondSchema: true},
		{text: "spec:\n  policies: 1\n  failOn: []", want: "c:4:13: spec.policies must be a list, not a number\nc:5:3: spec.failOn must be a string, not a list"},
	}
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func TestMistakesAreAtTheirLines(t *testing.T) {
	for _, c := range specs() {
		if _, err := Parse("c", []byte(header+c.text), "."); errorText(err) != c.want {
			t.Errorf("%s\n got: %v\nwant: %s", c.text, err, c.want)
		}
	}
}

func TestTextThatIsNoConfiguration(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "c:1: a configuration starts with",
		"spec: {}":                            "a configuration starts with",
		"apiVersion: v1\nkind: Audit":         `c:1:13: apiVersion cannot be "v1"`,
		header + "spec: [":                    "c:3",
		header + "spec: {}\nspec: {}":         "c:4",
		header + "---\n" + header:             "a configuration is one document",
		header + strings.Repeat("#", MaxSize): "at most",
	} {
		if _, err := Parse("c", []byte(text), "."); !strings.Contains(errorText(err), want) {
			t.Errorf("%.80q: got %v, want %s", text, err, want)
		}
	}
}

func TestCheck(t *testing.T) {
	c, err := Parse("c", []byte(header+`spec:
  rules: {quota/exceded: note, quota/*: note, policy/main/deny: note, sidecar/*: note}
  outputs: {sarrif: a}
  waivers: [{rule: exceeded, reason: r}]`), ".")
	if err != nil {
		t.Fatal(err)
	}
	want := `c:4:11: unknown rule "quota/exceded"; did you mean "quota/exceeded"?
c:4:71: unknown rule "sidecar/*"; expected one of: quota/exceeded
c:5:13: unknown format "sarrif"; did you mean "sarif"?
c:6:20: unknown rule "exceeded"; did you mean "quota/exceeded"?`
	if diff := cmp.Diff(want, errorText(c.Check([]finding.Rule{{ID: "quota/exceeded"}}, []string{"sarif"}))); diff != "" {
		t.Error(diff)
	}
}

func TestLevel(t *testing.T) {
	c := Config{Rules: []RuleLevel{{Rule: "a/b*c*", Level: finding.Note}, {Rule: "a/bc", Level: Off}, {Rule: "a/*", Level: finding.Error}}}
	for rule, want := range map[string]finding.Level{"a/bc": Off, "a/bcd": finding.Note, "a/x": finding.Error, "b/x": ""} {
		if got := c.Level(rule); got != want {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
	}
}

func TestGlobs(t *testing.T) {
	for _, c := range []struct {
		glob         Glob
		text         string
		name, asFile bool
	}{
		{"a/*", "a/b/c", true, true},
		{"a/*.yaml", "a/b/c.yaml", true, false},
		{"**/c.yaml", "c.yaml", false, true},
		{"a/**/c.yaml", "a/b/b/c.yaml", true, true},
		{"./a/", "a/b.yaml", false, true},
		{"a", "ab/c.yaml", false, false},
		{"b", "a/b", false, false},
		{"../[a-c]?", "../bx", true, true},
	} {
		if name, file := c.glob.Match(c.text), c.glob.MatchFile(c.text); name != c.name || file != c.asFile {
			t.Errorf("%s on %s: as a name %t, as a file %t", c.glob, c.text, name, file)
		}
	}
}

func TestWaiverLastsThroughItsDayInUTC(t *testing.T) {
	w, end := Waiver{Expires: "2030-01-31"}, time.Date(2030, 2, 1, 9, 0, 0, 0, time.FixedZone("east", 9*3600))
	if w.Expired(end.Add(-time.Second)) || !w.Expired(end) || (Waiver{}).Expired(end) {
		t.Error("the waiver does not end at midnight UTC")
	}
}

func TestFindStopsAtTheRoot(t *testing.T) {
	top := t.TempDir()
	file, deep := filepath.Join(top, FileName), filepath.Join(top, "a", "b")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	exists := source.New(source.Options{}).Has
	if inside, outside := Find(deep, top, exists), Find(deep, filepath.Dir(deep), exists); inside != file || outside != "" {
		t.Errorf("found %q within the root and %q above it", inside, outside)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range specs() {
		f.Add(header + c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse("c", []byte(text), ".")
		if (c == nil) == (err == nil) || err != nil && !strings.HasPrefix(err.Error(), "c:") {
			t.Fatalf("got %v and %v", c, err)
		}
	})
}
