package fix

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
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
	at := f.Location
	if f.Object != nil && len(f.Spot.Path) > 0 {
		at = locate(f.Object, f.Spot)
	}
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
	edit, err := file.replace(at, replacement{old: written, new: meant})
	return candidate{description: "write " + replacing(written, meant), edits: []finding.Edit{edit}}, err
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
