package dirs

import "testing"

func TestContains(t *testing.T) {
	for path, want := range map[string]bool{
		"/repo": true, "/repo/a/b": true, "/repo/..a": true, "/repo2": false, "/": false, "/repo/../etc": false, "repo/a": false,
	} {
		if got := Contains("/repo", path); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}
