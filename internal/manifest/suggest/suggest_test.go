package suggest

import (
	"strings"
	"testing"
)

func TestHint(t *testing.T) {
	names := []string{"cpu", "failOn", "json", "quota/exceeded", "quota/exceeded-at-peak"}
	listed := "; expected one of: " + strings.Join(names, ", ")
	for word, want := range map[string]string{
		"FAILON":                 `; did you mean "failOn"?`,
		"jsno":                   `; did you mean "json"?`,
		"cup":                    `; did you mean "cpu"?`,
		"quota/exceded":          `; did you mean "quota/exceeded"?`,
		"exceeded":               `; did you mean "quota/exceeded"?`,
		"xml":                    listed,
		"":                       listed,
		strings.Repeat("a", 1e6): listed,
	} {
		if got := Hint(word, names); got != want {
			t.Errorf("Hint(%.20q) = %q, want %q", word, got, want)
		}
	}
}
