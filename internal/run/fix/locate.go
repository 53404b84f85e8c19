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
	file, err := x.open(at)
	if err != nil {
		return finding.Edit{}, err
	}
	r := replacement{old: s.Old, new: s.New, key: lastKey(s.Spot.Path)}
	if at.Column == 0 && !s.Object.Remote {
		at = file.search(at, r, s.Spot.Key)
	}
	edit, err := file.replace(at, r)
	if errors.Is(err, errNotWritten) {
		return edit, notWritten(s, at)
	}
	return edit, err
}

// notWritten says what to set by hand. The note on a chart's default names the value.
func notWritten(s finding.Setting, at manifest.Location) error {
	what := fmt.Sprintf("%s of %s", s.Spot.Path, s.Object.Label())
	switch {
	case s.Object.Remote && manifest.TemplateOf(s.Object.Origin) == nil:
		return fmt.Errorf("no file of the repository sets %s (it is %s); set it to %s with a patch", what, at.Note, s.New)
	case s.Object.Remote:
		return fmt.Errorf("no file of the repository sets %s, which should be %s (it is %s)", what, s.New, at.Note)
	case at.Note != "":
		return fmt.Errorf("%s should be %s, and comes from %s (%s)", what, s.New, at.File, at.Note)
	}
	return fmt.Errorf("%s should be %s, and comes from %s, where it is not written as such", what, s.New, at)
}
