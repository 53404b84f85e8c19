package resourceset

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	sprig "github.com/go-task/slim-sprig/v3"
	"github.com/gosimple/slug"
	"sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// A program is a parsed template that tells which of its parts wrote each line.
type program struct {
	text     string
	template *template.Template
	inputs   map[string]any
	// marks holds a text node that was put before each node that writes, by the address of its one byte.
	marks map[*byte]parse.Node
}

const templateName = "resourceset"

func compile(text string) (*program, *fault) {
	p := &program{text: text, marks: map[*byte]parse.Node{}}
	p.template = template.New(templateName).Delims("<<", ">>").Option("missingkey=error").Funcs(p.functions())
	if _, err := p.template.Parse(text); err != nil {
		return nil, p.explain(err)
	}
	for _, defined := range p.template.Templates() {
		p.mark(defined.Root)
	}
	return p, nil
}

// functions returns the operator's. It has slim-sprig, which lacks some of what a chart can call.
func (p *program) functions() template.FuncMap {
	const longestLabel = 63
	slug.MaxLength = longestLabel
	functions := sprig.HermeticTxtFuncMap()
	maps.Copy(functions, template.FuncMap{
		"inputs":  func() any { return p.inputs },
		"slugify": slug.Make,
		"toYaml": func(value any) string {
			text, _ := yaml.Marshal(value) // The operator gives "" too.
			return string(text)
		},
		"mustToYaml": func(value any) (string, error) {
			text, err := yaml.Marshal(value)
			return string(text), err
		},
		// These would differ from run to run.
		"randInt": func(least, _ int) int { return least },
		"ago":     func(any) string { return "0s" },
	})
	maps.Copy(functions, helm.SortingFuncs())
	return functions
}

// yamlOf writes an item of resources as the operator does before it runs it: with sorted keys, and long lines folded.
func yamlOf(resource manifest.Value) string {
	text, _ := yaml.Marshal(resource) // A Value is valid JSON.
	return string(text)
}

func (p *program) mark(list *parse.ListNode) {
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
		case *parse.TextNode, *parse.ActionNode:
			mark := &parse.TextNode{NodeType: parse.NodeText, Pos: node.Position(), Text: make([]byte, 1)}
			p.marks[&mark.Text[0]] = node
			nodes = append(nodes, mark)
		}
		p.mark(branch.List)
		p.mark(branch.ElseList)
		nodes = append(nodes, node)
	}
	list.Nodes = nodes
}

// run returns the template's text for an input, and the offset in the template of what began each line.
func (p *program) run(values manifest.Value, room int) (string, []int32, *fault) {
	p.inputs, _ = values.Any().(map[string]any)
	out := &tracer{marks: p.marks, room: room, lines: []int32{0}}
	if err := p.template.Execute(out, nil); err != nil {
		return "", nil, p.explain(err)
	}
	return out.text.String(), out.lines, nil
}

// A tracer is the writer of a run.
type tracer struct {
	marks map[*byte]parse.Node
	room  int

	text  strings.Builder
	lines []int32
	// writer is the node whose turn it is, and isBegun says that the last line has more than white space.
	writer  parse.Node
	isBegun bool
}

var errTooLong = fmt.Errorf("it gives more than %d MiB", maxOutputBytes>>20)

func (t *tracer) Write(text []byte) (int, error) {
	if len(text) == 1 && t.marks[&text[0]] != nil {
		t.writer = t.marks[&text[0]]
		return 1, nil
	}
	if t.text.Len()+len(text) > t.room {
		return 0, errTooLong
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
var templateError = regexp.MustCompile(`(?s)^template: ` + templateName + `:(\d+)(?::\d+)?: (?:executing "[^"]*" )?(.*)`)

// explain turns the line in an error into an offset. That line is not the file's.
func (p *program) explain(err error) *fault {
	match := templateError.FindStringSubmatch(err.Error())
	if match == nil || errors.Is(err, errTooLong) {
		return &fault{Offset: noOffset, Cause: err.Error()}
	}
	number, _ := strconv.Atoi(match[1]) // It is digits.
	lines := strings.SplitAfter(p.text, "\n")
	return &fault{Offset: len(strings.Join(lines[:min(number, len(lines))-1], "")), Cause: match[2]}
}
