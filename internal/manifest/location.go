package manifest

import (
	"fmt"
	"slices"
	"strings"
)

// Path leads from the top of an object to a field. Each step is a mapping key (string) or a list index (int).
type Path []any

// With returns a longer path that shares no memory with p.
func (p Path) With(steps ...any) Path { return slices.Concat(p, steps) }

// String writes the path as kyaml does: spec.containers[0].name, spec.hard[requests.cpu].
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		key, isKey := step.(string)
		switch {
		case !isKey || key == "" || strings.ContainsAny(key, ".[]"):
			fmt.Fprintf(&b, "[%v]", step)
		case i > 0:
			b.WriteString("." + key)
		default:
			b.WriteString(key)
		}
	}
	return b.String()
}

// Spot names a place within one object.
type Spot struct {
	// Path is the field. Where it does not exist, its deepest existing ancestor stands in.
	Path Path `json:"path,omitempty"`
	// Key asks for the field's key instead of its value. A mapping or list is always shown by its key.
	Key bool `json:"key,omitempty"`
	// Offset and Length, if Length is above 0, narrow a string value to those code points of it.
	Offset int `json:"offset,omitempty"`
	Length int `json:"length,omitempty"`
	// Unquoted says that no excerpt is needed, which makes the place cheaper to find.
	Unquoted bool `json:"unquoted,omitempty"`
	// Traced asks for the chart's value that the field copies, even from an origin that otherwise names the template.
	Traced bool `json:"traced,omitempty"`
	// Was, unless it is absent, asks for the edit that changed the field from this. It is null for a field that is new.
	Was Value `json:"-"`
}

// Ref is a Spot in the object with that ID. It is the form in which Rego says where a finding belongs.
type Ref struct {
	Object int `json:"object"`
	Spot
}

// Origin knows where an object's fields were written. It is safe for concurrent use.
type Origin interface {
	// Start returns the object's file and first line, at no cost and with no excerpt.
	Start() Location
	// Locate returns the place to edit. It may parse the document again. It always returns a file and a line.
	Locate(spot Spot) Location
}

// MixedOrigin is the Origin of an object that may be a remote's in some fields and the user's in others.
type MixedOrigin interface {
	IsRemote(spot Spot) bool
}

// Source gives a file's text, decoded to UTF-8, to the formats that fingerprint lines. It is comparable.
type Source interface {
	Text() (string, error)
}

// Location is a span on one line of a file. Lines and columns start at 1; columns count code points.
type Location struct {
	// File is the report path: relative to the repository root, with forward slashes.
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column,omitempty"`
	// EndColumn is one past the end of the span.
	EndColumn int `json:"endColumn,omitempty"`
	// Note says why the place is only approximate, such as a Helm template's lines being unknown.
	Note string `json:"note,omitempty"`
	// Excerpt is the text of the line. It is empty if unknown, or if it could hold a Secret's value.
	Excerpt string `json:"-"`
	// Source is nil where there is no file to fingerprint.
	Source Source `json:"-"`
	// Use is set if this is the definition of a variable, and is where the field has that variable.
	Use Position `json:"-"`
	// ChartValue is the path in a release's values, if that is what the field copies.
	ChartValue string `json:"-"`
}

// Position is where a Location starts.
type Position struct {
	File         string
	Line, Column int
}

// String returns file:line or file:line:column.
func (l Location) String() string {
	if l.Column == 0 {
		return fmt.Sprintf("%s:%d", l.File, l.Line)
	}
	return fmt.Sprintf("%s:%d:%d", l.File, l.Line, l.Column)
}

// Related is a second place that explains a problem or a finding.
type Related struct {
	Message  string   `json:"message"`
	Location Location `json:"location"`
	// Owner is the label of the object at that place, if it deploys what the finding is about.
	Owner string `json:"owner,omitempty"`
}
