package shorten

import "testing"

func TestTo(t *testing.T) {
	for text, want := range map[string]string{"": "", "abc": "abc", "abcd": "abc...", "äöü": "äöü", "äöüß": "äöü..."} {
		if got := To(text, 3); got != want {
			t.Errorf("To(%q, 3) = %q, want %q", text, got, want)
		}
	}
}
