package document

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	kubectlyaml "go.yaml.in/yaml/v2"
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
	if len(p.text) > maxDocumentSize {
		p.text = p.text[:maxDocumentSize]
		if t.fault == nil {
			t.fault = &fault{
				message: fmt.Sprintf("the document is larger than the limit of %d MiB", maxDocumentSize>>20),
				help:    "Split it into several documents.", offset: skipComments(p.text, 0), limit: true,
			}
		}
	}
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

// splitError returns the line of a parser's error, counted from 1, and its words.
func splitError(err error) (line int, problem string) {
	problem = strings.TrimPrefix(err.Error(), "yaml: ")
	if where, rest, found := strings.Cut(problem, ": "); found && strings.HasPrefix(where, "line ") {
		line, _ = strconv.Atoi(strings.TrimPrefix(where, "line "))
		problem = rest
	}
	// The libraries count from 1 for a bad token, but from 0 for a good token in the wrong place.
	for _, misplaced := range []string{"key", "node content", "'-' indicator", "',' or", "<document start>"} {
		if strings.HasPrefix(problem, "did not find expected "+misplaced) {
			line++
		}
	}
	return max(line, 1), problem
}

// explain places a syntax error on its line, and names the likely cause.
func (t *tree) explain(err error) *fault {
	line, problem := splitError(err)
	f := &fault{message: "invalid YAML: " + problem}
	switch {
	case strings.HasPrefix(problem, "control characters"):
		f.offset = max(strings.IndexFunc(t.text, isControl), 0)
		if strings.HasPrefix(t.text[f.offset:], "\x1b[") {
			f.message += "; these are terminal colour codes"
			f.help = "Turn colour off in the program that wrote the text."
		}
		return f
	case strings.HasPrefix(problem, "unknown anchor '"):
		name := strings.TrimSuffix(strings.TrimPrefix(problem, "unknown anchor '"), "' referenced")
		f.offset, f.discreet = findAlias(t.text, name), "invalid YAML: unknown anchor referenced"
		f.help = "Define the anchor earlier in the same document, or quote a value that starts with *."
		return f
	case strings.HasPrefix(problem, "exceeded max depth"):
		f = tooDeep(nil)
	case strings.HasPrefix(problem, "could not find expected ':'"), strings.HasPrefix(problem, "found unexpected end of stream"):
		// The mistake is where the key or the quote began, which is the line that we have.
	default:
		// kyaml's parser gives the line where the enclosing mapping starts. kubectl's gives that of the mistake.
		if err := kubectlyaml.Unmarshal([]byte(t.text), new(unread)); err != nil {
			line, _ = splitError(err)
		}
	}
	start := t.parserLineStart(line)
	text := t.text[start : lineAfter(t.text, start)-1]
	indent := text[:skipSpace(text, 0)]
	f.offset = start + len(indent)
	switch {
	case strings.Contains(indent, "\t"):
		f.offset, f.help = start, "Indent with spaces: YAML does not allow tabs there."
	case strings.HasPrefix(t.text[skipComments(t.text, 0):], "%"):
		f.message, f.offset = "invalid YAML: kubectl does not take directives such as %YAML", skipComments(t.text, 0)
		f.help = "Remove the line."
	case strings.HasPrefix(problem, "mapping values are not allowed"):
		f.help = `Check the indentation of the line, and quote any value that holds ": ".`
	}
	return f
}

// unread is a target that makes a decoder check syntax and nothing else.
type unread struct{}

// UnmarshalYAML discards the value.
func (*unread) UnmarshalYAML(func(any) error) error { return nil }

// isControl reports whether YAML forbids r anywhere in a document.
func isControl(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r >= 0x7f && r < 0xa0 && r != 0x85 || r == 0xfffe || r == 0xffff
}

// findAlias returns the offset of the first *name that stands where a value could.
func findAlias(text, name string) int {
	for i := 0; ; i++ {
		n := strings.Index(text[i:], "*"+name)
		if n < 0 {
			return 0
		}
		i += n
		before := strings.TrimRight(text[:i], " \t")
		if (before == "" || strings.IndexByte("\n:-[{,?", before[len(before)-1]) >= 0) &&
			strings.IndexByte(" \t\n,]}:", text[i+1+len(name)]) >= 0 {
			return i
		}
	}
}
