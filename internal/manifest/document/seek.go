package document

import (
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// seek is locate without a tree, and so without an excerpt: only a tree tells which lines are a Secret's. It is several
// times faster, and takes a field that is reached through the block mappings of an ordinary document.
func seek(src *source, p piece, spot manifest.Spot) (manifest.Location, bool) {
	s, reused := src.reader.scanners.Get().(*scanner)
	if !reused {
		s = new(scanner)
	}
	defer src.reader.scanners.Put(s)
	whole, isOrdinary := s.scan(p)
	field := whole.At(spot.Path)
	if !isOrdinary || p.syntax != yamlDocument || len(spot.Path) == 0 || spot.Length > 0 || !field.IsSet() {
		return manifest.Location{}, false
	}
	text := normalize(p.text)
	s.text, s.pos, s.depth = text, 0, 0
	defer func() {
		s.text = ""
		clear(s.keys[:cap(s.keys)])
	}()
	at, found := s.seekKey(spot.Path)
	if found && !spot.Key && field.Kind() < manifest.List {
		at, found = s.scalarHere(field.Written())
	}
	if !found {
		return manifest.Location{}, false
	}
	return newLayout(text, true).position(src, p.span, at), true
}

// seekKey moves from the start of the text to just after the key of a field that is there, and returns that key.
func (s *scanner) seekKey(path manifest.Path) (key interval, found bool) {
	s.nextLine()
	for i, step := range path {
		if i > 0 {
			if s.skipSpaces(); !s.atLineEnd() || !s.endLine() {
				return key, false
			}
		}
		for column := s.indent; ; {
			start := s.pos
			name, isKey := s.key()
			if !isKey {
				return key, false
			}
			if name == step {
				key = interval{start, start + len(strings.TrimRight(s.text[start:s.pos-len(":")], " "))}
				break
			}
			if !s.entryValue(column) || s.indent != column {
				return key, false
			}
		}
	}
	return key, true
}

// scalarHere returns the scalar that follows a key, if it is quoted or all on the key's line.
func (s *scanner) scalarHere(written string) (interval, bool) {
	s.skipSpaces()
	if c := s.text[s.pos]; c == '"' || c == '\'' {
		return interval{s.pos, endOfQuoted(s.text, s.pos)}, true
	}
	start := s.pos
	return interval{start, start + len(written)}, s.atPlain() && !s.atLineEnd() && s.plainRun(stopsInBlock) == written
}
