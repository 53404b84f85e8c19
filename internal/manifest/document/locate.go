package document

import (
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/manifest-audit/audit/internal/manifest"
)

// maxExcerpt is the longest line, in bytes, that is quoted in a report.
const maxExcerpt = 4096

// urlWithCredentials matches a URL with a password, or one for HTTP with a user, which is often a token.
var urlWithCredentials = regexp.MustCompile(`://[^\s/@]*:[^\s/@]+@|https?://[^\s/@]+@`)

// locate returns the place of a spot, whose path starts at the root.
func (t *tree) locate(spot manifest.Spot) manifest.Location {
	if t.root == nil {
		start := t.location(t.restOfLine(min(skipComments(t.text, 0), len(t.text)-1)))
		start.Note = "the document is too large to find the field in it"
		return start
	}
	key, value, exact := t.follow(spot.Path)
	isCollection := value.Kind == yaml.MappingNode || value.Kind == yaml.SequenceNode
	isEmpty := value.Kind == yaml.ScalarNode && value.Value == "" && value.Style == 0
	switch {
	case key != nil && (isCollection || isEmpty || exact && spot.Key):
		value = key
	case value.Kind == yaml.MappingNode && value.Style&yaml.FlowStyle == 0 && len(value.Content) > 0:
		value = value.Content[0]
	case exact && spot.Length > 0 && value.Kind == yaml.ScalarNode:
		if part, ok := t.inScalar(value, spot.Offset, spot.Length); ok {
			return t.location(part)
		}
	}
	return t.location(t.extent(value))
}

// follow goes down a path as far as it exists, and stops at an alias. The key is nil for an item of a list.
func (t *tree) follow(path manifest.Path) (key, value *yaml.Node, exact bool) {
	value = t.root
	for _, step := range path {
		name, isName := step.(string)
		index, isIndex := step.(int)
		switch {
		case isIndex && value.Kind == yaml.SequenceNode && index >= 0 && index < len(value.Content):
			key, value = nil, value.Content[index]
		case isName && value.Kind == yaml.MappingNode:
			e, found := t.lookUp(value, name)
			if !found {
				return key, value, false
			}
			if e.via != nil {
				return nil, e.via, false
			}
			key, value = e.key, e.value
		default:
			return key, value, false
		}
	}
	return key, value, true
}

func (t *tree) lookUp(mapping *yaml.Node, name string) (entry, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	set, known := t.mappings[mapping]
	if !known {
		c := converter{budget: maxDocumentSize}
		set, _ = c.entries(mapping) // The document converted once, so this cannot fail.
		if t.mappings == nil {
			t.mappings = map[*yaml.Node]entrySet{}
		}
		t.mappings[mapping] = set
	}
	i, found := set.find(name)
	if !found {
		return entry{}, false
	}
	return set.list[i], true
}

// extent returns the text of a scalar or alias, the header of a block scalar, or the first character of anything else.
func (t *tree) extent(n *yaml.Node) interval {
	start := t.offsetOf(n)
	switch {
	case n.Kind == yaml.AliasNode:
		return interval{start, start + len("*") + len(n.Value)}
	case n.Kind != yaml.ScalarNode, n.Value == "" && n.Style&^yaml.TaggedStyle == 0:
		return interval{start, start + 1}
	}
	// A node starts at its anchor or tag.
	for start < len(t.text)-1 && (t.text[start] == '&' || t.text[start] == '!') {
		start = min(skipComments(t.text, start+strings.IndexAny(t.text[start:], " \t\n")), len(t.text)-1)
	}
	switch {
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return interval{start, endOfQuoted(t.text, start)}
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return interval{start, start + strings.IndexAny(t.text[start:], " \t\n")}
	case strings.HasPrefix(t.text[start:], n.Value):
		return interval{start, start + len(n.Value)}
	}
	return t.restOfLine(start)
}

// endOfQuoted returns the offset after the quoted scalar that opens at start, or the length of the text.
func endOfQuoted(text string, start int) int {
	quote := text[start]
	for i := start + 1; i < len(text); i++ {
		switch {
		case quote == '"' && text[i] == '\\', quote == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == quote:
			return i + 1
		}
	}
	return len(text)
}

// indentOf returns how many columns of the file come before a line of the piece.
func (s span) indentOf(lineIndex int) int {
	if lineIndex == 0 {
		return int(s.column) - 1
	}
	return 0
}

// position turns an interval of a piece into a place in its file, cut off at the end of its first line.
func (l *layout) position(src *source, piece span, at interval) manifest.Location {
	at.start = min(at.start, len(l.text)-1)
	index, line := l.lineAt(at.start)
	column := func(offset int) int {
		return piece.indentOf(index) + l.runesBefore(offset) - l.runesBefore(line.start) + 1
	}
	place := manifest.Location{File: src.name, Line: int(piece.line) + index, Column: column(at.start), Source: src}
	place.EndColumn = max(column(max(min(at.end, line.end), at.start)), place.Column+1)
	return place
}

// location is position with the excerpt, if that may be shown.
func (t *tree) location(at interval) manifest.Location {
	l := t.position(t.source, t.span, at)
	index, line := t.lineAt(min(at.start, len(t.text)-1))
	indent := t.span.indentOf(index)
	shared := t.span.crowded && (index == 0 || index == len(t.lines)-1)
	text := t.text[line.start:line.end]
	if !shared && indent+len(text) <= maxExcerpt && !strings.ContainsFunc(text, isControl) && !t.isSecret(line) &&
		!urlWithCredentials.MatchString(text) {
		l.Excerpt = strings.Repeat(" ", indent) + text
	}
	return l
}
