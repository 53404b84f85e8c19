package document

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// json cuts off the JSON values that a text starts with, and returns the offset at which YAML takes over. kubectl
// falls back to YAML if the first or second value is not JSON, and fails if a later one is not.
func (s *splitter) json(from int) int {
	if start := skipSpace(s.text, from); start == len(s.text) || !startsJSON(s.text[start:]) {
		return from
	}
	for count, broken := 0, false; ; count++ {
		start := skipSpace(s.text, from)
		if start == len(s.text) {
			return start
		}
		// After one broken value no search runs past the next, so that many of them cost no more than the text.
		text := s.text
		if broken {
			text = text[:nextJSON(text, start)]
		}
		end := endOfJSON(text, start)
		switch {
		case end > 0 && (count > 1 || json.Valid([]byte(text[start:end]))):
		case count <= 1 && (!startsJSON(text[start:]) || parsesAsYAML(text[start:nextSeparator(text, start)])):
			if next := lineAfter(text, from); count == 1 && next <= start {
				return next
			}
			return from
		case strings.HasPrefix(text[start:], "---"):
			return s.lateSeparator(start, broken)
		default:
			end, broken = nextJSON(s.text, start), true
		}
		if !s.add(s.cutJSON(start, end)) {
			return len(s.text)
		}
		from = end
	}
}

// lateSeparator deals with a separator after two or more JSON values, and returns the offset at which YAML takes over.
func (s *splitter) lateSeparator(start int, alreadyRefused bool) int {
	if alreadyRefused {
		return start
	}
	end := lineAfter(s.text, start)
	p := s.cutJSON(start, end)
	p.fault = &fault{
		message: `"---" cannot follow two or more JSON values: kubectl reads the rest of the file as JSON`,
		help:    `Put "---" between all the documents, or between none.`,
	}
	if !s.add(p) {
		return len(s.text)
	}
	return end
}

// startsJSON reports whether text starts like a JSON object, or like an array of them.
func startsJSON(text string) bool {
	next := text[skipSpace(text, 1):]
	return next != "" && (text[0] == '{' && (next[0] == '"' || next[0] == '}') || text[0] == '[' && (next[0] == '{' || next[0] == '"'))
}

func parsesAsYAML(text string) bool {
	if tooMuchToParse(text) != nil {
		return false
	}
	return decodeNext(yaml.NewDecoder(strings.NewReader(text)), new(yaml.Node)) == nil
}

// nextJSON finds where to go on after the broken value at from: at a line that starts with a brace or a separator.
func nextJSON(text string, from int) int {
	i := lineAfter(text, from)
	for i < len(text) && text[i] != '{' && !strings.HasPrefix(text[i:], "---") {
		i = lineAfter(text, i)
	}
	return i
}

// cutJSON is cut for a value that need not have its lines to itself.
func (c *cursor) cutJSON(from, to int) piece {
	const look = 256
	p := c.cut(from, to, jsonValue)
	before := strings.TrimRight(c.text[max(0, from-look):from], " \t")
	after := strings.TrimLeft(c.text[to:min(to+look, len(c.text))], " \t,")
	startsLine := p.column == 1 || strings.HasSuffix(before, "\n")
	endsLine := to == len(c.text) || c.text[to-1] == '\n' || strings.IndexAny(after, "\r\n") == 0
	p.crowded = !startsLine || !endsLine
	return p
}

// endOfJSON returns the offset after the JSON object or array at i, going by brackets and quotes alone, or else -1.
func endOfJSON(text string, i int) int {
	if text[i] != '{' && text[i] != '[' {
		return -1
	}
	for depth := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			if i = endOfString(text, i) - 1; i < 0 {
				return -1
			}
		case '{', '[':
			// A brace that starts a line, after a complete value, begins the next object of a stream.
			if depth > 0 && text[i-1] == '\n' && !expectsValue(text[:i]) {
				return -1
			}
			if depth++; depth > 10*maxDepth {
				return -1
			}
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

func expectsValue(before string) bool {
	before = strings.TrimRight(before, " \t\r\n")
	return strings.IndexByte("[,:", before[len(before)-1]) >= 0
}

// endOfString returns the offset after the JSON string that opens at i, or -1 if its line ends first.
func endOfString(text string, i int) int {
	for i++; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return -1
}

// parseJSON makes the node tree that the YAML parser would, if it knew all of JSON's escapes.
func parseJSON(text string) (*yaml.Node, *fault) {
	var syntaxError *json.SyntaxError
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); errors.As(err, &syntaxError) {
		offset := min(max(int(syntaxError.Offset)-1, 0), len(strings.TrimRight(text, " \t\n")))
		f := &fault{message: "invalid JSON: " + err.Error(), offset: offset}
		if _, context, quotes := strings.Cut(err.Error(), "' "); quotes {
			f.discreet = "invalid JSON: invalid character " + context
		}
		return nil, f
	}
	p := jsonParser{cursor: cursor{text: text, line: 1, column: 1}, decoder: json.NewDecoder(strings.NewReader(text))}
	p.decoder.UseNumber()
	return p.node()
}

type jsonParser struct {
	cursor
	decoder *json.Decoder
}

func (p *jsonParser) node() (*yaml.Node, *fault) {
	start := len(p.text) - len(strings.TrimLeft(p.text[p.decoder.InputOffset():], " \t\n,:"))
	p.advance(start)
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line, Column: p.column}
	token, err := p.decoder.Token()
	if err != nil {
		return nil, &fault{message: "invalid JSON: " + err.Error(), offset: start}
	}
	switch token := token.(type) {
	case json.Delim:
		n.Kind, n.Style = yaml.MappingNode, yaml.FlowStyle
		if token == '[' {
			n.Kind = yaml.SequenceNode
		}
		for p.decoder.More() {
			child, f := p.node()
			if f != nil {
				return nil, f
			}
			n.Content = append(n.Content, child)
		}
		_, _ = p.decoder.Token() // The text is valid, so this is the closing bracket.
	case string:
		n.Value, n.Style = token, yaml.DoubleQuotedStyle
	case json.Number:
		if _, err := token.Float64(); err != nil {
			return nil, &fault{message: "invalid JSON: the number is too large for a 64-bit float", offset: start}
		}
		n.Value = token.String()
	case bool:
		n.Value = strconv.FormatBool(token)
	default:
		n.Value = "null"
	}
	return n, nil
}
