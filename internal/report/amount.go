package report

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
)

// exact returns the value of a quantity. A missing one is zero; ok is false for one that cannot be read.
func exact(amount string) (value *big.Rat, ok bool) {
	if amount == "" {
		return new(big.Rat), true
	}
	q, err := quantity.Parse(amount)
	if err != nil {
		return new(big.Rat), false
	}
	if n, whole := q.AsInt64(); whole {
		return new(big.Rat).SetInt64(n), true
	}
	if value, ok = new(big.Rat).SetString(q.AsDec().String()); !ok {
		return new(big.Rat), false
	}
	return value, true
}

// parsed takes a missing quantity, and one that cannot be read, as zero.
func parsed(amount string) resource.Quantity {
	if amount != "" {
		if q, err := quantity.Parse(amount); err == nil {
			return q
		}
	}
	return resource.Quantity{}
}

// rough returns a quantity's size, for drawing and ranking. No verdict rests on it.
func rough(amount string) float64 {
	q := parsed(amount)
	return q.AsApproximateFloat64()
}

// compareAmounts orders two quantities exactly.
func compareAmounts(a, b string) int {
	q := parsed(a)
	return q.Cmp(parsed(b))
}

// sum adds quantities.
func sum(amounts ...string) string {
	var total resource.Quantity
	for _, amount := range amounts {
		total = quantity.Add(total, parsed(amount))
	}
	return quantity.Format(total)
}

type unit struct {
	suffix       string
	times, parts int64
}

func (u unit) of(value *big.Rat) *big.Rat {
	return new(big.Rat).Mul(value, big.NewRat(u.parts, u.times))
}

func (u unit) format(value *big.Rat) string {
	if value.Sign() == 0 {
		return "0"
	}
	return u.of(value).FloatString(0) + u.suffix
}

func binaryUnits() []unit {
	return []unit{{"Pi", 1 << 50, 1}, {"Ti", 1 << 40, 1}, {"Gi", 1 << 30, 1}, {"Mi", 1 << 20, 1}, {"Ki", 1 << 10, 1}}
}

func countsBytes(key string) bool {
	return strings.Contains(key, "memory") || strings.HasSuffix(key, "storage") || strings.Contains(key, "hugepages-")
}

// sharedUnit returns the largest unit in which every value is a whole number.
func sharedUnit(key string, values []*big.Rat) unit {
	units := []unit{{"", 1, 1}, {"m", 1, 1e3}, {"u", 1, 1e6}, {"n", 1, 1e9}}
	if countsBytes(key) {
		units = slices.Concat(binaryUnits(), []unit{{"T", 1e12, 1}, {"G", 1e9, 1}, {"M", 1e6, 1}, {"k", 1e3, 1}}, units)
		slices.SortFunc(units, func(a, b unit) int { return cmp.Or(cmp.Compare(b.times, a.times), cmp.Compare(a.parts, b.parts)) })
	}
	for _, u := range units {
		if !slices.ContainsFunc(values, func(v *big.Rat) bool { return !u.of(v).IsInt() }) {
			return u
		}
	}
	return units[len(units)-1]
}

// inOneUnit rewrites amounts so that a reader can add them up.
func inOneUnit(key string, amounts []string) []string {
	values := make([]*big.Rat, len(amounts))
	for i, amount := range amounts {
		var ok bool
		if values[i], ok = exact(amount); !ok {
			return amounts
		}
	}
	u := sharedUnit(key, values)
	written := make([]string, len(values))
	for i, value := range values {
		written[i] = u.format(value)
	}
	return written
}

// figure returns an amount as kubectl shows it, except that a number of bytes too long to read is rounded and marked ~.
func figure(key, amount string) string {
	const readable = len("999999Mi")
	value, ok := exact(amount)
	if !ok || len(amount) <= readable || !countsBytes(key) {
		return cmp.Or(amount, "0")
	}
	for _, u := range binaryUnits() {
		if scaled := u.of(value); scaled.Cmp(big.NewRat(1, 1)) >= 0 {
			return "~" + trimZeros(scaled.FloatString(2)) + u.suffix
		}
	}
	return amount
}

// figureUnder is figure for a sum that may have a limit. One that has is never rounded, since a finding may quote it.
func figureUnder(limit, key, amount string) string {
	if limit == "" {
		return figure(key, amount)
	}
	return cmp.Or(amount, "0")
}

func trimZeros(number string) string { return strings.TrimSuffix(strings.TrimRight(number, "0"), ".") }

// fullness returns used as a share of limit. Any use of a limit of zero is infinitely full.
func fullness(used, limit string) float64 {
	if x := rough(used); x > 0 {
		return x / rough(limit)
	}
	return 0
}

// percent returns used as a percentage of limit, or nothing where there is none. Rounding never reaches 100% or 0%:
// those would say "exactly full" and "unused".
func percent(used, limit string) string {
	share := fullness(used, limit)
	if rough(limit) == 0 || math.IsInf(share, 0) || math.IsNaN(share) {
		return ""
	}
	rounded := math.Round(share*100 + 1e-9) // so that 77.5, which has no exact binary form, goes up
	switch {
	case rounded == 100 && compareAmounts(used, limit) > 0:
		return ">100%"
	case rounded == 100 && compareAmounts(used, limit) < 0:
		return "<100%"
	case rounded == 0 && share > 0:
		return "<1%"
	case rounded > 99999:
		return ">99999%"
	}
	return strconv.Itoa(int(rounded)) + "%"
}

// compareKeys puts the keys that people look for first.
func compareKeys(a, b string) int {
	rank := func(key string) int {
		first := []string{"requests.cpu", "requests.memory", "limits.cpu", "limits.memory", "cpu", "memory"}
		if i := slices.Index(first, key); i >= 0 {
			return i
		}
		if strings.HasPrefix(key, "count/") {
			return len(first) + 1
		}
		return len(first)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}

// keysOf returns the keys that keep accepts, in the order of compareKeys.
func keysOf(amounts finding.Amounts, keep func(key, amount string) bool) []string {
	var keys []string
	for key, amount := range amounts {
		if keep(key, amount) {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, compareKeys)
	return keys
}

func anyKey(string, string) bool    { return true }
func nonZero(_, amount string) bool { return amount != "" && amount != "0" }

// listAmounts writes the keys that start with prefix, less that prefix: "cpu 100m, memory 64Mi".
func listAmounts(amounts finding.Amounts, prefix string, keep func(key, amount string) bool) string {
	var parts []string
	for _, key := range keysOf(amounts, keep) {
		if name, ok := strings.CutPrefix(key, prefix); ok {
			parts = append(parts, name+" "+figure(key, amounts[key]))
		}
	}
	return strings.Join(parts, ", ")
}
