// Package quantity is exact arithmetic on Kubernetes quantities, with the guards that resource.Quantity lacks.
package quantity

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// The limits on a quantity in a manifest. Beyond them ParseQuantity, Add and Cmp take minutes or give wrong values.
const (
	MaxLength   = 64
	MaxExponent = 30
)

// ErrSyntax is the error for text that Kubernetes does not accept as a quantity.
var ErrSyntax = errors.New("not a quantity such as 500m, 2, 128Mi or 1.5Gi")

// Parse reads a quantity from a manifest. Like the API server, it ignores blanks around it.
func Parse(text string) (resource.Quantity, error) { return parse(text, MaxLength, MaxExponent) }

// ParseAmount reads a quantity that may be a sum or product of those that Parse accepts, and so somewhat larger.
func ParseAmount(text string) (resource.Quantity, error) {
	return parse(text, 4*MaxLength, 6*MaxExponent)
}

func parse(text string, maxLength, maxExponent int) (resource.Quantity, error) {
	text = strings.TrimSpace(text)
	if len(text) > maxLength {
		return resource.Quantity{}, fmt.Errorf("longer than the limit of %d characters", maxLength)
	}
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		exponent, err := strconv.Atoi(text[i+1:])
		if errors.Is(err, strconv.ErrRange) || exponent > maxExponent || exponent < -maxExponent {
			return resource.Quantity{}, fmt.Errorf("its exponent is beyond the limit of %d", maxExponent)
		}
	}
	q, err := resource.ParseQuantity(text)
	if err != nil {
		return q, ErrSyntax
	}
	return q, nil
}

var hugeExponent = regexp.MustCompile(`^\s*[+-]?[0-9.]+[eE][+-]?[0-9]{4,}\s*$`)

// HasHugeExponent reports whether text is a number that Kubernetes' own types would take too long to decode or compare.
func HasHugeExponent(text string) bool { return hugeExponent.MatchString(text) }

// Format returns the canonical form, which ParseAmount reads back exactly.
func Format(q resource.Quantity) string {
	// Past int64 a binary quantity is clamped when parsed, and a decimal one can run out of suffixes.
	if math.Abs(q.AsApproximateFloat64()) >= math.MaxInt64/2 && (q.CmpInt64(math.MaxInt64) > 0 || q.CmpInt64(-math.MaxInt64) < 0) {
		q.Format = resource.DecimalExponent
	}
	var buffer [24]byte
	number, suffix := q.CanonicalizeBytes(buffer[:0])
	return string(number) + string(suffix)
}

// Add returns a + b. The sum is binary (Mi, Gi) if either is, so that its form does not depend on the order.
func Add(a, b resource.Quantity) resource.Quantity {
	format := resource.DecimalSI
	if isBinary(a) || isBinary(b) {
		format = resource.BinarySI
	}
	sum := a.DeepCopy()
	sum.Add(b)
	sum.Format = format
	return sum
}

func isBinary(q resource.Quantity) bool { return q.Format == resource.BinarySI && !q.IsZero() }

// Sub returns a - b.
func Sub(a, b resource.Quantity) resource.Quantity {
	negative := b.DeepCopy()
	negative.Neg()
	return Add(a, negative)
}

// Mul returns q times n.
func Mul(q resource.Quantity, n int64) resource.Quantity {
	product := Add(q, resource.Quantity{})
	product.Mul(n) // The result says whether int64 sufficed; the product is exact either way.
	return product
}

// Max returns the larger of a and b.
func Max(a, b resource.Quantity) resource.Quantity {
	if a.Cmp(b) < 0 {
		return b
	}
	return a
}

// RoundUp returns q rounded up to a multiple of 10^scale.
func RoundUp(q resource.Quantity, scale resource.Scale) resource.Quantity {
	rounded := q.DeepCopy()
	rounded.RoundUp(scale)
	return rounded
}

// IsWhole reports whether q has no fractional part.
func IsWhole(q resource.Quantity) bool { return q.Cmp(RoundUp(q, 0)) == 0 }

// Ratio returns a / b, approximately. b must not be zero.
func Ratio(a, b resource.Quantity) float64 {
	return a.AsApproximateFloat64() / b.AsApproximateFloat64()
}

// CompareRatio compares a / b with ratio exactly. If b is zero, any a above zero is above the ratio.
func CompareRatio(a, b, ratio resource.Quantity) int {
	bound := b.DeepCopy()
	product := bound.AsDec()
	return a.AsDec().Cmp(product.Mul(product, ratio.AsDec()))
}
