package document

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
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
	// from names the encoding, if it was not UTF-8.
	from string
	// undecodable says that kubectl cannot read that encoding.
	undecodable bool
	// invalid is the offset of the first byte that had to be replaced, or -1.
	invalid int
}

// decode follows kubectl: a byte order mark selects UTF-16, and all else is UTF-8 with bad bytes replaced.
func decode(raw string) decoded {
	d := decoded{text: raw, invalid: -1}
	switch {
	case strings.HasPrefix(raw, "\xff\xfe\x00\x00"), strings.HasPrefix(raw, "\x00\x00\xfe\xff"),
		looksWide(raw, "x\x00\x00\x00"), looksWide(raw, "\x00\x00\x00x"):
		d.from, d.undecodable = "UTF-32", true
	case strings.HasPrefix(raw, "\xff\xfe"), strings.HasPrefix(raw, "\xfe\xff"):
		d.from, d.text = "UTF-16", transcode(unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM), raw)
	case looksWide(raw, "x\x00x\x00"), looksWide(raw, "\x00x\x00x"):
		d.from, d.undecodable = "UTF-16 without a byte order mark", true
	case !utf8.ValidString(raw):
		d.invalid = firstInvalid(raw)
		d.text = transcode(unicode.UTF8, raw)
	}
	if d.undecodable {
		// What is left is enough to tell whether the file was meant to be a manifest.
		d.text = strings.ReplaceAll(raw, "\x00", "")
	}
	return d
}

// looksWide reports whether raw starts with zero bytes exactly where pattern has them.
func looksWide(raw, pattern string) bool {
	for i := range len(pattern) {
		if i >= len(raw) || (raw[i] == 0) != (pattern[i] == 0) {
			return false
		}
	}
	return true
}

func transcode(from encoding.Encoding, raw string) string {
	text, _ := from.NewDecoder().String(raw) // These decoders replace what they cannot read, and never fail.
	return text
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
	case d.undecodable:
		problem.Rule, problem.Lost = RuleParseError, true
		problem.Message = fmt.Sprintf("%s looks like %s, which kubectl cannot read: control characters are not allowed",
			src.name, d.from)
		return []manifest.Problem{problem}
	case d.invalid >= 0:
		c := newCursor(d.text)
		c.advance(d.invalid)
		problem.Location.Line, problem.Location.Column, problem.Location.EndColumn = c.line, c.column, c.column+1
		problem.Message = src.name + " is not valid UTF-8: kubectl replaces the bad bytes with U+FFFD, and kustomize refuses the file"
	case d.from != "" && len(pieces) > 1:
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
