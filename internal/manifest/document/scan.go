package document

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/manifest"
)

// scanner converts ordinary YAML and JSON straight to a value, several times faster than parsing it to nodes.
//
// It never reports a problem. Each method returns false on anything wrong or unusual (anchors, tags, repeated keys,
// tabs between tokens), and the piece then goes to the parser. FuzzScanner holds the two to the same values.
type scanner struct {
	// text ends with a line feed, unless it is JSON.
	text string
	pos  int
	// indent is the column at which the current line's content starts, or endOfText.
	indent int
	depth  int
	// keys holds the keys of the mappings that are open.
	keys    []string
	out     manifest.Builder
	scratch []byte
}

const (
	endOfText = -1
	// maxKeyLength is a little below the distance at which the parser gives up looking for a key's colon.
	maxKeyLength = 1000
)

// scan returns the value of a piece, or false if it takes the parser to tell.
func (s *scanner) scan(p piece) (manifest.Value, bool) {
	if p.fault != nil || len(p.text) > maxDocumentSize {
		return manifest.Value{}, false
	}
	s.text, s.pos, s.depth, s.keys = p.text, 0, 0, s.keys[:0]
	s.out.Reset()
	var ok bool
	if p.syntax == jsonValue {
		ok = s.json() && skipSpace(s.text, s.pos) == len(s.text)
	} else {
		s.text = normalize(s.text)
		ok = onlyPrintable(s.text) && s.nextLine() && s.root(p.syntax) && s.indent == endOfText
	}
	// The scanner is reused, and must not keep the file alive.
	s.text = ""
	clear(s.keys[:cap(s.keys)])
	if !ok {
		return manifest.Value{}, false
	}
	return s.out.Finish(), true
}

// onlyPrintable reports whether text has no character that the parser refuses or treats specially, tabs aside.
func onlyPrintable(text string) bool {
	for i := 0; i < len(text); i++ {
		for i+8 < len(text) && plainASCII(text[i:i+8]) {
			i += 8
		}
		if c := text[i]; c-' ' < 0x7f-' ' || c == '\n' || c == '\t' {
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if isControl(r) || isUnicodeBreak(r) || r == '\uFEFF' {
			return false
		}
		i += size - 1
	}
	return true
}

// plainASCII reports whether eight bytes are each a line feed, or between the space and the tilde.
func plainASCII(s string) bool {
	const ones = 0x0101010101010101
	x := binary.LittleEndian.Uint64([]byte(s))
	// Below 0x80, these sums carry into no other byte, and set a byte's top bit if the named test holds.
	notControl, isDelete, notLineFeed := x+0x60*ones, x+ones, (x^'\n'*ones)+0x7f*ones
	return (x|isDelete|notLineFeed&^notControl)&(0x80*ones) == 0
}

func (s *scanner) root(kind syntax) bool {
	switch {
	case s.indent == endOfText:
		return false
	case kind == yamlItem:
		return s.atDash() && s.item(s.indent)
	default:
		return s.node(-1)
	}
}

// nextLine moves from the start of a line to the next content.
func (s *scanner) nextLine() bool {
	for s.pos < len(s.text) {
		start := s.pos
		s.skipSpaces()
		if c := s.text[s.pos]; c == '\n' || c == '#' {
			s.pos = lineAfter(s.text, s.pos)
			continue
		}
		s.indent = s.pos - start
		return s.indent > 0 || !s.atMarker()
	}
	s.indent = endOfText
	return true
}

// endLine moves from the end of a value to the next content.
func (s *scanner) endLine() bool {
	if s.skipSpaces(); s.text[s.pos] == '\n' {
		s.pos++
		return s.nextLine()
	}
	if s.text[s.pos] != '#' || s.text[s.pos-1] != ' ' {
		return false
	}
	s.pos = lineAfter(s.text, s.pos)
	return s.nextLine()
}

func (s *scanner) skipSpaces() {
	text, i := s.text, s.pos
	for text[i] == ' ' {
		i++
	}
	s.pos = i
}

// atMarker reports whether a line that starts here could start or end a document.
func (s *scanner) atMarker() bool {
	return strings.HasPrefix(s.text[s.pos:], "---") || strings.HasPrefix(s.text[s.pos:], "...")
}

func (s *scanner) atDash() bool { return isDash(s.text[s.pos:]) }

func (s *scanner) atLineEnd() bool { return s.text[s.pos] == '\n' || s.text[s.pos] == '#' }

// node reads any value within a collection whose column is parent. Like the other methods for block style, it stops
// at the next content after the value.
func (s *scanner) node(parent int) bool {
	if s.atDash() {
		return s.sequence(s.indent)
	}
	start := s.pos
	if name, isKey := s.key(); isKey {
		return s.mapping(s.indent, name)
	}
	s.pos = start
	return s.inline(parent)
}

// mapping reads a block mapping whose first key has been read.
func (s *scanner) mapping(column int, name string) bool {
	mark, keys := s.open(manifest.Map), s.newKeySet()
	for s.depth <= maxDepth && s.addKey(&keys, name) && s.entryValue(column) && s.indent <= column {
		if s.indent < column {
			s.keys = s.keys[:keys.first]
			return s.close(mark)
		}
		var isKey bool
		if name, isKey = s.key(); !isKey {
			break
		}
	}
	return false
}

// entryValue reads what follows the colon of a block mapping's key.
func (s *scanner) entryValue(column int) bool {
	switch s.skipSpaces(); {
	case !s.atLineEnd():
		return s.inline(column)
	case !s.endLine():
		return false
	case s.indent > column, s.indent == column && s.atDash():
		return s.node(column)
	default:
		return s.writePlain("")
	}
}

func (s *scanner) sequence(column int) bool {
	mark := s.open(manifest.List)
	for s.depth <= maxDepth && s.item(column) && s.indent <= column {
		if s.indent < column || !s.atDash() {
			return s.close(mark)
		}
	}
	return false
}

// item reads a dash and what follows it.
func (s *scanner) item(column int) bool {
	dash := s.pos
	s.pos++
	switch s.skipSpaces(); {
	case !s.atLineEnd():
		s.indent = column + s.pos - dash
		return s.node(column)
	case !s.endLine():
		return false
	case s.indent > column:
		return s.node(column)
	default:
		return s.writePlain("")
	}
}

// inline reads a value that is not a block collection.
func (s *scanner) inline(parent int) bool {
	switch s.text[s.pos] {
	case '"', '\'', '[', '{':
		return s.flow() && s.endLine()
	case '|', '>':
		return parent >= 0 && s.blockScalar(parent) && s.nextLine()
	default:
		return parent >= 0 && s.plain(parent)
	}
}

// flow reads a value in flow style, and stops just after it.
func (s *scanner) flow() bool {
	switch s.text[s.pos] {
	case '"', '\'':
		text, ok := s.quoted()
		s.out.Str(text)
		return ok
	case '[':
		mark := s.open(manifest.List)
		return s.flowEntries(']', s.flow) && s.close(mark)
	case '{':
		mark, keys := s.open(manifest.Map), s.newKeySet()
		ok := s.flowEntries('}', func() bool {
			name, isKey := s.keyIn(stopsInFlow)
			return isKey && s.addKey(&keys, name) && s.skipFlowSpace() && s.flow()
		})
		s.keys = s.keys[:keys.first]
		return ok && s.close(mark)
	default:
		return s.atPlain() && s.writePlain(s.plainRun(stopsInFlow))
	}
}

// flowEntries reads from an opening bracket to its closer.
func (s *scanner) flowEntries(closer byte, entry func() bool) bool {
	for s.pos++; s.depth <= maxDepth && s.skipFlowSpace(); s.pos++ {
		if s.text[s.pos] != closer && (!entry() || !s.skipFlowSpace()) {
			return false
		}
		if c := s.text[s.pos]; c != ',' {
			s.pos++
			return c == closer
		}
	}
	return false
}

// skipFlowSpace moves to the next token, and reports whether there is one.
func (s *scanner) skipFlowSpace() bool {
	s.skipSpaces()
	return !s.atLineEnd() || s.endLine() && s.indent != endOfText
}

func (s *scanner) open(kind manifest.Kind) manifest.Mark {
	s.depth++
	return s.out.Open(kind)
}

func (s *scanner) close(mark manifest.Mark) bool {
	s.depth--
	s.out.Close(mark)
	return true
}

// keySet is the keys of one open mapping: those of scanner.keys from first on, and then more.
type keySet struct {
	first int
	more  map[string]bool
}

func (s *scanner) newKeySet() keySet { return keySet{first: len(s.keys)} }

// addKey writes a key, unless the mapping already has it.
func (s *scanner) addKey(set *keySet, name string) bool {
	switch {
	case slices.Contains(s.keys[set.first:], name), set.more[name]:
		return false
	case len(s.keys)-set.first < searchLimit:
		s.keys = append(s.keys, name)
	case set.more == nil:
		set.more = map[string]bool{name: true}
	default:
		set.more[name] = true
	}
	s.out.Key(name)
	return true
}
