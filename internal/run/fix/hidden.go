package fix

import (
	"context"
	"slices"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/finding"
)

// maxHiddenDepth is how many times a fix grows by the slips that it brings to light.
const maxHiddenDepth = 3

// withHiddenSlips adds to a respelling those that it brings to light, as a misspelt kind hides a misspelt field. Alone it
// would be refused for the new error, or for a build that still fails.
func (x *fixer) withHiddenSlips(ctx context.Context, f *finding.Finding, c candidate, t *trial, trials trials) (candidate, *trial, error) {
	for range maxHiddenDepth {
		found := t.errors
		if left := t.remainderOf(f); left != nil {
			found = append(slices.Clip(found), *left)
		}
		grown := x.grow(c, t.report, found)
		if len(grown.edits) == len(c.edits) {
			break
		}
		var err error
		if t, err = x.runOnce(ctx, grown, trials); err != nil {
			return c, nil, err
		}
		c = grown
	}
	return c, t, nil
}

// grow adds to a candidate the respellings of some findings in the report after it.
func (x *fixer) grow(c candidate, report *finding.Report, found []finding.Finding) candidate {
	if len(found) == 0 {
		return c
	}
	after := newFixer(x.repo, report, x.Options)
	after.edited = x.allTextsWith(c.edits)
	for name, text := range after.edited {
		after.files[name] = newFile(name, text)
	}
	grown := candidate{description: c.description, edits: slices.Clone(c.edits)}
	for i := range found {
		more, err := after.respelling(&found[i])
		if err != nil {
			continue
		}
		known := len(grown.edits)
		for _, edit := range more.edits {
			if edit, isApart := undoShift(edit, c.edits); isApart && !slices.Contains(grown.edits, edit) {
				grown.edits = append(grown.edits, edit)
			}
		}
		if len(grown.edits) > known {
			grown.description += ", and " + more.description
		}
	}
	for name, text := range after.originals {
		x.originals[name] = text
		x.files[name] = after.files[name]
	}
	return grown
}

// undoShift returns an edit of the text after some others as one of the text before them, unless it is of what they wrote.
func undoShift(edit finding.Edit, earlier []finding.Edit) (finding.Edit, bool) {
	_, of := byFile(earlier)
	for _, other := range of[edit.File] {
		length := utf8.RuneCountInString(other.Text)
		switch {
		case other.Region.Line != edit.Region.Line || edit.Region.EndColumn <= other.Region.Column:
		case edit.Region.Column < other.Region.Column+length:
			return edit, false
		default:
			shift := length - (other.Region.EndColumn - other.Region.Column)
			edit.Region.Column -= shift
			edit.Region.EndColumn -= shift
		}
	}
	return edit, true
}
