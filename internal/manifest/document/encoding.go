package document

import (
	"golang.org/x/text/transform"

	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/manifest-audit/audit/internal/manifest"
)

const (
	byteOrderMark = "\uFEFF"
	saveAsUTF8    = "Save the file as UTF-8."
)

// decoded is a file's text in UTF-8.
type decoded struct {
	text string
	// utf16 says that the file had the byte order mark of UTF-16.
	utf16 bool
	// invalid is the offset of the first byte that had to be replaced, or -1.
	invalid int
}

// decode follows kubectl: a byte order mark selects UTF-16, and all else is UTF-8 with bad bytes replaced.
// https://github.com/kubernetes/cli-runtime/blob/v0.34.3/pkg/resource/visitor.go
func decode(raw string) decoded {
	if utf8.ValidString(raw) {
		return decoded{text: raw, invalid: -1}
	}
	text, _, _ := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw) // It replaces what it cannot read.
	if strings.HasPrefix(raw, "\xff\xfe") || strings.HasPrefix(raw, "\xfe\xff") {
		return decoded{text: text, utf16: true, invalid: -1}
	}
	return decoded{text: strings.ToValidUTF8(text, string(utf8.RuneError)), invalid: firstInvalid(strings.TrimPrefix(raw, byteOrderMark))}
}

func firstInvalid(raw string) int {
	for i, r := range raw {
		if r == utf8.RuneError && !strings.HasPrefix(raw[i:], string(utf8.RuneError)) {
			return i
		}
	}
	return -1
}

func (d decoded) problems(src *source, pieces []piece) []manifest.Problem {
	problem := manifest.Problem{Rule: RuleEncoding, Help: saveAsUTF8, Location: manifest.Location{File: src.name, Line: 1}}
	switch {
	case d.invalid >= 0:
		c := newCursor(d.text)
		c.advance(d.invalid)
		problem.Location.Line, problem.Location.Column, problem.Location.EndColumn = c.line, c.column, c.column+1
		problem.Message = src.name + " is not valid UTF-8: kubectl replaces the bad bytes with U+FFFD, and kustomize refuses the file"
	case d.utf16 && len(pieces) > 1:
		problem.Message = fmt.Sprintf("%s is UTF-16 and holds %d documents: kubectl reads them all, but kustomize only the first",
			src.name, len(pieces))
	default:
		return nil
	}
	problem.Location.Source = src
	return []manifest.Problem{problem}
}

// normalize gives a piece the line ends that kubectl's parser sees: LF only, and one at the end.
func normalize(text string) string {
	if strings.IndexByte(text, '\r') >= 0 {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text
}
