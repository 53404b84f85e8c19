package properties

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/scenario"
)

var location = regexp.MustCompile(`"location": \{[^}]*\}`)

// placeless returns the tables and the findings without their locations. Findings are listed by location, so they are
// put in another order.
func placeless(t *rapid.T, report *finding.Report) string {
	findings := slices.SortedFunc(slices.Values(report.Findings), func(a, b finding.Finding) int { return strings.Compare(a.ID, b.ID) })
	return location.ReplaceAllString(encode(t, []any{report.Tables, findings}), "")
}

func TestOrderAndFilesChangeNothing(t *testing.T) {
	e := newEngine(t, 0)
	rapid.Check(t, func(t *rapid.T) {
		objects := drawCluster(t, 2)
		want := placeless(t, audit(t, e, scenario.Text(objects)))
		dice(t).Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
		var files [][]byte
		for part := range slices.Chunk(objects, rapid.IntRange(1, len(objects)).Draw(t, "objects per file")) {
			files = append(files, scenario.Text(part))
		}
		if diff := cmp.Diff(want, placeless(t, audit(t, e, files...))); diff != "" {
			t.Fatalf("(-as drawn +shuffled):\n%s", diff)
		}
	})
}

func TestWorkersChangeNothing(t *testing.T) {
	one, many := newEngine(t, 1), newEngine(t, 8)
	rapid.Check(t, func(t *rapid.T) {
		objects := drawCluster(t, 5)
		// The objects of a crowded namespace are spread over workers too.
		if rapid.Bool().Draw(t, "one namespace") {
			for _, o := range objects {
				if metadata := o.Fields["metadata"].(scenario.Map); o.Namespace != "" {
					metadata["namespace"], metadata["name"] = "ns-0", o.Name+"-"+o.Namespace
				}
			}
		}
		text := scenario.Text(objects)
		if diff := cmp.Diff(encode(t, audit(t, one, text)), encode(t, audit(t, many, text))); diff != "" {
			t.Fatalf("(-one worker +many):\n%s", diff)
		}
	})
}

func TestFiguresRise(t *testing.T) {
	e := newEngine(t, 0)
	rapid.Check(t, func(t *rapid.T) {
		rise := func(what string, figures ...string) {
			if !rising(figures...) {
				t.Fatalf("%s: total, ceiling and peak are %q", what, figures)
			}
		}
		for _, row := range audit(t, e, scenario.Text(drawCluster(t, 4))).Reservations {
			for _, figure := range []finding.Amounts{row.Total, row.Ceiling, row.Peak} {
				for key := range figure {
					rise(row.Namespace+" "+key, row.Total[key], row.Ceiling[key], row.Peak[key])
				}
			}
			for _, quota := range row.Quotas {
				for _, use := range quota.Usage {
					rise(row.Namespace+" "+quota.Name+" "+use.Key, use.Total, use.Ceiling, use.Peak)
				}
			}
		}
	})
}
