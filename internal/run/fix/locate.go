package fix

import (
	"errors"
	"fmt"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// locate follows a field through every patch, variable and chart's value to where it was written.
func locate(o *manifest.Object, spot manifest.Spot) manifest.Location {
	spot.Traced = true
	spot.Unquoted = false
	return o.Origin.Locate(spot)
}

// trace returns a setting as one of the object that a person edits, and its place.
func trace(s finding.Setting) (finding.Setting, manifest.Location, error) {
	s, err := inInstance(s)
	if err != nil {
		return s, manifest.Location{}, err
	}
	at := locate(s.Object, s.Spot)
	if parameter, found := inGenerator(s, at); found {
		at = locate(parameter.Object, manifest.Spot{Path: parameter.Path})
	}
	return s, at, nil
}

// isOneValue reports whether two fields are written in one place.
func isOneValue(a, b finding.Setting) bool {
	_, first, firstErr := trace(a)
	_, second, secondErr := trace(b)
	isExact := first.Column > 0 && first.Note == "" || first.ChartValue != ""
	return firstErr == nil && secondErr == nil && isExact && first.String() == second.String() && first.ChartValue == second.ChartValue
}

// editFor returns the edit that a person would make for a setting.
func (x *fixer) editFor(s finding.Setting) (finding.Edit, error) {
	s, at, err := trace(s)
	if err != nil {
		return finding.Edit{}, err
	}
	if s.Object.Snapshot {
		return finding.Edit{}, fmt.Errorf("%s is in a snapshot, which is never edited", s.Object.Label())
	}
	edit, err := x.editAt(at, s)
	switch {
	case errors.Is(err, ErrRemote), errors.Is(err, errNotWritten) && s.Object.Remote && at.Note != "":
		return edit, fmt.Errorf("no file of the repository sets %s; %s", fieldOf(s), howToSet(s, at))
	case errors.Is(err, errNotWritten) && isChartDefault(at):
		return edit, fmt.Errorf("%s is a default of a packaged chart; %s", fieldOf(s), howToSet(s, at))
	case errors.Is(err, errNotWritten):
		return edit, x.whyNotWritten(s, at)
	}
	return edit, err
}

// whyNotWritten says what stands in a value's place, in a file that is open.
func (x *fixer) whyNotWritten(s finding.Setting, at manifest.Location) error {
	if at.Column == 0 && manifest.HasNoLines(s.Object.Origin) {
		if value := x.files[at.File].defaultedValue(lastKey(s.Spot.Path), s.Old); value != "" {
			return fmt.Errorf("%s is a default in %s; set %s to %s in that chart's values", fieldOf(s), at.File, value, s.New)
		}
		return fmt.Errorf("%s should be %s, and is computed by %s", fieldOf(s), s.New, at.File)
	}
	if at.Note != "" {
		return fmt.Errorf("%s should be %s, but is not written at %s: %s", fieldOf(s), s.New, at, at.Note)
	}
	return fmt.Errorf("%s should be %s, but is not written as such at %s", fieldOf(s), s.New, at)
}

func (x *fixer) editAt(at manifest.Location, s finding.Setting) (finding.Edit, error) {
	file, err := x.open(at)
	if err != nil {
		return finding.Edit{}, err
	}
	r := replacement{old: s.Old, new: s.New, key: lastKey(s.Spot.Path)}
	if at.Column == 0 && manifest.HasNoLines(s.Object.Origin) {
		at = file.search(at, r, s.Spot.Key)
	}
	return file.replace(at, r)
}

func fieldOf(s finding.Setting) string { return fmt.Sprintf("%s of %s", s.Spot.Path, s.Object.Label()) }

func howToSet(s finding.Setting, at manifest.Location) string {
	if at.ChartValue == "" || s.Spot.Key {
		return "make it " + s.New + " with a patch"
	}
	return fmt.Sprintf("set %s to %s in the release's values", at.ChartValue, s.New)
}

// isChartDefault reports whether a place only stands in for a value of a chart that has no file here.
func isChartDefault(at manifest.Location) bool { return at.ChartValue != "" && at.Note != "" }
