package document

import (
	"strings"
	"unicode/utf8"
)

// charSet is a set of characters, as a bit in charSets.
type charSet uint8

// The characters at which an unquoted scalar may end, and those with which one may not start.
const (
	stopsInBlock charSet = 1 << iota
	stopsInFlow
	indicators

	inAll  = stopsInBlock | inFlow
	inFlow = stopsInFlow | indicators
)

//nolint:gochecknoglobals // A table that is never written; Go has no constant arrays.
var charSets = [256]charSet{
	'\n': inAll, '\t': inAll, ':': inAll, '#': inAll,
	',': inFlow, '?': inFlow, '[': inFlow, ']': inFlow, '{': inFlow, '}': inFlow,
	'&': indicators, '*': indicators, '!': indicators, '|': indicators, '>': indicators,
	'\'': indicators, '"': indicators, '%': indicators, '@': indicators, '`': indicators,
}

func (set charSet) has(c byte) bool { return charSets[c]&set != 0 }

func (s *scanner) atPlain() bool { return !indicators.has(s.text[s.pos]) && !s.atDash() }

// plainRun reads as much of an unquoted scalar as is on this line.
func (s *scanner) plainRun(stops charSet) string {
	text, start, i := s.text, s.pos, s.pos
	for ; ; i++ {
		c := text[i]
		if stops.has(c) && (c != ':' || text[i+1] <= ' ') && (c != '#' || text[i-1] == ' ') {
			break
		}
	}
	s.pos = i
	for i > start && text[i-1] == ' ' {
		i--
	}
	return text[start:i]
}

func (s *scanner) writePlain(text string) bool {
	value := resolve(text)
	value.write(&s.out, text)
	return value.finite()
}

// key reads a key of a block mapping, with its colon.
func (s *scanner) key() (string, bool) {
	name, ok := s.keyIn(stopsInBlock)
	return name, ok && (s.text[s.pos] == ' ' || s.text[s.pos] == '\n')
}

func (s *scanner) keyIn(stops charSet) (name string, ok bool) {
	start := s.pos
	if c := s.text[s.pos]; c == '"' || c == '\'' {
		if name, ok = s.quoted(); !ok || strings.Contains(s.text[start:s.pos], "\n") {
			return "", false
		}
		s.skipSpaces()
	} else if s.atPlain() {
		name, ok = resolve(s.plainRun(stops)).key()
		ok = ok && name != "<<"
	}
	if !ok || s.text[s.pos] != ':' || s.pos-start > maxKeyLength {
		return "", false
	}
	s.pos++
	return name, true
}

// plain reads an unquoted scalar in block style, which goes on while lines are indented more than parent.
func (s *scanner) plain(parent int) bool {
	if !s.atPlain() {
		return false
	}
	text := s.plainRun(stopsInBlock)
	folded := s.scratch[:0]
	for s.text[s.pos] == '\n' {
		end := s.pos
		breaks := s.skipBreaks()
		if s.indent <= parent || s.text[s.pos] == '#' {
			s.pos = end
			break
		}
		folded = fold(append(folded, text...), breaks)
		text = s.plainRun(stopsInBlock)
	}
	if len(folded) > 0 {
		folded = append(folded, text...)
		s.scratch, text = folded, string(folded)
	}
	return s.writePlain(text) && s.endLine()
}

// skipBreaks moves from a line feed to the next character that is not a space or a line feed, sets indent, and
// returns how many line feeds it passed.
func (s *scanner) skipBreaks() (breaks int) {
	for s.text[s.pos] == '\n' {
		breaks++
		if s.pos++; s.pos == len(s.text) {
			s.indent = endOfText
			break
		}
		start := s.pos
		s.skipSpaces()
		s.indent = s.pos - start
	}
	return breaks
}

// fold appends what some line breaks inside a scalar stand for: one is a space, and more are one fewer.
func fold(text []byte, breaks int) []byte {
	if breaks == 1 {
		return append(text, ' ')
	}
	return appendBreaks(text, breaks-1)
}

func appendBreaks(text []byte, n int) []byte {
	for range n {
		text = append(text, '\n')
	}
	return text
}

// quoted reads a scalar in single or double quotes.
func (s *scanner) quoted() (string, bool) {
	quote, text := s.text[s.pos], s.scratch[:0]
	s.pos++
	for first := true; ; first = false {
		start := s.pos
		c := s.text[s.pos]
		for c != quote && c != '\n' && (c != '\\' || quote != '"') {
			s.pos++
			c = s.text[s.pos]
		}
		run := s.text[start:s.pos]
		switch {
		case c == '\n', c == '\\' && s.text[s.pos+1] == '\n':
			var ok bool
			if text, ok = s.quotedBreak(text, run); !ok {
				return "", false
			}
		case c == '\\':
			r, size := unescape(s.text[s.pos:])
			if size == 0 || !utf8.ValidRune(r) {
				return "", false
			}
			text = utf8.AppendRune(append(text, run...), r)
			s.pos += size
		case c == '\'' && s.text[s.pos+1] == '\'':
			text = append(append(text, run...), c)
			s.pos += len("''")
		case first:
			s.pos++
			return run, true
		default:
			s.pos++
			text = append(text, run...)
			s.scratch = text
			return string(text), true
		}
	}
}

// quotedBreak appends the end of a line in a quoted scalar to text, and moves to where the scalar goes on.
func (s *scanner) quotedBreak(text []byte, run string) ([]byte, bool) {
	// The column of a key is still needed after it, and a scalar on several lines is no key.
	defer func(indent int) { s.indent = indent }(s.indent)
	if s.text[s.pos] == '\\' {
		s.pos++
		text = appendBreaks(append(text, run...), s.skipBreaks()-1)
	} else {
		text = fold(append(text, strings.TrimRight(run, " \t")...), s.skipBreaks())
	}
	return text, s.indent != endOfText && s.text[s.pos] != '\t' && (s.indent > 0 || !s.atMarker())
}

// blockScalar reads a literal or folded scalar, and stops at the start of the line after it.
func (s *scanner) blockScalar(parent int) bool {
	folding := s.text[s.pos] == '>'
	chomping, indent, ok := s.blockHeader(parent)
	if !ok {
		return false
	}
	text := s.scratch[:0]
	// breaks counts the line feeds since the last line of text, and widest the spaces on blank lines before the first.
	breaks, widest, joinable := 0, 0, false
	for s.pos < len(s.text) {
		start := s.pos
		s.skipSpaces()
		spaces, c := s.pos-start, s.text[s.pos]
		if c == '\n' && (indent == 0 || spaces <= indent) {
			s.pos, breaks, widest = s.pos+1, breaks+1, max(widest, spaces)
			continue
		}
		if c == '\t' && (indent == 0 || spaces < indent) {
			return false
		}
		if indent == 0 {
			indent = max(widest, spaces, parent+1)
		}
		if spaces < indent {
			s.pos = start
			break
		}
		flush := folding && spaces == indent && c != '\t'
		if joinable && flush {
			text = fold(text, breaks)
		} else {
			text = appendBreaks(text, breaks)
		}
		s.pos = lineAfter(s.text, s.pos)
		text, breaks, joinable = append(text, s.text[start+indent:s.pos-1]...), 1, flush
	}
	switch {
	case chomping == '+':
		text = appendBreaks(text, breaks)
	case chomping != '-' && len(text) > 0:
		text = append(text, '\n')
	}
	s.scratch = text
	s.out.Str(string(text))
	return true
}

// blockHeader reads the line of a block scalar's indicator. The indent is 0 if the header does not give it.
func (s *scanner) blockHeader(parent int) (chomping byte, indent int, ok bool) {
	for s.pos++; ; s.pos++ {
		switch c := s.text[s.pos]; {
		case chomping == 0 && (c == '+' || c == '-'):
			chomping = c
		case indent == 0 && '1' <= c && c <= '9':
			indent = parent + int(c-'0')
		default:
			s.skipSpaces()
			ok = s.atLineEnd()
			s.pos = lineAfter(s.text, s.pos)
			return chomping, indent, ok
		}
	}
}
