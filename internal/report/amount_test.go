package report

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"github.com/manifest-audit/audit/internal/finding"
)

func TestInOneUnit(t *testing.T) {
	for _, test := range []struct {
		key       string
		in, wants []string
	}{
		{"requests.cpu", []string{"4800m", "3", "1k"}, []string{"4800m", "3000m", "1000000m"}},
		{"cpu", []string{"2", "1k"}, []string{"2", "1000"}},
		{"pods", []string{"1024", "2048"}, []string{"1024", "2048"}},
		{"limits.memory", []string{"1Gi", "512Mi", "0"}, []string{"1024Mi", "512Mi", "0"}},
		{"memory", []string{"2G", "500M"}, []string{"2000M", "500M"}},
		{"requests.storage", []string{"1Ki", "1k"}, []string{"1024", "1000"}},
		{"memory", []string{"1Ki", "100m"}, []string{"1024000m", "100m"}},
		{"cpu", []string{"1", "lots"}, []string{"1", "lots"}},
	} {
		if diff := cmp.Diff(test.wants, inOneUnit(test.key, test.in)); diff != "" {
			t.Errorf("%s %v:\n%s", test.key, test.in, diff)
		}
	}
}

func TestInOneUnitLosesNothing(t *testing.T) {
	amount := rapid.StringMatching(`[1-9][0-9]{0,4}(n|m|k|M|G|Ki|Mi|Gi|Ti|)`)
	rapid.Check(t, func(t *rapid.T) {
		in := rapid.SliceOfN(amount, 1, 5).Draw(t, "amounts")
		for i, out := range inOneUnit(rapid.SampledFrom([]string{"cpu", "memory"}).Draw(t, "key"), in) {
			if want := resource.MustParse(in[i]); !want.Equal(resource.MustParse(out)) {
				t.Fatalf("%s became %s", in[i], out)
			}
		}
	})
}

func TestFigure(t *testing.T) {
	for _, test := range []struct{ key, amount, limit, want string }{
		{"cpu", "12600m", "", "12600m"}, {"cpu", "", "", "0"}, {"pods", "2k", "", "2k"}, {"cpu", "1e999999999", "", "1e999999999"},
		{"memory", "1536Mi", "", "1536Mi"}, {"memory", "102656Mi", "", "102656Mi"}, {"memory", "500M", "", "500M"},
		{"memory", "1201741824", "", "~1.12Gi"}, {"memory", "1201741824", "1Gi", "1201741824"},
	} {
		if got := figureUnder(test.limit, test.key, test.amount); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestRoundingHidesNoChange(t *testing.T) {
	change := finding.SumChange{Key: "requests.memory", Before: "12017418240", After: "12018466816"}
	if got, want := movement(&change), "12017418240 -> 12018466816"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPercentNeverRoundsToFullOrUnused(t *testing.T) {
	for _, test := range [][3]string{
		{"6200m", "8", "78%"}, {"8", "8000m", "100%"}, {"7999m", "8", "<100%"}, {"8001m", "8", ">100%"},
		{"15104Mi", "15103Mi", ">100%"}, {"99", "100", "99%"}, {"101", "100", "101%"},
		{"1m", "8", "<1%"}, {"0", "8", "0%"}, {"1", "0", ""}, {"1Ei", "1", ">99999%"},
	} {
		if got := percent(test[0], test[1]); got != test[2] {
			t.Errorf("percent(%s, %s) = %q, want %q", test[0], test[1], got, test[2])
		}
	}
}

func TestSumChanges(t *testing.T) {
	for _, test := range []struct {
		change finding.SumChange
		want   string
		tone   tone
	}{
		{finding.SumChange{Before: "2", After: "1"}, "2 -> 1", good},
		{finding.SumChange{Before: "0", After: "1", Limit: "0"}, "0 -> 1 of 0", bad},
		{finding.SumChange{Before: "6", After: "6", LimitBefore: "10", Limit: "5"}, "6 of 10 -> 6 of 5 (60% -> 120%)", bad},
		{finding.SumChange{Before: "6", After: "7", LimitBefore: "10"}, "6 of 10 -> 7", neutral},
		{finding.SumChange{Before: "10", After: "9", LimitBefore: "8", Limit: "8"}, "10 -> 9 of 8 (125% -> 113%)", doubt},
		{finding.SumChange{Before: "2", After: "1", Incomplete: true}, "2 -> unknown, at least 1", doubt},
		{finding.SumChange{Before: "2", After: "1", Incomplete: true, IncompleteBefore: true}, "at least 2 -> unknown, at least 1", doubt},
		{finding.SumChange{Before: "2", After: "0", Limit: "8", Incomplete: true}, "2 -> unknown", doubt},
		{finding.SumChange{Before: "2", After: "2", Incomplete: true}, "2 -> at least 2", doubt},
		{finding.SumChange{Before: "2", After: "3", IncompleteBefore: true}, "at least 2 -> 3", neutral},
	} {
		test.change.Key = "requests.cpu"
		if got, tone := movement(&test.change), sumTone(&test.change); got != test.want || tone != test.tone {
			t.Errorf("got %q, %s; want %q, %s", got, tone, test.want, test.tone)
		}
	}
}
