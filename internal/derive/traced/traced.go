// Package traced runs a Go template, and tells which of its parts wrote each line.
package traced

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"
	"time"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Template is a parsed template.
type Template struct {
	text     string
	template *template.Template
	// marks holds a text node that was put before each step, by the address of its one byte.
	marks map[*byte]parse.Node
}

// Limits bound one run. A step is a piece of text, an action or a turn of a loop, and none starts after Time. Steps and
// Time may be 0 for no limit.
type Limits struct {
	Bytes, Steps int
	Time         time.Duration
}

// The errors of a run that passes its Limits.
var (
	ErrTooLong      = errors.New("its output is too long")
	ErrTooManySteps = errors.New("it takes too many steps")
	ErrTooSlow      = errors.New("it takes too long")
)

// Output is what a run gave.
type Output struct {
	Text string
	// Lines holds for each line of Text the offset in the template of what began it.
	Lines []int32
}

// NoOffset is that of a Failure whose place is not known.
const NoOffset = -1

// Failure is why a template does not parse or run.
type Failure struct {
	// Offset is that of a line of the template. Cause names no line, since that would not be the file's.
	Offset int
	Cause  string
	Err    error
}

// Parse reads a text into an empty template, which has its delimiters, options and functions.
func Parse(empty *template.Template, text string) (*Template, *Failure) {
	t := &Template{text: text, template: empty, marks: map[*byte]parse.Node{}}
	if _, err := empty.Parse(text); err != nil {
		return nil, t.explain(err)
	}
	for _, defined := range empty.Templates() {
		t.mark(defined.Root)
	}
	return t, nil
}

// Replace gives the template other functions in place of some that it has.
func (t *Template) Replace(functions template.FuncMap) { t.template.Funcs(functions) }

func (t *Template) mark(list *parse.ListNode) {
	if list == nil {
		return
	}
	var nodes []parse.Node
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch node := node.(type) {
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		case *parse.TextNode, *parse.ActionNode, *parse.TemplateNode:
			nodes = append(nodes, t.markOf(node))
		}
		t.mark(branch.List)
		t.mark(branch.ElseList)
		if node.Type() == parse.NodeRange {
			branch.List.Nodes = append([]parse.Node{t.markOf(node)}, branch.List.Nodes...)
		}
		nodes = append(nodes, node)
	}
	list.Nodes = nodes
}

func (t *Template) markOf(node parse.Node) parse.Node {
	mark := &parse.TextNode{NodeType: parse.NodeText, Pos: node.Position(), Text: make([]byte, 1)}
	t.marks[&mark.Text[0]] = node
	return mark
}

// Run executes the template. Its functions can still take any time and memory, so it belongs in a worker.
func (t *Template) Run(data any, limits Limits) (Output, *Failure) {
	out := &tracer{marks: t.marks, limits: limits, start: time.Now(), lines: []int32{0}}
	if err := t.template.Execute(out, data); err != nil {
		return Output{}, t.explain(err)
	}
	return Output{Text: out.text.String(), Lines: out.lines}, nil
}

// A tracer is the writer of a run.
type tracer struct {
	marks  map[*byte]parse.Node
	limits Limits
	start  time.Time

	text  strings.Builder
	lines []int32
	steps int
	// writer is the node whose turn it is, and isBegun says that the last line has more than white space.
	writer  parse.Node
	isBegun bool
}

func (t *tracer) Write(text []byte) (int, error) {
	if len(text) == 1 && t.marks[&text[0]] != nil {
		t.writer = t.marks[&text[0]]
		t.steps++
		if t.limits.Steps > 0 && t.steps > t.limits.Steps {
			return 0, ErrTooManySteps
		}
		if t.limits.Time > 0 && time.Since(t.start) > t.limits.Time {
			return 0, ErrTooSlow
		}
		return 1, nil
	}
	if t.text.Len()+len(text) > t.limits.Bytes {
		return 0, ErrTooLong
	}
	for i, b := range text {
		offset := int32(t.writer.Position())
		if t.writer.Type() == parse.NodeText {
			offset += int32(i)
		}
		switch {
		case b == '\n':
			t.lines = append(t.lines, offset)
			t.isBegun = false
		case !t.isBegun && b != ' ':
			t.lines[len(t.lines)-1] = offset
			t.isBegun = true
		}
	}
	return t.text.Write(text)
}

// templateError is how text/template words what goes wrong, both in parsing and in a run.
var templateError = regexp.MustCompile(`(?s)^template: [^:]*:(\d+)(?::\d+)?: (?:executing "[^"]*" )?(.*)`)

func (t *Template) explain(err error) *Failure {
	match := templateError.FindStringSubmatch(err.Error())
	if match == nil {
		return &Failure{Offset: NoOffset, Cause: err.Error(), Err: err}
	}
	number, _ := strconv.Atoi(match[1]) // It is digits.
	lines := strings.SplitAfter(t.text, "\n")
	return &Failure{Offset: len(strings.Join(lines[:min(number, len(lines))-1], "")), Cause: match[2], Err: err}
}

// LineAt returns the line of a string that holds a byte, without its indentation.
func LineAt(field manifest.Field, offset int) manifest.Spot {
	text := field.Text()
	start := strings.LastIndexByte(text[:min(offset, len(text))], '\n') + 1
	line, _, _ := strings.Cut(text[start:], "\n")
	return manifest.Spot{Path: field.Path, Offset: utf8.RuneCountInString(text[:start]), Length: utf8.RuneCountInString(line)}
}
