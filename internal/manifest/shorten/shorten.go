// Package shorten keeps what a message repeats of the input to a readable length.
package shorten

// To returns s if it has at most limit code points, and otherwise that many followed by "...".
func To(s string, limit int) string {
	count := 0
	for i := range s {
		if count++; count > limit {
			return s[:i] + "..."
		}
	}
	return s
}
