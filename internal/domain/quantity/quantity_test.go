package quantity

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		" 1 ": "1", "0.5": "500m", "129e6": "129e6", "01Mi": "1Mi", "1.5Gi": "1536Mi", "1E": "1E", "1Ei": "1Ei",
		"": "error", "1GB": "error", "1 Gi": "error", "${X}": "error",
		// Each of these hangs ParseQuantity or what follows it, or is misread.
		"1e999999999": "error", "1e-999999999": "error", "1e4294967297": "error", "1e99999999999999999999": "error",
		strings.Repeat("9", MaxLength+1): "error",
	} {
		got := "error"
		if q, err := Parse(text); err == nil {
			got = Format(q)
		}
		if got != want {
			t.Errorf("Parse(%.30q) is %s, want %s", text, got, want)
		}
	}
}

func TestArithmeticIsExactAndReadsBack(t *testing.T) {
	q := resource.MustParse
	for want, got := range map[string]resource.Quantity{
		"322122547200m":          Mul(q("0.1Gi"), 3),
		"1573741824":             Add(q("500M"), q("1Gi")),
		"2Ki":                    Add(q("1024"), q("1Ki")),
		"-500m":                  Sub(q("1"), q("1500m")),
		"1m":                     RoundUp(q("100u"), resource.Milli),
		"18446744073709551616":   Mul(q("4Ei"), 4),
		"1e21":                   Mul(q("1E"), 1000),
		"-1e21":                  Mul(q("1E"), -1000),
		"2147483647e30":          Mul(q("1e30"), 2147483647),
		"18446744065119617025":   Mul(q("4294967295"), 4294967295),
		"11258999068426240001m":  Add(q("10Pi"), q("1m")),
		"1073741824000000000001": Add(Mul(q("1Gi"), 1e12), q("1")),
	} {
		text := Format(got)
		if back, err := ParseAmount(text); text != want || err != nil || back.Cmp(got) != 0 {
			t.Errorf("got %s, read back as %s (%v), want %s", text, &back, err, want)
		}
	}
}

func TestCompareRatio(t *testing.T) {
	q := resource.MustParse
	// In float64, 0.3/0.1 is just below 3.
	for ratio, want := range map[string]int{"2999m": 1, "3": 0, "3001m": -1} {
		if got := CompareRatio(q("300m"), q("100m"), q(ratio)); got != want {
			t.Errorf("against %s: got %d, want %d", ratio, got, want)
		}
	}
}

func FuzzFormatReadsBack(f *testing.F) {
	for _, seed := range []string{"1", "0.1Gi", "1e30", "9Ei", "-1n", "1000000E"} {
		f.Add(seed, int32(7))
	}
	f.Fuzz(func(t *testing.T, text string, n int32) {
		q, err := Parse(text)
		if err != nil {
			return
		}
		product := Mul(q, int64(n))
		if back, err := ParseAmount(Format(product)); err != nil || back.Cmp(product) != 0 {
			t.Errorf("%q x %d prints as %s, which reads back as %s (%v)", text, n, Format(product), &back, err)
		}
	})
}
