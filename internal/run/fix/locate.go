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

// editFor returns the edit that a person would make for a setting.
func (x *fixer) editFor(s finding.Setting) (finding.Edit, error) {
	s, err := inInstance(s)
	if err != nil {
		return finding.Edit{}, err
	}
	if s.Object.Snapshot {
		return finding.Edit{}, fmt.Errorf("%s is in a snapshot, which is never edited", s.Object.Label())
	}
	at := locate(s.Object, s.Spot)
	edit, err := x.editAt(at, s)
	switch {
	case errors.Is(err, ErrRemote), errors.Is(err, errNotWritten) && s.Object.Remote && at.Note != "":
		return edit, fmt.Errorf("no file of the repository sets %s; %s", fieldOf(s), howToSet(s, at))
	case errors.Is(err, errNotWritten) && at.ChartValue != "" && at.Note != "":
		return edit, fmt.Errorf("%s is a default of a packaged chart; %s", fieldOf(s), howToSet(s, at))
	case errors.Is(err, errNotWritten):
		return edit, fmt.Errorf("%s should be %s, but is not written as such at %s", fieldOf(s), s.New, at)
	}
	return edit, err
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
