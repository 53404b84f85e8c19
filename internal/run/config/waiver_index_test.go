package config

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
)

func TestIndexFindsWhatTryingEveryWaiverDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(most int, parts ...string) string {
		elements := make([]string, random.IntN(most+1))
		for i := range elements {
			elements[i] = parts[random.IntN(len(parts))]
		}
		return strings.Join(elements, "/")
	}
	glob := func() Glob { return Glob(join(3, "a", "ab", "a*", "*b", "*", "**", "?", "[a/b]", "a[b]", ".", `\a`)) }
	name := func() string { return "a" + join(3, "a", "ab", "b") }
	waivers := make([]Waiver, 2000)
	for i := range waivers {
		waivers[i] = Waiver{Rule: "a*", Resource: glob(), File: glob(), Target: glob()}
	}
	index, matches := NewWaiverIndex(waivers), 0
	for range 300 {
		s := Subject{Finding: &finding.Finding{Rule: name(), Target: name(), Resource: &finding.Resource{Kind: name()}}, File: name(), Family: name()}
		var want []int
		for i, w := range waivers {
			if w.Matches(s) {
				want = append(want, i)
			}
		}
		if got := index.Matching(s); !slices.Equal(got, want) {
			t.Fatalf("%+v in %s: got %v, want %v", s.Finding, s.File, got, want)
		}
		matches += len(want)
	}
	if matches < 1000 {
		t.Errorf("only %d matches were tried", matches)
	}
}
