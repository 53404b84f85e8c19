package fix

import (
	"regexp"
	"slices"
	"strconv"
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

// slipsBehind returns the corrections of the unit slips in the namespace of an overrun, which may be all that makes it one.
// Most such slips are only warnings, and so get no suggestion of their own.
func (x *fixer) slipsBehind(f *finding.Finding) (candidate, error) {
	var slips []finding.Setting
	for i := range x.report.Findings {
		other := &x.report.Findings[i]
		if other.Change != finding.Unchanged && namespaceOf(other) == f.Overrun.Namespace && slices.Contains(other.AllTargets(), f.AllTargets()[0]) {
			slips = append(slips, slipsOf(other)...)
		}
	}
	return x.rewriting(slips)
}

var (
	amountPattern = regexp.MustCompile(`\b(\d+(?:\.\d+)?) ?([A-Za-z]+)\b`)
	bytesUnit     = regexp.MustCompile(`^(?i)([kmgtp])i?b?$`)
)

// slipsOf looks at the value that a finding is about or, if it is about a mapping, at those in it that its message quotes.
func slipsOf(f *finding.Finding) []finding.Setting {
	if f.Object == nil || f.Overrun != nil {
		return nil
	}
	field := manifest.FieldOf(f.Object, f.Spot.Path...)
	if field.Kind() < manifest.List && f.Spot.Key {
		return nil
	}
	var slips []finding.Setting
	for _, scalar := range scalarsOf(field) {
		if field.Kind() < manifest.List || strings.Contains(f.Message, strconv.Quote(scalar.Str())) {
			slips = append(slips, slipsIn(scalar, strings.HasPrefix(f.Rule, "sidecar/"))...)
		}
	}
	if len(slips) > 0 && f.Rule == "quota/invalid-policy" {
		// No other rule looks at a quota or LimitRange that is refused, so its other slips have no finding yet.
		slips = nil
		for _, scalar := range scalarsOf(manifest.FieldOf(f.Object, "spec")) {
			slips = append(slips, slipsIn(scalar, false)...)
		}
	}
	return slips
}

// slipsIn returns the slip of a quantity, or those of the literals in an expression.
func slipsIn(field manifest.Field, isExpression bool) []finding.Setting {
	text := field.Str()
	var settings []finding.Setting
	for _, match := range amountPattern.FindAllStringSubmatchIndex(text, -1) {
		written, number, unit := text[match[0]:match[1]], text[match[2]:match[3]], text[match[4]:match[5]]
		meant, isSlip := unitMeant(lastKey(field.Path), number, unit)
		if !isSlip || number+meant == written || written != text && !isExpression {
			continue
		}
		spot := manifest.Spot{Path: field.Path}
		if written != text {
			spot.Offset = utf8.RuneCountInString(text[:match[0]])
			spot.Length = len(written)
		}
		settings = append(settings, finding.Setting{Object: field.Object, Spot: spot, Old: written, New: number + meant})
	}
	return settings
}

// maxSlipDigits tells a slip such as 512m of memory from 1288490188800m, which is how Kubernetes writes 1.2Gi.
const maxSlipDigits = 6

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
		return "Mi", isWhole && len(number) <= maxSlipDigits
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
