package document

import (
	"strings"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Inline returns the documents in a text that is the string at a path of another document, located in that one. Its error
// is that of Documents, with a line of the text.
func Inline(text string, outer manifest.Origin, at manifest.Path) ([]Document, error) {
	documents, err := new(Reader).Documents(File{Text: text})
	for i := range documents {
		documents[i].Origin = inlineOrigin{text: text, outer: outer, at: at, inner: documents[i].Origin}
	}
	return documents, err
}

type inlineOrigin struct {
	text         string
	outer, inner manifest.Origin
	at           manifest.Path
}

func (o inlineOrigin) Start() manifest.Location {
	at := o.outer.Locate(manifest.Spot{Path: o.at})
	return manifest.Location{File: at.File, Line: at.Line, Source: at.Source}
}

func (o inlineOrigin) Locate(spot manifest.Spot) manifest.Location {
	inner := o.inner.Locate(spot)
	offset, above := max(inner.Column, 1)-1, inner.Line-1
	for line := range strings.Lines(o.text) {
		if above--; above < 0 {
			break
		}
		offset += utf8.RuneCountInString(line)
	}
	location := o.outer.Locate(manifest.Spot{Path: o.at, Offset: offset, Length: max(inner.EndColumn-inner.Column, 1)})
	if inner.Excerpt == "" {
		location.Excerpt = ""
	}
	return location
}
