package document

import (
	"encoding/json"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// json reads one JSON value.
func (s *scanner) json() bool {
	switch s.peekJSON() {
	case '"':
		text, ok := s.jsonString()
		s.out.Str(text)
		return ok
	case '[':
		mark := s.open(manifest.List)
		return s.jsonEntries(']', s.json) && s.close(mark)
	case '{':
		mark, keys := s.open(manifest.Map), s.newKeySet()
		ok := s.jsonEntries('}', func() bool {
			if s.peekJSON() != '"' {
				return false
			}
			name, ok := s.jsonString()
			return ok && s.addKey(&keys, name) && s.takeJSON(':') && s.json()
		})
		s.keys = s.keys[:keys.first]
		return ok && s.close(mark)
	}
	n := strings.IndexAny(s.text[s.pos:], ",]} \t\r\n")
	if n <= 0 {
		return false
	}
	word := s.text[s.pos : s.pos+n]
	s.pos += n
	value := resolve(word)
	value.write(&s.out, word)
	// What resolves to itself is already in JSON's own form.
	return value.kind != manifest.String && value.finite() && (value.text == word || json.Valid([]byte(word)))
}

// peekJSON moves to the next token and returns its first byte, or 0 at the end.
func (s *scanner) peekJSON() byte {
	if s.pos = skipSpace(s.text, s.pos); s.pos == len(s.text) {
		return 0
	}
	return s.text[s.pos]
}

func (s *scanner) takeJSON(token byte) bool {
	if s.peekJSON() != token {
		return false
	}
	s.pos++
	return true
}

func (s *scanner) jsonEntries(closer byte, entry func() bool) bool {
	if s.pos++; s.depth > maxDepth {
		return false
	}
	if s.takeJSON(closer) {
		return true
	}
	for entry() {
		if !s.takeJSON(',') {
			return s.takeJSON(closer)
		}
	}
	return false
}

func (s *scanner) jsonString() (string, bool) {
	start, i := s.pos, s.pos+1
	for i < len(s.text) && s.text[i] != '"' && s.text[i] != '\\' && s.text[i] >= ' ' {
		i++
	}
	if i < len(s.text) && s.text[i] == '"' {
		s.pos = i + 1
		return s.text[start+1 : i], true
	}
	end := endOfString(s.text, start)
	if end < 0 {
		return "", false
	}
	var text string
	s.pos = end
	err := json.Unmarshal([]byte(s.text[start:end]), &text)
	return text, err == nil
}
