package report

import "testing"

func TestWorkingTakesTheUnitOfItsAmount(t *testing.T) {
	for _, c := range [][3]string{
		{"3000m", "3 x 1", "3 x 1000m"},
		{"2200m", `2 x (1 + 100m sidecar "x")`, `2 x (1000m + 100m sidecar "x")`},
		{"6144Mi", "3 x 2Gi", "3 x 2048Mi"},
		{"1Gi", "2 x 512Mi", "2 x 512Mi"},
		{"0", "0 x 2Gi", "0 x 2Gi"},
		{"2", "carved out", "carved out"},
	} {
		if got := inUnitOf(c[0], c[1]); got != c[2] {
			t.Errorf("inUnitOf(%q, %q) = %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestOnlyAWholeNameIsAMention(t *testing.T) {
	for message, want := range map[string]bool{
		"no sandbox": false, "db-2 is large": false, "db is large": true, `the sandbox of "db"`: true, "Pod/shop/db.": true,
	} {
		if got := mentions(message, "db"); got != want {
			t.Errorf("mentions(%q, db) = %v", message, got)
		}
	}
}
