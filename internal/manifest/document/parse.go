package document

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// fault is why a piece has no value.
type fault struct {
	message string
	// discreet stands in for a message that quotes the text, where that could be a Secret's value.
	discreet string
	help     string
	// node is the place of the fault. If it is nil, offset is.
	node   *yaml.Node
	offset int
	// limit says that the text may be valid, but is more than we take.
	limit bool
}

// tree is a piece parsed with positions. It is safe for concurrent use.
type tree struct {
	source *source
	span   span
	*layout
	// root is nil if the piece is empty or has a fault.
	root  *yaml.Node
	fault *fault
	// dropped is the offset of content after the first value, which kubectl ignores, or else 0.
	dropped int

	secrets     func() []interval
	maybeSecret func() bool

	mu       sync.Mutex
	mappings map[*yaml.Node]entrySet
	aligned  alignment
}

func parse(src *source, p piece) *tree {
	t := &tree{source: src, span: p.span, fault: p.fault}
	if t.fault == nil {
		t.fault = tooMuchToParse(p.text)
	}
	p.text = p.text[:min(len(p.text), maxDocumentSize)]
	t.layout = newLayout(normalize(p.text), p.syntax != jsonValue)
	t.secrets, t.maybeSecret = sync.OnceValue(t.findSecrets), sync.OnceValue(func() bool { return mayHoldSecret(t.text) })
	switch {
	case t.fault != nil:
	case p.syntax == jsonValue:
		t.root, t.fault = parseJSON(t.text)
	default:
		t.parseYAML()
	}
	if p.syntax == yamlItem && t.root != nil {
		if t.root.Kind != yaml.SequenceNode || len(t.root.Content) != 1 || t.dropped > 0 {
			t.root, t.fault = nil, &fault{message: "expected one item of a list"}
		} else {
			t.root = t.root.Content[0]
		}
	}
	return t
}

// tooMuchToParse returns the limit, if any, that keeps a text from the parser.
func tooMuchToParse(text string) *fault {
	// Counting punctuation overrates what is inside strings, so nothing that the API server could take is judged by it.
	const largestRequest = 3 << 20
	var message string
	switch {
	case len(text) <= largestRequest:
		return nil
	case len(text) > maxDocumentSize:
		message = fmt.Sprintf("the document is larger than the limit of %d MiB", maxDocumentSize>>20)
	case 2*strings.Count(text, ":")+strings.Count(text, ",")+strings.Count(text, "- ")+strings.Count(text, "-\n") > maxNodes:
		message = fmt.Sprintf("the document has anchors, tags or mistakes, and more than the limit of %d keys and values for such a document", maxNodes)
	default:
		return nil
	}
	return &fault{message: message, help: "Split it into several documents.", offset: skipComments(text, 0), limit: true}
}

func (t *tree) parseYAML() {
	decoder := yaml.NewDecoder(strings.NewReader(t.text))
	for first := true; ; first = false {
		var document yaml.Node
		err := decodeNext(decoder, &document)
		switch {
		case errors.Is(err, io.EOF):
			return
		case err != nil && first:
			t.fault = t.explain(err)
			return
		case err != nil:
			t.dropped = max(t.startOfRest(err), 1)
			return
		case first:
			t.root = document.Content[0]
			if strings.Contains(t.text, "!") {
				t.restoreBareTags(t.root)
			}
		case document.Content[0].Tag != yaml.NodeTagNull:
			t.dropped = max(t.offsetOf(document.Content[0]), 1)
			return
		}
	}
}

// restoreBareTags puts back the tag "!", which makes a scalar a string for kubectl and which the parser drops.
func (t *tree) restoreBareTags(n *yaml.Node) {
	if n.Kind == yaml.ScalarNode && n.Style == 0 && !isMerge(n) && t.text[t.offsetOf(n)] == '!' {
		n.Style, n.Tag = yaml.TaggedStyle, yaml.NodeTagString
	}
	for _, child := range n.Content {
		t.restoreBareTags(child)
	}
}

// decodeNext turns the parser's internal errors, which it raises as panics, into errors.
func decodeNext(decoder *yaml.Decoder, document *yaml.Node) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	return decoder.Decode(document)
}

// startOfRest returns the offset of the line on which the parser found more after the first value.
func (t *tree) startOfRest(err error) int {
	line, _ := splitError(err)
	return skipSpace(t.text, t.parserLineStart(line))
}
