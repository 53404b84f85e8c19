package compare

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

func itself(name string) Target { return Target{Family: name} }

func stateOf(findings ...finding.Finding) State {
	for i := range findings {
		findings[i].Target = "t"
	}
	return State{Report: &finding.Report{Targets: []string{"t"}, Findings: findings}, Identify: itself}
}

func TestWhatCountsAsTheSameFinding(t *testing.T) {
	on := func(id, name, field, message string) finding.Finding {
		return finding.Finding{ID: id, Rule: "r", Field: field, Message: message, Resource: &finding.Resource{Kind: "K", Name: name}}
	}
	over := func(excess string) finding.Finding {
		return finding.Finding{ID: "1", Overrun: &finding.Overrun{Excess: excess}}
	}
	type findings = []finding.Finding
	for name, c := range map[string]struct {
		before, after findings
		want          string
	}{
		"other figures":           {findings{on("1", "a", "f", "1")}, findings{on("1", "a", "f", "2")}, "unchanged, 0 fixed"},
		"another object":          {findings{on("1", "a", "f", "m")}, findings{on("2", "b", "f", "m")}, "new, 1 fixed"},
		"a second of the kind":    {findings{on("1", "a", "f", "m")}, findings{on("2", "a", "f", "m"), on("1", "a", "f", "m")}, "new, unchanged, 0 fixed"},
		"moved down a list":       {findings{on("1", "a", "c[0].f", "web")}, findings{on("2", "a", "c[1].f", "web")}, "unchanged, 0 fixed"},
		"another item of a list":  {findings{on("1", "a", "c[0].f", "web")}, findings{on("2", "a", "c[1].f", "db")}, "new, 1 fixed"},
		"nameless, moved":         {findings{on("1", "", "f", "m")}, findings{on("2", "", "f", "m")}, "unchanged, 0 fixed"},
		"nameless, another":       {findings{on("1", "", "f", "m")}, findings{on("2", "", "f", "n")}, "new, 1 fixed"},
		"same excess, other unit": {findings{over("1Gi")}, findings{over("1073741824")}, "unchanged, 0 fixed"},
		"larger by value":         {findings{over("900m")}, findings{over("2")}, "worse, 0 fixed"},
		"larger by one byte":      {findings{over("1Ei")}, findings{over("1152921504606846977")}, "worse, 0 fixed"},
	} {
		after := stateOf(c.after...)
		Compare("base", stateOf(c.before...), after)
		var changes []string
		for _, f := range after.Report.Findings {
			changes = append(changes, string(f.Change))
		}
		if got := fmt.Sprintf("%s, %d fixed", strings.Join(changes, ", "), len(after.Report.Fixed)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAFallIsASavingUnlessTheChangeAddsAGap(t *testing.T) {
	row := func(total string, gaps ...string) State {
		s := stateOf()
		r := finding.Reservation{Target: "t", Namespace: "n", Total: finding.Amounts{"pods": total}, Complete: len(gaps) == 0}
		for _, gap := range gaps {
			r.Incomplete = append(r.Incomplete, manifest.Gap{Reason: "r", Resource: gap})
		}
		s.Report.Reservations = []finding.Reservation{r}
		return s
	}
	for name, c := range map[string]struct {
		before, after State
		uncertain     int
	}{
		"first gap":       {row("2"), row("1", "a"), 1},
		"one more gap":    {row("2", "a"), row("1", "a", "b"), 1},
		"the same gap":    {row("2", "a"), row("1", "a"), 0},
		"a rise, and gap": {row("2"), row("3", "a"), 0},
	} {
		Compare("base", c.before, c.after)
		if got := c.after.Report; len(got.Uncertain) != c.uncertain || len(got.Changes) != 1-c.uncertain {
			t.Errorf("%s: changes %v, uncertain %v", name, got.Changes, got.Uncertain)
		}
	}
}

func TestDiffPairsItemsByName(t *testing.T) {
	parse := func(text string) manifest.Value {
		value, err := document.ParseValue("v", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	var got []string
	diff(parse(`{c: [{name: a, v: 1}, {name: b, v: 2, gone: {w: 3}}], same: 1.0}`), parse(`{same: 1, c: [{name: b, v: 4}, {v: 1, name: a}]}`), nil,
		func(path manifest.Path, before, after manifest.Value) {
			got = append(got, fmt.Sprint(path, " ", before, " ", after))
		})
	if diff := cmp.Diff([]string{"c[0].v 2 4", "c[0].gone.w 3 null"}, got); diff != "" {
		t.Error(diff)
	}
}

// firstReport is a report of version 1. People keep such files as baselines, so it must never be regenerated.
func firstReport(tb testing.TB) []byte {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "report-v1.json"))
	if err != nil {
		tb.Fatal(err)
	}
	return text
}

func TestFirstReportStillOpensHoweverItWasSaved(t *testing.T) {
	plain := firstReport(t)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(plain)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range [][]byte{plain, append([]byte("\ufeff"), plain...), wide} {
		state, err := ParseBaseline(bytes.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		r := state.Report
		got := fmt.Sprint(r.Findings[0].Overrun.Excess, r.Reservations[0].Total["requests.cpu"], len(r.Reservations[0].Contributors), r.Sidecars[0].Requests)
		if want := fmt.Sprint("600m", "8600m", 2, finding.Amounts{"cpu": "100m"}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhatIsNoBaseline(t *testing.T) {
	for text, want := range map[string]string{
		``:                                     "empty",
		`{}`:                                   "not a JSON report",
		`[]`:                                   "not a JSON report",
		`{"version": "2.1.0", "runs": []}`:     "not a JSON report",
		`{"version": 1, "findings": [`:         "not a JSON report",
		`{"version": 1, "findings": []} {}`:    "not a JSON report",
		`{"version": 2, "findings": "others"}`: "version 2",
		`{"version": 1, "findings": [{"overrun": {"excess": "1e999999999"}}]}`: "exponent",
	} {
		if _, err := ParseBaseline(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

// Whatever is accepted as a baseline can be compared, and differs in nothing from itself.
func FuzzBaseline(f *testing.F) {
	f.Add(firstReport(f))
	f.Fuzz(func(t *testing.T, text []byte) {
		before, err := ParseBaseline(bytes.NewReader(text))
		if err != nil {
			return
		}
		same, _ := ParseBaseline(bytes.NewReader(text))
		if Compare("base", before, same); len(same.Report.Changes)+len(same.Report.SidecarChanges) > 0 {
			t.Errorf("changes: %+v", same.Report.Comparison)
		}
		other, _ := ParseBaseline(bytes.NewReader(firstReport(t)))
		Compare("base", before, other)
	})
}
