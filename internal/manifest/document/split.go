package document

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// syntax says how a piece is to be parsed.
type syntax uint8

const (
	yamlDocument syntax = iota
	// yamlItem is one entry of a block sequence, its dash included.
	yamlItem
	jsonValue
)

// span says where in a file's text a piece is.
type span struct {
	offset, length int32
	line, column   int32
	syntax         syntax
	// crowded says that other text shares the piece's first or last line.
	crowded bool
}

// piece is a part of a file that can be parsed by itself.
type piece struct {
	span
	text string
	// fault is set if the splitter already knows that kubectl refuses the piece.
	fault *fault
	// doubtful marks what follows a broken separator. It may be a document, or only the rest of that mistake.
	doubtful bool
}

// cursor counts lines and columns as an editor does while it moves forward through a text.
type cursor struct {
	text                 string
	offset, line, column int
	// base is the offset of text in its file.
	base int
}

func newCursor(text string) cursor {
	return cursor{text: text, offset: len(text) - len(strings.TrimPrefix(text, byteOrderMark)), line: 1, column: 1}
}

// within returns a cursor for cutting p into smaller pieces.
func within(p piece) cursor {
	return cursor{text: p.text, line: int(p.line), column: int(p.column), base: int(p.offset)}
}

func (c *cursor) advance(to int) {
	passed := c.text[c.offset:to]
	breaks := strings.Count(passed, "\n")
	if returns := strings.Count(passed, "\r"); returns > 0 {
		breaks += returns - strings.Count(c.text[c.offset:min(to+1, len(c.text))], "\r\n")
	}
	if breaks > 0 {
		c.line, c.column = c.line+breaks, 1
		passed = passed[strings.LastIndexAny(passed, "\r\n")+1:]
	}
	c.offset, c.column = to, c.column+utf8.RuneCountInString(passed)
}

// cut returns text[from:to] as a piece. Pieces must be cut in order.
func (c *cursor) cut(from, to int, s syntax) piece {
	c.advance(from)
	return piece{
		span: span{offset: int32(c.base + from), length: int32(to - from), line: int32(c.line), column: int32(c.column), syntax: s},
		text: c.text[from:to],
	}
}

// splitter cuts a file into documents as kubectl's decoder does, except that it goes on after a mistake.
type splitter struct {
	cursor
	pieces []piece
}

// split returns the documents of a text, without those that hold only comments.
func split(text string) []piece {
	s := splitter{cursor: newCursor(text)}
	s.yaml(s.json(s.offset))
	return s.pieces
}

// add keeps a piece, and reports whether there is room for more.
func (s *splitter) add(p piece) bool {
	if len(s.pieces) < maxDocuments {
		s.pieces = append(s.pieces, p)
		return true
	}
	p.doubtful, p.fault = false, &fault{
		message: fmt.Sprintf("the file has more than the limit of %d documents, so none of them was read", maxDocuments),
		help:    "Split it into several files.", limit: true,
	}
	s.pieces = []piece{p}
	return false
}

func (s *splitter) yaml(from int) {
	for doubtful := false; from < len(s.text); {
		if strings.HasPrefix(s.text[from:], byteOrderMark) && !strings.HasPrefix(s.text[from:], byteOrderMark+"---") {
			s.advance(from)
			from += len(byteOrderMark)
			s.offset = from
		}
		end := nextSeparator(s.text, from)
		if !onlyComments(s.text[from:end]) {
			p := s.cut(from, end, yamlDocument)
			if p.doubtful = doubtful; !s.add(p) {
				return
			}
		}
		from = lineAfter(s.text, end)
		f := checkSeparator(s.text[end:from])
		// With CR line ends, the whole file is one line that starts with a separator.
		if cr := strings.IndexByte(strings.TrimRight(s.text[end:from], "\r\n"), '\r'); cr >= 0 && f != nil {
			f.help = "End the lines with LF or CRLF, not with CR alone."
		} else if cr >= 0 {
			from = end + cr
		}
		if doubtful = f != nil; doubtful {
			p := s.cut(end, from, yamlDocument)
			if p.fault = f; !s.add(p) {
				return
			}
		}
	}
}

// nextSeparator returns the offset of the first line at or after from that starts with three dashes, or else the
// length of the text.
func nextSeparator(text string, from int) int {
	for i := from; ; {
		n := strings.Index(text[i:], "---")
		if n < 0 {
			return len(text)
		}
		i += n
		if before := strings.TrimSuffix(text[from:i], byteOrderMark); before == "" || before[len(before)-1] == '\n' {
			return from + len(before)
		}
		i = lineAfter(text, i)
	}
}

// checkSeparator returns what kubectl has against a line that starts with three dashes.
func checkSeparator(line string) *fault {
	if strings.HasPrefix(line, byteOrderMark) {
		return &fault{
			message: `a byte order mark stands before "---", so kubectl does not see a document separator`,
			help:    "Save the files that were joined here as UTF-8 without a byte order mark.",
		}
	}
	if rest := strings.TrimSpace(strings.TrimPrefix(line, "---")); rest == "" || rest[0] == '#' {
		return nil
	}
	return &fault{
		message: `invalid document separator: only a comment may follow "---" on its line`,
		help:    `Put "---" on a line of its own, or indent the line if it belongs to a value.`,
	}
}

// lineAfter returns the offset of the line after the one that holds offset i.
func lineAfter(text string, i int) int {
	if n := strings.IndexByte(text[i:], '\n'); n >= 0 {
		return i + n + 1
	}
	return len(text)
}

// skipComments returns the offset of the first byte at or after i that is neither blank nor in a comment.
func skipComments(text string, i int) int {
	for i = skipSpace(text, i); i < len(text) && text[i] == '#'; i = skipSpace(text, i) {
		n := strings.IndexAny(text[i:], "\r\n\u0085\u2028\u2029")
		if n < 0 {
			return len(text)
		}
		i += n
	}
	return i
}

func skipSpace(text string, i int) int {
	for i < len(text) && (text[i] == ' ' || text[i] == '\n' || text[i] == '\t' || text[i] == '\r') {
		i++
	}
	return i
}

// onlyComments reports whether a document is empty but for comments and an end marker.
func onlyComments(text string) bool {
	i := skipComments(text, 0)
	if strings.HasPrefix(text[i:], "...") && (i == 0 || text[i-1] == '\n') {
		i = skipComments(text, i+len("..."))
	}
	return i == len(text)
}
