package fix

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// unitSlips holds the corrections of each object's units.
type unitSlips map[*manifest.Object][]finding.Setting

// unitsFor returns, if a finding is about a unit slip, all those of its object. A request of 256m that became 256Mi alone
// would be above a limit of 512m.
func (x *fixer) unitsFor(f *finding.Finding) []finding.Setting {
	if len(slipsOf(f)) == 0 {
		return nil
	}
	if x.units == nil {
		x.units = unitSlips{}
		for i := range x.report.Findings {
			if other := &x.report.Findings[i]; other.Change != finding.Unchanged {
				x.units[other.Object] = append(x.units[other.Object], slipsOf(other)...)
			}
		}
	}
	return x.units[f.Object]
}

var (
	amountPattern = regexp.MustCompile(`\b(\d+(?:\.\d+)?) ?([A-Za-z]+)\b`)
	bytesUnit     = regexp.MustCompile(`^(?i)([kmgt])i?b?$`)
)

// slipsOf looks at the value that a finding is about: a quantity, or the literals of a sidecar's expression.
func slipsOf(f *finding.Finding) []finding.Setting {
	if f.Object == nil || f.Overrun != nil || f.Spot.Key {
		return nil
	}
	text := f.Object.Value.At(f.Spot.Path).Str()
	var settings []finding.Setting
	for _, match := range amountPattern.FindAllStringSubmatchIndex(text, -1) {
		written, number, unit := text[match[0]:match[1]], text[match[2]:match[3]], text[match[4]:match[5]]
		meant, isSlip := unitMeant(lastKey(f.Spot.Path), number, unit)
		if !isSlip || number+meant == written || written != text && !strings.HasPrefix(f.Rule, "sidecar/") {
			continue
		}
		spot := manifest.Spot{Path: f.Spot.Path}
		if written != text {
			spot.Offset = utf8.RuneCountInString(text[:match[0]])
			spot.Length = len(written)
		}
		settings = append(settings, finding.Setting{Object: f.Object, Spot: spot, Old: written, New: number + meant})
	}
	return settings
}

// unitMeant takes bytes to be binary, as Kubernetes' users do: 1GB is 1Gi, and 512m is 512Mi.
func unitMeant(key, number, unit string) (string, bool) {
	key = strings.ToLower(key)
	isWhole := !strings.Contains(number, ".")
	_, err := quantity.Parse(number + unit)
	switch {
	case strings.HasSuffix(key, "cpu") && slices.Contains([]string{"core", "cores", "cpu", "cpus"}, strings.ToLower(unit)):
		return "", true
	case strings.HasSuffix(key, "cpu"):
		// 2M or 1Mi of cpu could as well be meant as cores.
		return "m", isWhole && len(number) > 1 && slices.Contains([]string{"m", "mi", "mc", "millicores"}, strings.ToLower(unit))
	case !slices.ContainsFunc([]string{"memory", "storage", "size", "hugepages"}, func(word string) bool { return strings.Contains(key, word) }):
		return "", false
	case unit == "m":
		return "Mi", isWhole
	case err == nil:
		return unit, true // Only a space can be wrong.
	case bytesUnit.MatchString(unit):
		return strings.ToUpper(unit[:1]) + "i", true
	}
	return "", false
}

func lastKey(path manifest.Path) string {
	for _, step := range slices.Backward(path) {
		if key, isKey := step.(string); isKey {
			return key
		}
	}
	return ""
}
