package mistake

import (
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shorten"
)

// longestQuoted is how much of a name from the input a message repeats.
const longestQuoted = 200

func quote(name string) string { return strconv.Quote(shorten.To(name, longestQuoted)) }

func label(o *manifest.Object) string { return shorten.To(o.Label(), 2*longestQuoted) }

func withoutDashes(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, "-", ""), "_", "")
}

// isSameWord reports whether two names are equal but for letter case, "-" and "_".
func isSameWord(a, b string) bool { return strings.EqualFold(withoutDashes(a), withoutDashes(b)) }

// nearKind returns the kind that a written one is a slip for, or "". That may be the list of one of the kinds.
func nearKind(written string, kinds []string, inCustomGroup bool) string {
	if i := slices.IndexFunc(kinds, func(kind string) bool { return isSameWord(written, kind) }); i >= 0 {
		return kinds[i]
	}
	for _, kind := range kinds {
		if manifest.Near(written, kind) && (!inCustomGroup || !differsByInitial(written, kind)) {
			return kind
		}
		if list := kind + listKind; written != list && isSameWord(written, list) {
			return list
		}
	}
	return ""
}

// differsByInitial reports whether the one edit between two names adds, drops or replaces a capital or a digit. Projects
// tell their kinds apart in that way: VMAgent and VLAgent, KafkaMirrorMaker and KafkaMirrorMaker2.
func differsByInitial(a, b string) bool {
	a, b = withoutDashes(a), withoutDashes(b)
	if len(a) < len(b) {
		a, b = b, a
	}
	isInitial := func(c byte) bool { return 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' }
	for i := range len(a) {
		if len(a) > len(b) && isInitial(a[i]) && strings.EqualFold(a[:i]+a[i+1:], b) {
			return true
		}
		if len(a) == len(b) && isInitial(a[i]) && isInitial(b[i]) && strings.EqualFold(a[:i]+a[i+1:], b[:i]+b[i+1:]) {
			return true
		}
	}
	return false
}

// isSlipForGroup reports whether a written group is a known one with another case, one edit, labels lost from one
// end, another last label, or ".k8s.io" added. A dash counts as a letter: x-k8s.io is not k8s.io.
func isSlipForGroup(written, known string) bool {
	if written == "" || known == "" {
		return false
	}
	written = strings.ToLower(written)
	dashAsLetter := strings.NewReplacer("-", "~", "_", "^")
	lastDot := strings.LastIndexByte(known, '.')
	return manifest.Near(dashAsLetter.Replace(written), dashAsLetter.Replace(known)) ||
		strings.HasPrefix(known, written+".") || strings.HasSuffix(known, "."+written) ||
		lastDot >= 0 && strings.LastIndexByte(written, '.') == lastDot && written[:lastDot] == known[:lastDot] ||
		written == known+".k8s.io"
}
