package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
)

func diffText(t *testing.T, format string, d *finding.Diff, opts Options) string {
	t.Helper()
	var b strings.Builder
	if err := WriteDiff(&b, format, d, opts); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestDiffInMarkdownDropsWholeObjects(t *testing.T) {
	d := &finding.Diff{Base: "main", Targets: []string{"a"}}
	add := func(name string, lines int) {
		hunks := "@@ -0,0 +1 @@\n" + strings.Repeat("+key: value\n", lines) + "+last: line\n"
		d.Objects = append(d.Objects, finding.ObjectChange{Targets: d.Targets, Resource: name, Change: finding.Added, Diff: hunks})
	}
	add("ConfigMap/huge", 10_000)
	for i := range 2000 {
		name := fmt.Sprint("Deployment/web", i)
		add(name, 20)
		d.Images = append(d.Images, finding.ImageChange{Targets: d.Targets, Resource: name, Container: "app", After: "web:1"})
		d.Unseen = append(d.Unseen, finding.Unseen{Targets: d.Targets, Side: finding.BothSides, Message: name + " is not followed"})
	}
	r := &finding.Report{Diff: d}
	for i := range 500 {
		r.Findings = append(r.Findings, finding.Finding{Rule: "a/b", Level: finding.Error, Message: fmt.Sprint(strings.Repeat("long ", 50), i)})
	}
	var report strings.Builder
	if err := Write(&report, "markdown", r, Options{}); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"alone": diffText(t, "markdown", d, Options{}), "in a report": report.String()} {
		shown := strings.Count(text, "```diff\n")
		if len(text) > markdownBytes || len(text) < markdownBytes-1000 {
			t.Errorf("%s: %d bytes, want nearly %d", name, len(text), markdownBytes)
		}
		if shown == 0 || strings.Count(text, "+last: line\n```\n") != shown || !strings.Contains(text, fmt.Sprintf("And %d more objects", 2001-shown)) {
			t.Errorf("%s: the %d objects shown are not whole, or the others are not counted", name, shown)
		}
	}
	for room := 0; room < 2000; room += 97 {
		if got := len(foldedDiff(d, room)); got > room {
			t.Errorf("%d bytes in a room of %d", got, room)
		}
	}
}

func TestDiffKeepsTextAsText(t *testing.T) {
	const odd = "\x1b[2J ##[error] <b>"
	d := &finding.Diff{
		Base: odd, Targets: []string{odd, "b"},
		Images: []finding.ImageChange{{Targets: []string{odd}, Resource: odd, Container: "a|b", After: odd}},
		Objects: []finding.ObjectChange{{
			Targets: []string{odd}, Resource: odd, Owner: odd, Change: finding.Changed, Diff: "@@ -1,3 +1,3 @@\n   ````\n   ::error::x\n+\x1b[2J ##[error]\n",
		}},
		Unseen: []finding.Unseen{{Message: odd + "\n::error::x", Reason: "not-fetched"}},
	}
	for _, format := range DiffFormats() {
		text := diffText(t, format, d, Options{})
		if strings.Contains(text, "\x1b") || strings.Contains(text, "##[") || strings.Contains(text, " ::error") && format != "json" || strings.Contains(text, "\n::") {
			t.Errorf("%s has an escape or a command:\n%s", format, text)
		}
	}
	text := diffText(t, "markdown", d, Options{})
	if strings.Count(text, "\n`````") != 2 || strings.Contains(text, "<b>") || !strings.Contains(text, `a\|b`) {
		t.Errorf("the fence, a tag or a cell can be broken:\n%s", text)
	}
	if text := diffText(t, "text", d, Options{Color: true}); !strings.Contains(text, "\x1b[32m+") {
		t.Errorf("an added line is not green:\n%q", text)
	}
}
