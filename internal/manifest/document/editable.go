package document

import (
	"encoding/binary"
	"iter"
	"slices"
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Editable is a file's bytes, addressed by the lines and columns of a manifest.Location.
type Editable struct {
	source *source
	// text is in UTF-8, but keeps the bytes that are not valid. starts has the offset of each of its lines.
	text   string
	starts []int
	// order is nil unless the file is UTF-16.
	order  binary.AppendByteOrder
	pieces []piece
	trees  map[int]*tree
}

// NewEditable parses only the documents that it is then asked about.
func NewEditable(name string, raw []byte) *Editable {
	src, d := new(Reader).open(File{Name: name, Text: string(raw)})
	e := &Editable{source: src, text: string(raw), pieces: split(d.text), trees: map[int]*tree{}}
	if d.utf16 {
		e.text = byteOrderMark + d.text
		e.order = binary.LittleEndian
		if raw[0] == 0xfe {
			e.order = binary.BigEndian
		}
	}
	e.starts = []int{len(e.text) - len(strings.TrimPrefix(e.text, byteOrderMark))}
	for i, b := range []byte(e.text) {
		if b == '\n' || b == '\r' && !strings.HasPrefix(e.text[i:], "\r\n") {
			e.starts = append(e.starts, i+1)
		}
	}
	return e
}

// IsAsRead reports whether the file is the one in which a location was found.
func (e *Editable) IsAsRead(at manifest.Location) bool {
	if at.Source == nil {
		return true
	}
	was, err := at.Source.Text()
	is, _ := e.source.Text() // It is in memory.
	return err == nil && was == is
}

// Lines returns the number of lines.
func (e *Editable) Lines() int {
	if e.starts[len(e.starts)-1] == len(e.text) {
		return len(e.starts) - 1
	}
	return len(e.starts)
}

// Line returns a line without its end, or "" if there is none.
func (e *Editable) Line(line int) string {
	if line < 1 || line > len(e.starts) {
		return ""
	}
	text := e.text[e.starts[line-1]:]
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		return text[:end]
	}
	return text
}

// Offset returns where in the file's bytes a column of a line is.
func (e *Editable) Offset(line, column int) int {
	offset, rest := e.starts[line-1], e.Line(line)
	for range column - 1 {
		_, size := utf8.DecodeRuneInString(rest)
		offset += size
		rest = rest[size:]
	}
	return len(e.Encode(e.text[:offset]))
}

// Encode returns a text in the file's encoding.
func (e *Editable) Encode(text string) string {
	if e.order == nil {
		return text
	}
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = e.order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

// treesAt returns the documents that have a part of a line.
func (e *Editable) treesAt(line int) []*tree {
	var trees []*tree
	for i := sort.Search(len(e.pieces), func(i int) bool { return int(e.pieces[i].line) > line }) - 1; i >= 0; i-- {
		if e.trees[i] == nil {
			e.trees[i] = parse(e.source, e.pieces[i])
		}
		if line-int(e.pieces[i].line) >= len(e.trees[i].lines) {
			break
		}
		trees = append(trees, e.trees[i])
	}
	return trees
}

// MayShowSecret reports whether a line could show a part of a Secret's value, or a URL with credentials.
func (e *Editable) MayShowSecret(line int) bool {
	return urlWithCredentials.MatchString(e.Line(line)) || slices.ContainsFunc(e.treesAt(line), func(t *tree) bool {
		index := line - int(t.span.line)
		return t.isSecret(interval{t.lines[index], lineAfter(t.text, t.lines[index])})
	})
}

// Values returns the documents that have a part of a line.
func (e *Editable) Values(line int) []manifest.Value {
	var values []manifest.Value
	for _, t := range e.treesAt(line) {
		value, _ := (&draft{source: e.source, piece: piece{span: t.span, text: t.text}}).value() // What cannot be read has no value.
		values = append(values, value)
	}
	return values
}

// IsAliased reports whether an alias copies the text at a place, which starts with a word.
func (e *Editable) IsAliased(line, column int, word string) bool {
	return slices.ContainsFunc(e.treesAt(line), func(t *tree) bool {
		var holder *yaml.Node
		for n := range scalarsIn(t.root) {
			at := t.position(t.source, t.span, interval{t.offsetOf(n), t.offsetOf(n)})
			if at.Line < line || at.Line == line && at.Column <= column {
				holder = n
			}
		}
		return holder != nil && (slices.Contains(aliasedScalars(t.root), holder) || aliasesWithin(holder.Value, word))
	})
}

// aliasesWithin reports whether a string is YAML itself, as a patch is, in which an alias copies a word.
func aliasesWithin(text, word string) bool {
	var root yaml.Node
	if !strings.Contains(text, "*") || decodeNext(yaml.NewDecoder(strings.NewReader(text)), &root) != nil {
		return false
	}
	return slices.ContainsFunc(aliasedScalars(&root), func(n *yaml.Node) bool { return strings.Contains(n.Value, word) })
}

// aliasedScalars returns the keys and values that lie under an anchor which some alias uses.
func aliasedScalars(root *yaml.Node) []*yaml.Node {
	var scalars []*yaml.Node
	seen := map[*yaml.Node]bool{}
	for n := range scalarsIn(root) {
		if n.Alias != nil && !seen[n.Alias] {
			seen[n.Alias] = true
			scalars = slices.AppendSeq(scalars, scalarsIn(n.Alias))
		}
	}
	return scalars
}

// scalarsIn yields the scalars and aliases of a node, which may be nil, in the order of the text.
func scalarsIn(root *yaml.Node) iter.Seq[*yaml.Node] {
	return func(yield func(*yaml.Node) bool) {
		var visit func(n *yaml.Node) bool
		visit = func(n *yaml.Node) bool {
			if n.Kind == yaml.ScalarNode || n.Kind == yaml.AliasNode {
				return yield(n)
			}
			return !slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !visit(child) })
		}
		if root != nil {
			visit(root)
		}
	}
}
