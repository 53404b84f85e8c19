package constraint

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

const (
	fullPrecision = 3
	gkePrefix     = "-gke."
)

// Version is a version as AICR reads it: one to three numbers and a suffix that is not validated.
type Version struct {
	// Numbers holds 0 for the components that were not written.
	Numbers [fullPrecision]int
	// Precision counts the components that were written.
	Precision int
	// Suffix includes its leading - or +.
	Suffix string
}

// ParseVersion reads 8, 24.04, v1.33.5-eks-3025e55 and the like.
func ParseVersion(text string) (Version, error) {
	var v Version
	numbers := strings.TrimPrefix(text, "v")
	for i := 1; i < len(numbers); i++ {
		if (numbers[i] == '-' || numbers[i] == '+') && isDigit(numbers[i-1]) {
			numbers, v.Suffix = numbers[:i], numbers[i:]
			break
		}
	}
	for part := range strings.SplitSeq(numbers, ".") {
		n, err := strconv.Atoi(part)
		if err != nil || n < 0 || v.Precision == fullPrecision {
			return Version{}, fmt.Errorf("%s is not a version (one to three numbers, as in v1.33.5 or 24.04)", quote(text))
		}
		v.Numbers[v.Precision] = n
		v.Precision++
	}
	return v, nil
}

// Compare orders two versions on as many components as both have, so 1.32 ties with 1.32.4. Between full versions that
// tie, GKE builds decide, and having one is newer than having none. Every other suffix is ignored.
func (v Version) Compare(w Version) int {
	precision := min(v.Precision, w.Precision)
	for i := range precision {
		if order := cmp.Compare(v.Numbers[i], w.Numbers[i]); order != 0 {
			return order
		}
	}
	if precision < fullPrecision {
		return 0
	}
	return cmp.Compare(v.build(), w.build())
}

// Equal ignores precision and every suffix, so 8 equals 8.0 but 1.32 does not equal 1.32.4.
func (v Version) Equal(w Version) bool { return v.Numbers == w.Numbers }

// HasBuild reports whether the suffix is a GKE build, such as -gke.1318000.
func (v Version) HasBuild() bool { return v.build() >= 0 }

// build returns the GKE build number, or -1.
func (v Version) build() int64 {
	digits, found := strings.CutPrefix(v.Suffix, gkePrefix)
	if !found {
		return -1
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || n < 0 {
		return -1
	}
	return n
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
