package fix

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// respelling returns the edits that write what a finding says was meant. There are none if it does not say.
func (x *fixer) respelling(f *finding.Finding) (candidate, error) {
	settings := f.Corrections
	if len(settings) == 0 {
		settings = x.unitsFor(f)
	}
	if len(settings) == 0 {
		return x.hinted(f)
	}
	return x.rewriting(settings)
}

func (x *fixer) rewriting(settings []finding.Setting) (candidate, error) {
	var words []string
	for _, s := range settings {
		if word := replacing(s.Old, s.New); !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	edits, err := x.editsFor(settings)
	return candidate{description: "write " + strings.Join(words, ", and "), edits: edits}, err
}

func replacing(written, meant string) string { return fmt.Sprintf("%q in place of %q", meant, written) }

// hinted follows a "did you mean" that is only in a finding's words, as that of a user's rule is.
func (x *fixer) hinted(f *finding.Finding) (candidate, error) {
	meant := cmp.Or(suggest.Hinted(f.Message), suggest.Hinted(f.Help))
	if meant == "" {
		return candidate{}, nil
	}
	at := placeOfSlip(f, meant)
	file, err := x.open(at)
	if err != nil {
		return candidate{}, err
	}
	written := misspelling(unquoted(file.span(at)), meant, f.Message)
	if written == "" && f.Object != nil {
		// A chart's template or another value stands at that place.
		return x.hintedInObject(f, meant)
	}
	if written == "" {
		return candidate{}, fmt.Errorf("what was meant as %q is not written at %s", meant, at)
	}
	if err := checkSlip(f, written, meant); err != nil {
		return candidate{}, err
	}
	meant = withoutWrittenStart(meant, written, file.Line(at.Line))
	edit, err := file.replace(at, replacement{old: written, new: meant})
	return candidate{description: "write " + replacing(written, meant), edits: []finding.Edit{edit}}, err
}

// placeOfSlip is the finding's own, unless that only leads to it, as an overlay's entry does to a slip in its base.
func placeOfSlip(f *finding.Finding, meant string) manifest.Location {
	if i := slices.IndexFunc(f.Related, func(r manifest.Related) bool { return suggest.Hinted(r.Message) == meant }); i >= 0 {
		return f.Related[i].Location
	}
	if f.Object != nil && len(f.Spot.Path) > 0 {
		return locate(f.Object, f.Spot)
	}
	return f.Location
}

func (x *fixer) hintedInObject(f *finding.Finding, meant string) (candidate, error) {
	text := f.Object.Value.At(f.Spot.Path).Text()
	if f.Spot.Key && len(f.Spot.Path) > 0 {
		text = lastKey(f.Spot.Path)
	}
	written := misspelling(text, meant, f.Message)
	if written == "" {
		return candidate{}, fmt.Errorf("what was meant as %q is not written at %s", meant, f.Location)
	}
	if err := checkSlip(f, written, meant); err != nil {
		return candidate{}, err
	}
	edits, err := x.editsFor([]finding.Setting{{Object: f.Object, Spot: f.Spot, Old: written, New: meant}})
	return candidate{description: "write " + replacing(written, meant), edits: edits}, err
}

var wordPattern = regexp.MustCompile(`\$?\w[\w-]*`)

// misspelling returns the text, or the word of it, that a message quotes and that is most like what was meant.
func misspelling(text, meant, message string) string {
	words := slices.DeleteFunc(append([]string{text}, wordPattern.FindAllString(text, -1)...), func(word string) bool {
		return word == "" || word == meant || !strings.Contains(message, word)
	})
	if len(words) == 0 {
		return ""
	}
	return slices.MinFunc(words, func(a, b string) int { return suggest.Distance(a, meant) - suggest.Distance(b, meant) })
}

// withoutWrittenStart shortens a suggested path such as schema.spec.cpu, where the line has schema.cpu and only cpu is replaced.
func withoutWrittenStart(meant, written, line string) string {
	for end := len(meant); end > 0; end = strings.LastIndexByte(meant[:end-1], '.') + 1 {
		if meant[end-1] == '.' && strings.Contains(line, meant[:end]+written) {
			return meant[end:]
		}
	}
	return meant
}

// checkSlip refuses a name that is a sibling of what was meant, as prod-us is of prod-eu and HOST_2 of HOST_1. It may
// well be right, with its file or variable still missing, and no audit could tell that the other one is wrong.
func checkSlip(f *finding.Finding, written, meant string) error {
	ours, theirs := partsOf(written), partsOf(meant)
	if f.Spot.Key || len(ours) != len(theirs) {
		return nil
	}
	var alike, apart int
	for i, part := range ours {
		switch {
		case part == theirs[i]:
			alike++
		case !isMisspelt(part, theirs[i]):
			apart++
		}
	}
	if alike > 0 && apart > 0 {
		return fmt.Errorf("%q may be meant as written, and be missing: it is too unlike %q for a slip", written, meant)
	}
	return nil
}

var partPattern = regexp.MustCompile(`\pL+|\d+`)

func partsOf(name string) []string { return partPattern.FindAllString(strings.ToLower(name), -1) }

// isMisspelt allows one edit in every three letters.
func isMisspelt(written, meant string) bool {
	return !isNumber(written) && suggest.Distance(written, meant) <= max(len(written), len(meant))/3
}
