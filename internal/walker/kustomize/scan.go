package kustomize

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Limits on one YAML file that a build reads. kustomize has none of its own.
const (
	maxDocumentBytes = 4 << 20
	// maxDocumentValues bounds a document before it is parsed, going by the punctuation that can start a value.
	maxDocumentValues = 500_000
	// maxNodes bounds the keys and values of a file, and of a build.
	maxNodes = 1_500_000
	maxDepth = 200
	// maxAliasedNodes bounds the nodes that a file reaches through aliases, all of which kustomize copies.
	maxAliasedNodes = 100_000
	// maxEntries bounds one mapping or list, because kustomize compares every key with every other.
	maxEntries = 5_000
)

// A remark is something wrong at a line of a text.
type remark struct {
	line int
	text string
}

// scanned is what reading a text the way kustomize does has shown.
type scanned struct {
	// hazard would crash or hang kustomize, so it must never be given the text.
	hazard *remark
	// flaw would make kustomize refuse the text as resources.
	flaw *remark
	// dropped is where kustomize silently stops reading a document.
	dropped        *remark
	objects, nodes int
}

func scan(text []byte) scanned {
	var s scanned
	var guard guard
	for p := range pieces(text) {
		note := func(slot **remark, r *remark) {
			if *slot == nil && r != nil {
				*slot = &remark{p.offset + r.line, r.text}
			}
		}
		if !isBlank(p.trailer) {
			note(&s.flaw, &remark{bytes.Count(p.text, []byte("\n")) + 2, "only a comment may follow --- on its line"})
		}
		if len(p.text) > maxDocumentBytes || len(p.text) > maxDocumentValues && countValues(p.text) > maxDocumentValues {
			note(&s.hazard, &remark{1, fmt.Sprintf("a document has more than %d MiB or %d values", maxDocumentBytes>>20, maxDocumentValues)})
			return s
		}
		decoder := yaml.NewDecoder(bytes.NewReader(p.text))
		var first, second yaml.Node
		if err := next(decoder, &first); err != nil {
			if !errors.Is(err, io.EOF) {
				note(&s.flaw, syntaxError(err))
			}
			continue
		}
		guard.badKey = nil
		if note(&s.hazard, guard.walk(&first, 0, nil)); s.hazard != nil {
			return s
		}
		note(&s.flaw, guard.badKey)
		s.nodes = guard.nodes
		for _, root := range first.Content {
			s.objects += countObjects(root)
		}
		const lost = "kustomize reads only the first value before the next --- line, and silently drops the rest"
		if err := next(decoder, &second); err == nil && len(second.Content) > 0 && second.Content[0].Tag != yaml.NodeTagNull {
			note(&s.dropped, &remark{second.Content[0].Line, lost})
		} else if err != nil && !errors.Is(err, io.EOF) {
			// For this error the parser counts lines from 0, and leaves out a 0.
			line := 1
			if strings.Contains(err.Error(), "line ") {
				line += syntaxError(err).line
			}
			note(&s.dropped, &remark{line, lost})
		}
	}
	return s
}

func countValues(text []byte) int {
	n := 0
	for _, mark := range []string{"\n", ",", "[", "{", "- ", "? "} {
		n += bytes.Count(text, []byte(mark))
	}
	return n
}

// A piece is a document as kustomize cuts it out.
type piece struct {
	text []byte
	// offset counts the lines before it, and trailer is what follows the dashes of the separator after it.
	offset  int
	trailer []byte
}

// pieces splits text exactly as kyaml does, so that nothing which it will parse goes unseen.
func pieces(text []byte) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for offset := 0; ; {
			before, after, _ := bytes.Cut(text, []byte("\n---"))
			trailer, rest, separated := bytes.Cut(after, []byte("\n"))
			if !separated {
				yield(piece{text: text, offset: offset})
				return
			}
			if !yield(piece{before, offset, trailer}) {
				return
			}
			offset, text = offset+bytes.Count(before, []byte("\n"))+2, rest
		}
	}
}

// next decodes one value. The parser reports some of its own faults by a panic.
func next(decoder *yaml.Decoder, into *yaml.Node) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	return decoder.Decode(into)
}

func isBlank(rest []byte) bool {
	rest = bytes.TrimSpace(rest)
	return len(rest) == 0 || rest[0] == '#'
}

func syntaxError(err error) *remark {
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	r := &remark{line: 1}
	if rest, found := strings.CutPrefix(text, "line "); found {
		number, message, _ := strings.Cut(rest, ": ")
		if n, err := strconv.Atoi(number); err == nil {
			r.line, text = n, message
		}
	}
	if strings.HasPrefix(text, "unknown anchor") {
		// The anchor's name may be a password that starts with a star.
		text = "an alias refers to an unknown anchor"
	}
	r.text = "invalid YAML: " + text
	return r
}

// guard walks nodes as kustomize's expansion of aliases would, within the limits.
type guard struct {
	aliased int
	nodes   int
	badKey  *remark
	// open holds the anchored nodes that the walk is inside.
	open map[*yaml.Node]bool
}

// walk visits n, which was reached through alias unless that is nil.
func (g *guard) walk(n *yaml.Node, depth int, alias *yaml.Node) *remark {
	line := n.Line
	g.nodes++
	if alias != nil {
		line = alias.Line
		// Long strings are copied too.
		g.aliased += 1 + len(n.Value)/256
	}
	entries := len(n.Content)
	if n.Kind == yaml.MappingNode {
		entries /= 2
	}
	switch {
	case g.open[n]:
		return &remark{line, "an anchor contains itself"}
	case depth > maxDepth:
		return &remark{line, fmt.Sprintf("nesting is deeper than %d levels", maxDepth)}
	case g.aliased > maxAliasedNodes:
		return &remark{line, fmt.Sprintf("aliases expand to more than %d nodes", maxAliasedNodes)}
	case g.nodes > maxNodes:
		return &remark{line, fmt.Sprintf("the file has more than %d keys and values", maxNodes)}
	case entries > maxEntries:
		return &remark{line, fmt.Sprintf("a mapping or list has more than %d entries", maxEntries)}
	case n.Kind == yaml.AliasNode && alias == nil:
		return g.walk(n.Alias, depth, n)
	case n.Kind == yaml.AliasNode:
		return g.walk(n.Alias, depth, alias)
	case n.Kind == yaml.MappingNode && alias == nil && g.badKey == nil:
		g.badKey = badKey(n)
	}
	if n.Anchor != "" {
		if g.open == nil {
			g.open = map[*yaml.Node]bool{}
		}
		g.open[n] = true
		defer delete(g.open, n)
	}
	for _, child := range n.Content {
		if r := g.walk(child, depth+1, alias); r != nil {
			return r
		}
	}
	return nil
}

func badKey(mapping *yaml.Node) *remark {
	seen := make(map[string]bool, len(mapping.Content)/2)
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		switch {
		case key.Kind == yaml.MappingNode:
			return &remark{key.Line, "a key is a mapping, as in a template that was not rendered"}
		case key.Tag == yaml.NodeTagInt || key.Tag == yaml.NodeTagFloat || key.Tag == yaml.NodeTagBool:
			return &remark{key.Line, fmt.Sprintf("the key %s is not a string, so kustomize needs it in quotes", key.Value)}
		case seen[key.Value]:
			return &remark{key.Line, fmt.Sprintf("the key %q is repeated, which kustomize refuses", key.Value)}
		}
		seen[key.Value] = true
	}
	return nil
}

func countObjects(root *yaml.Node) int {
	if root.Kind == yaml.AliasNode {
		root = root.Alias
	}
	if root.Kind != yaml.MappingNode {
		return 0
	}
	n := 1
	for i := 0; i < len(root.Content); i += 2 {
		if root.Content[i].Value == "items" {
			for _, item := range root.Content[i+1].Content {
				n += countObjects(item)
			}
		}
	}
	return n
}
