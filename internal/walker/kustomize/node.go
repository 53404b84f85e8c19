package kustomize

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// A node is a value in a source file, with the means to find its line.
type node struct {
	manifest.Value
	origin manifest.Origin
	path   manifest.Path
}

// parse returns the documents of a text, whatever their shape, up to the first that cannot be read.
func parse(reader *document.Reader, name, text string) ([]node, error) {
	documents, err := reader.Documents(document.File{Name: name, Text: text})
	return nodesOf(documents), err
}

func nodesOf(documents []document.Document) []node {
	nodes := make([]node, len(documents))
	for i, d := range documents {
		nodes[i] = node{Value: d.Value, origin: d.Origin}
	}
	return nodes
}

// at follows keys and indexes.
func (n node) at(steps ...any) node {
	return node{n.At(steps), n.origin, n.path.With(steps...)}
}

// field looks a key up as kustomize does in its own configuration: whatever its case.
func (n node) field(name string) node {
	if n.Get(name).Kind() == manifest.Absent {
		for key := range n.Entries() {
			if strings.EqualFold(key, name) {
				return n.at(key)
			}
		}
	}
	return n.at(name)
}

func (n node) items() iter.Seq[node] {
	return func(yield func(node) bool) {
		for i, item := range n.Items() {
			if !yield(node{item, n.origin, n.path.With(i)}) {
				return
			}
		}
	}
}

func (n node) locate() manifest.Location { return n.narrow(manifest.Spot{}) }

// narrow locates the part of n that spot's Key, Offset and Length ask for.
func (n node) narrow(spot manifest.Spot) manifest.Location {
	spot.Path = n.path
	return n.origin.Locate(spot)
}

func (n node) start() manifest.Location {
	if len(n.path) == 0 {
		return n.origin.Start()
	}
	location := n.locate()
	return manifest.Location{File: location.File, Line: location.Line, Source: location.Source}
}

// inline returns the documents written in a string, located in the file that holds the string.
func (n node) inline() []node {
	documents, _ := document.Inline(n.Str(), n.origin, n.path)
	return nodesOf(documents)
}

// within locates a span on one line of a string value.
func (n node) within(line, column, length int) manifest.Location {
	offset := column - 1
	for text := range strings.Lines(n.Str()) {
		if line--; line <= 0 {
			break
		}
		offset += utf8.RuneCountInString(text)
	}
	return n.narrow(manifest.Spot{Offset: offset, Length: length})
}

// objects returns the documents of nodes with lists flattened, as kustomize reads resources.
func objects(nodes []node) []node {
	var flat []node
	for _, n := range nodes {
		switch items := n.at("items"); {
		case strings.HasSuffix(n.Get("kind").Str(), "List") && items.Kind() != manifest.Absent:
			for item := range items.items() {
				flat = append(flat, objects([]node{item})...)
			}
		case n.Kind() != manifest.Null && (n.Kind() < manifest.List || n.Len() > 0):
			flat = append(flat, n)
		}
	}
	return flat
}

// locateUnquoted is locate for a line that may hold a secret: a URL with a token, values, or a plugin's configuration.
func (n node) locateUnquoted() manifest.Location {
	at := n.locate()
	at.Excerpt = ""
	return at
}
