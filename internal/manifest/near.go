package manifest

import "strings"

// Near reports whether a written name is a slip for a known one. They are equal but for letter case, "-" and "_"; or,
// if the known name has at least four letters, they are then one edit apart: a letter added, dropped or changed, or two
// neighbours swapped.
func Near(written, known string) bool {
	const shortestEditable = 4
	if len(written) > 2*len(known)+1 {
		return false
	}
	a, b := foldName(written), foldName(known)
	if a == b || len(b) < shortestEditable {
		return a == b
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a)+len(b) == 1
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:]
	return swapped || a[1:] == b || a == b[1:] || a[1:] == b[1:]
}

func foldName(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "-", ""), "_", "")
}
