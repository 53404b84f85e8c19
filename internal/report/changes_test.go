package report

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/finding"
)

func TestOneEditThatReachesManyObjectsIsOneChange(t *testing.T) {
	rows := func(target string, messages ...string) []finding.UnknownChange {
		var all []finding.UnknownChange
		for i, message := range messages {
			all = append(all, finding.UnknownChange{
				Target: target, Resource: "HelmRelease/" + string(rune('a'+i)), Change: finding.Changed, Reason: "not-fetched", Message: message,
			})
		}
		return all
	}
	for _, test := range []struct {
		name string
		rows []finding.UnknownChange
		want []string
	}{
		{"few", rows("eu", "x is missing", "HelmRelease/b is not followed"), []string{
			"[eu] HelmRelease/a changed; its effect is not counted, because x is missing",
			"[eu] HelmRelease/b changed; its effect is not counted, because it is not followed",
		}},
		{"one cause", rows("eu", "x is missing", "x is missing", "x is missing", "x is missing"), []string{
			"[eu] HelmRelease/a, HelmRelease/b, HelmRelease/c and 1 more changed; their effect is not counted, because x is missing",
		}},
		{"one reason", rows("eu", "x is missing", "x is missing", "x is missing", "y is missing"), []string{
			"[eu] HelmRelease/a, HelmRelease/b, HelmRelease/c and 1 more changed; their effect is not counted, because of a remote that is not fetched",
		}},
		{"two targets", append(rows("eu", "x is missing"), rows("us", "x is missing")...), []string{
			"[eu, us] HelmRelease/a changed; its effect is not counted, because x is missing",
		}},
	} {
		r := &finding.Report{Targets: []string{"eu", "us"}, Comparison: &finding.Comparison{UnknownChanges: test.rows}}
		picked, _ := pickChanges(changesOf(r), textChanges)
		var got []string
		for _, c := range picked {
			got = append(got, c.text)
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s:\n%s", test.name, diff)
		}
	}
}
