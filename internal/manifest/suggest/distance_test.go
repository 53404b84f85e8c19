package suggest

import (
	"strings"
	"testing"
)

func TestDistance(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want int
	}{
		{"web", "web", 0},
		{"", "web", 3},
		{"web", "wbe", 1},
		{"web", "wéb", 1},
		{"checkout", "chekcuot", 2},
		{"ca", "abc", 2}, // A swap, and then an insertion between the two.
		{"kitten", "sitting", 3},
		{"a", strings.Repeat("a", 1000), 1000},
	} {
		if there, back := Distance(c.a, c.b), Distance(c.b, c.a); there != c.want || back != c.want {
			t.Errorf("%.20q and %.20q are %d and %d apart, want %d", c.a, c.b, there, back, c.want)
		}
	}
}
