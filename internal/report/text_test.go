package report

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, clip(text, 4000))
		}
	}
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, s := range unwanted {
		if strings.Contains(text, s) {
			t.Errorf("%q in:\n%s", s, clip(text, 4000))
		}
	}
}

func TestHealthyRunIsShort(t *testing.T) {
	r := &finding.Report{Summary: finding.Summary{Files: 1, Objects: 35}, Tables: finding.Tables{Reservations: sampleNamespaces()[:1]}}
	want := `Namespaces without a quota
  blog  12 pods; requests cpu 1570m, memory 1368Mi; limits cpu 2825m

no errors or warnings in 35 objects (1 file): 1 namespace
`
	if diff := cmp.Diff(want, render(t, "text", r, Options{})); diff != "" {
		t.Error(diff)
	}
}

func TestLargeRunListsEveryErrorAndFewTables(t *testing.T) {
	text := render(t, "text", fleet(2000), Options{})
	if errors, excerpts := strings.Count(text, "error[quota/exceeded]"), strings.Count(text, "^^^"); errors != 200 || excerpts != textInFull {
		t.Errorf("%d errors and %d excerpts", errors, excerpts)
	}
	contains(t, text, "and 1990 more namespaces: 190 over, 1800 within limits")
	if n := strings.Count(render(t, "text", fleet(30), Options{Verbose: true}), ", quota compute"); n != 30 {
		t.Errorf("-v shows %d of 30 quotas", n)
	}
}

func TestNotesShowWhenTheyFailTheRun(t *testing.T) {
	lacks(t, render(t, "text", sample(), Options{}), "note[")
	contains(t, render(t, "text", sample(), Options{FailOn: finding.Note}), "note[quota/exceeded-at-peak]")
}

func TestColourAddsNothingElse(t *testing.T) {
	coloured := render(t, "text", compared(), Options{Color: true, Verbose: true})
	contains(t, coloured, "\x1b[1;31merror[quota/exceeded]\x1b[0m")
	stripped := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, "")
	if diff := cmp.Diff(render(t, "text", compared(), Options{Verbose: true}), stripped); diff != "" {
		t.Error(diff)
	}
}

func TestCaretsStandUnderTheSpan(t *testing.T) {
	long := strings.Repeat("a", 5000)
	for _, test := range []struct {
		name        string
		at          manifest.Location
		line, marks string
	}{
		{"wide characters", span("f", 1, 5, 7, "名前: 日本 # x"), "名前: 日本 # x", "      ^^^^"},
		{"combining mark", span("f", 1, 5, 6, "e\u0301: x"), "e\u0301: x", "   ^"},
		{"tab and escape", span("f", 1, 6, 7, "a:\t\x1b x"), `a:    \x1b x`, "           ^"},
		{"no column", span("f", 1, 0, 0, "  kind: Pod"), "  kind: Pod", "  ^^^^^^^^^"},
		{"past the end", span("f", 1, 9, 12, "a:"), "a:", "  ^"},
		{"long line", span("f", 1, 5001, 5002, long+"X"+long), "…" + long[:60] + "X" + long[:99] + "…", strings.Repeat(" ", 61) + "^"},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := &finding.Report{Findings: []finding.Finding{{Level: finding.Error, Location: test.at}}}
			contains(t, render(t, "text", r, Options{}), "\n 1 | "+test.line+"\n   | "+test.marks+"\n")
		})
	}
}

func TestSeveralTargetsAreNamed(t *testing.T) {
	r := compared()
	r.Targets = []string{"prod", "staging"}
	r.Findings[2].Targets = r.Targets
	for _, format := range []string{"text", "sarif", "github", "gitlab", "junit", "markdown", "html"} {
		contains(t, render(t, format, r, Options{}), "targets prod, staging", "target prod")
	}
	contains(t, render(t, "text", r, Options{}), "[prod] shop: requests.cpu", "[prod] shop, quota compute", "[prod] tenant-a", "(2 targets, ")
}

func TestUrgentChangesSurviveTheLimit(t *testing.T) {
	r := compared()
	for _, row := range fleet(100).Reservations {
		r.Changes = append(r.Changes, finding.SumChange{Namespace: row.Namespace, Key: "pods", Before: "1", After: "2"})
	}
	r.ConstraintChanges[0].Before, r.ConstraintChanges[0].After = r.ConstraintChanges[0].After, r.ConstraintChanges[0].Before
	for _, format := range []string{"text", "markdown"} {
		contains(t, render(t, format, r, Options{}), "shop: requests.cpu 6200m -> 9500m", "unknown, at least 500m", "-> fail (v1.31.0", "more changes")
	}
}

func TestUnreadObjectIsNotCalledRemoved(t *testing.T) {
	causes := []finding.Cause{{Before: "4", After: "8", Message: "web grew"}, {Before: "3", After: "0", Message: "db was removed"}}
	r := &finding.Report{Comparison: &finding.Comparison{Base: "main", Changes: []finding.SumChange{
		{Namespace: "shop", Key: "count/pods", Before: "7", After: "8", Incomplete: true, Causes: causes},
		{Namespace: "shop", Key: "pods", Before: "7", After: "8", Incomplete: true, Causes: causes},
	}}}
	contains(t, render(t, "text", r, Options{}), "main\n  shop: pods 7 -> at least 8, because web grew; the sum is incomplete\n\n")
}

func TestSharesGiveTheTotalInTheirUnit(t *testing.T) {
	r := sample()
	r.Findings[2].Overrun = &finding.Overrun{Key: "requests.memory", Used: "2Gi", Shares: []finding.Share{
		{Resource: "a", Amount: "1Gi"}, {Resource: "b", Amount: "512Mi"},
	}, Rest: "512Mi", RestCount: 3}
	contains(t, render(t, "text", r, Options{}), "largest contributors: 2048Mi in all\n       1024Mi  a\n        512Mi  b\n        512Mi  3 more")
}

func TestOneLostFileIsGivenOnce(t *testing.T) {
	r := sample()
	for i := range r.Reservations {
		r.Reservations[i].Complete = false
		r.Reservations[i].Incomplete = []manifest.Gap{{Message: "part of the input could not be read", Location: at("bad.yaml", 3)}}
	}
	if n := strings.Count(render(t, "text", r, Options{}), "bad.yaml:3"); n != 1 {
		t.Errorf("given %d times", n)
	}
	roots, _ := tenantTree(r)
	if pool := roots[0].children[0]; len(pool.Namespaces) != 2 || len(pool.unevaluated) != 1 {
		t.Errorf("pool of %v lists %v", pool.Namespaces, pool.unevaluated)
	}
}

func TestBrief(t *testing.T) {
	r := sample()
	r.Tables, r.Waived, r.Findings = finding.Tables{}, nil, r.Findings[2:]
	var out strings.Builder
	if err := WriteBrief(&out, r, Options{}); err != nil {
		t.Fatal(err)
	}
	want := `shop/quota.yaml:3:19: error[quota/exceeded]: namespace "shop" reserves 9500m of requests.cpu, 1500m over its quota of 8 (ResourceQuota/shop/compute)
    4800m  Deployment/shop/web  8 x (500m + 100m sidecar "proxy")  shop/web.yaml:7
    3000m  StatefulSet/shop/db  3 x 1000m  shop/db.yaml:8
    1700m  2 more contributors
    help: free 1500m, or raise requests.cpu to at least 9500m
audit: 1 error, 1 note in 41 objects (12 files, 1 skipped)
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}
