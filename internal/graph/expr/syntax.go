package expr

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/containers"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	kro "github.com/kubernetes-sigs/kro/pkg/cel/library"

	"github.com/manifest-audit/audit/internal/shorten"
	"github.com/manifest-audit/audit/internal/suggest"
)

// MaxTerms bounds the syntax tree of one expression, and the size of a type that it builds. CEL's type checker is
// quadratic in the first and exponential in the second.
const MaxTerms = 3000

// maxFaults is how many mistakes of one expression are reported. Wording each takes a pass over it.
const maxFaults = 10

// Span is a stretch of an expression's source, in code points.
type Span struct{ Offset, Length int }

// Category sorts what can be wrong with an expression.
type Category int

// The categories of Fault.
const (
	// Invalid is a syntax error or an unknown function.
	Invalid Category = iota
	UnknownField
	Mismatch
)

// Fault is one mistake in an expression.
type Fault struct {
	Category Category
	Span
	Message string
	// Parent is the path of the struct that lacks a field, and Nearest the field that may have been meant.
	Parent, Nearest string
}

// Use is one free variable, and what is read of it.
type Use struct {
	Name string
	Span
	// Path is the longest chain of selections, ending at the first index, call or macro.
	Path []string
	// Soft says that the expression copes with the variable's absence: id.?f, id[?k], id.ready().orValue(...).
	Soft bool
	// First says that the variable is the expression's first token.
	First bool
	// Ranged says that a macro iterates over the variable itself.
	Ranged bool
	// Dependencies says that the use is id.dependencies().
	Dependencies bool
	// Doubtful says that the name is the receiver of an unknown function, and so may be meant as its namespace.
	Doubtful bool
}

// Field returns the path with dots: status.conditions.
func (u Use) Field() string { return strings.Join(u.Path, ".") }

// Call is one call of a named function.
type Call struct {
	Function string
	Span
	// Literal is the first argument, if that is a literal integer.
	Literal int64
}

// Syntax is what an expression says before any type is known.
type Syntax struct {
	Source string
	Faults []Fault
	Uses   []Use
	Calls  []Call
	Gates  []Gate
	// Terms is the size of the syntax tree.
	Terms int
	// tree is nil if the source does not parse.
	tree  *cel.Ast
	runes []rune
}

// Parse reads an expression.
func (env *Env) Parse(source string) *Syntax {
	return env.parsed.Get(source, func() *Syntax {
		s := &Syntax{Source: source, runes: []rune(source)}
		tree, issues := env.base.Parse(source)
		switch {
		case issues.Err() != nil:
			s.Faults = []Fault{s.syntaxError(issues.Errors()[0])}
		case ast.NodeCount(tree.NativeRep()) > MaxTerms:
			s.Faults = []Fault{{Span: s.whole(), Message: fmt.Sprintf("the expression has more than %d terms", MaxTerms)}}
		default:
			s.tree, s.Terms = tree, ast.NodeCount(tree.NativeRep())
			w := walker{env: env, syntax: s}
			w.walk(tree.NativeRep().Expr())
			if w.largestType > MaxTerms {
				s.tree, s.Faults = nil, []Fault{{Span: s.whole(), Message: "the expression builds a type that is nested too deeply"}}
			}
			slices.SortStableFunc(s.Uses, func(a, b Use) int { return a.Offset - b.Offset })
			s.findGates()
		}
		return s
	})
}

// Parsed reports whether the source could be read, so that Uses is complete.
func (s *Syntax) Parsed() bool { return s.tree != nil }

// StringLiteral returns the text of an expression that is only a string literal.
func (s *Syntax) StringLiteral() (string, bool) {
	if s.tree == nil {
		return "", false
	}
	text, ok := s.tree.NativeRep().Expr().AsLiteral().(types.String)
	return string(text), ok
}

func (s *Syntax) whole() Span { return Span{Length: len(s.runes)} }

func (s *Syntax) syntaxError(err *cel.Error) Fault {
	// What the parser expected is a list of its own token names, of little use to an author.
	message, _, _ := strings.Cut(strings.TrimPrefix(err.Message, "Syntax error: "), " expecting {")
	message = strings.ReplaceAll(message, "'<EOF>'", "the end")
	offset := 0
	for line := 1; line < err.Location.Line() && offset < len(s.runes); offset++ {
		if s.runes[offset] == '\n' {
			line++
		}
	}
	offset = min(offset+max(err.Location.Column(), 0), len(s.runes))
	if strings.TrimSpace(s.Source) == "" {
		return Fault{Span: Span{offset, 1}, Message: "the expression is empty"}
	}
	return Fault{Span: Span{offset, 1}, Message: fmt.Sprintf("%s does not parse: %.160s", Quote(s.Source), message)}
}

// Quote shows an expression's source in a message, on one line and cut short.
func Quote(source string) string {
	const most = 70
	return "${" + shorten.To(strings.Join(strings.Fields(source), " "), most) + "}"
}

// offsetOf returns where the parser puts a term: at an identifier, an operator, a dot or an opening parenthesis.
func (s *Syntax) offsetOf(id int64) int {
	at, _ := s.tree.NativeRep().SourceInfo().GetOffsetRange(id)
	return min(max(int(at.Start), 0), len(s.runes))
}

func isWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// callSpan returns the operator or the name of a call.
func (s *Syntax) callSpan(id int64) Span {
	end := s.offsetOf(id)
	start := end
	for end < len(s.runes) && s.runes[end] == '(' && start > 0 && isWord(s.runes[start-1]) {
		start--
	}
	return Span{start, max(end-start, 1)}
}

// fieldSpan returns the name in the first selection of it at or after a term.
func (s *Syntax) fieldSpan(id int64, name string) Span {
	want := []rune(name)
	for i := max(s.offsetOf(id), 1); i+len(want) <= len(s.runes); i++ {
		end := i + len(want)
		if strings.ContainsRune(".?", s.runes[i-1]) && slices.Equal(s.runes[i:end], want) && (end == len(s.runes) || !isWord(s.runes[end])) {
			return Span{i, len(want)}
		}
	}
	return Span{s.offsetOf(id), 1}
}

// walker finds free variables and calls. It also keeps an upper bound on the size of each term's type.
type walker struct {
	env         *Env
	syntax      *Syntax
	parents     []ast.Expr
	locals      []local
	largestType int
}

type local struct {
	name string
	size int
}

func (w *walker) walk(e ast.Expr) (size int) {
	if e.Kind() == ast.IdentKind {
		return w.ident(e)
	}
	w.parents = append(w.parents, e)
	switch e.Kind() {
	case ast.SelectKind:
		size = w.walk(e.AsSelect().Operand())
	case ast.CallKind:
		size = w.call(e)
	case ast.ListKind:
		size = w.walkAll(e.AsList().Elements()) + 1
	case ast.MapKind:
		var keys, values int
		for _, entry := range e.AsMap().Entries() {
			keys, values = max(keys, w.walk(entry.AsMapEntry().Key())), max(values, w.walk(entry.AsMapEntry().Value()))
		}
		size = keys + values + 1
	case ast.StructKind:
		for _, field := range e.AsStruct().Fields() {
			w.walk(field.AsStructField().Value())
		}
	case ast.ComprehensionKind:
		size = w.comprehension(e.AsComprehension())
	default:
	}
	w.parents = w.parents[:len(w.parents)-1]
	w.largestType = max(w.largestType, size)
	return min(size, MaxTerms+1)
}

func (w *walker) walkAll(terms []ast.Expr) (size int) {
	for _, term := range terms {
		size = max(size, w.walk(term))
	}
	return size
}

func (w *walker) comprehension(c ast.ComprehensionExpr) int {
	items, start, outer := w.walk(c.IterRange()), w.walk(c.AccuInit()), len(w.locals)
	w.locals = append(w.locals, local{c.AccuVar(), start}, local{c.IterVar(), items}, local{c.IterVar2(), items})
	w.walk(c.LoopCondition())
	step := w.walk(c.LoopStep())
	w.locals = append(w.locals[:outer], local{c.AccuVar(), max(start, step)})
	size := w.walk(c.Result())
	w.locals = w.locals[:outer]
	return size
}

func (w *walker) call(e ast.Expr) int {
	call := e.AsCall()
	name, args, span := call.FunctionName(), call.Args(), w.syntax.callSpan(e.ID())
	size, receiver := 0, ""
	if call.IsMemberFunction() {
		receiver, _ = containers.ToQualifiedName(call.Target())
		if receiver != "" && w.env.hasFunction(receiver+"."+name) || w.isRuntime(receiver, name) || isSetsContains(receiver, name, args) {
			name = receiver + "." + name
		} else {
			size = w.walk(call.Target())
		}
	}
	w.record(name, span, args)
	if outer := len(w.locals); !w.env.hasFunction(name) && name != NewCondition && name != GetCondition {
		w.unknownFunction(receiver, strings.TrimPrefix(name, receiver+"."), span)
		if len(args) > 1 && args[0].Kind() == ast.IdentKind { // Probably a misspelt macro, and this its variable.
			w.locals = append(w.locals, local{name: args[0].AsIdent()})
			defer func() { w.locals = w.locals[:outer] }()
		}
	}
	if name == "cel.@mapInsert" && len(args) == 3 {
		return max(w.walk(args[0]), w.walk(args[1])+w.walk(args[2])+1)
	}
	return max(size, w.walkAll(args))
}

// isSetsContains recognises the one function of a library we lack whose name is also a method's, which takes one argument.
func isSetsContains(receiver, name string, args []ast.Expr) bool {
	return receiver == "sets" && name == "contains" && len(args) == 2
}

func (w *walker) isRuntime(receiver, name string) bool {
	return w.env.library.Runtime && (receiver+"."+name == NewCondition || receiver+"."+name == GetCondition)
}

func (w *walker) record(name string, span Span, args []ast.Expr) {
	call := Call{Function: name, Span: span}
	if len(args) > 0 {
		n, _ := args[0].AsLiteral().(types.Int)
		call.Literal = int64(n)
	}
	w.syntax.Calls = append(w.syntax.Calls, call)
	if name != NewCondition || len(args) != 1 {
		return
	}
	for _, entry := range args[0].AsMap().Entries() {
		status, isLiteral := entry.AsMapEntry().Value().AsLiteral().(types.String)
		if entry.AsMapEntry().Key().AsLiteral() == types.String("status") && isLiteral && !kro.IsValidConditionStatus(string(status)) {
			message := fmt.Sprintf("the status of a condition is True, False or Unknown, not %.40q", status)
			w.syntax.Faults = append(w.syntax.Faults, Fault{Span: span, Message: message})
		}
	}
}

func (w *walker) unknownFunction(receiver, name string, span Span) {
	if len(w.syntax.Faults) >= maxFaults {
		return
	}
	names := w.env.functionNames()
	if receiver != "" && !strings.Contains(receiver, ".") {
		isNamespace := func(known string) bool { return strings.HasPrefix(known, receiver+".") }
		if slices.ContainsFunc(names, isNamespace) || slices.Contains([]string{"math", "sets", "time", "runtime", "simpleSchema"}, receiver) {
			name = receiver + "." + name
		}
	}
	message := fmt.Sprintf("this kind of graph has no function %.80q", name)
	if nearest := suggest.Closest(name, names); nearest == name && name != "deepMerge" {
		message = fmt.Sprintf("the macro %q is called with the wrong arguments", name)
	} else if nearest != "" && nearest != name {
		message += fmt.Sprintf("; did you mean %q?", nearest)
	}
	w.syntax.Faults = append(w.syntax.Faults, Fault{Span: span, Message: message})
}

func (w *walker) ident(e ast.Expr) int {
	for _, bound := range slices.Backward(w.locals) {
		if bound.name == e.AsIdent() {
			return bound.size
		}
	}
	name, offset := strings.TrimPrefix(e.AsIdent(), "."), w.syntax.offsetOf(e.ID())
	use := Use{Name: name, Span: Span{offset, len(name)}}
	use.First = !slices.ContainsFunc(w.syntax.runes[:offset], func(r rune) bool { return !unicode.IsSpace(r) })
	w.classify(&use, e)
	for _, parent := range slices.Backward(w.parents) {
		field, ok := selection(parent, e)
		if !ok {
			break
		}
		use.Path, e = append(use.Path, field), parent
	}
	w.syntax.Uses = append(w.syntax.Uses, use)
	return 0
}

// classify looks at the term directly around a variable.
func (w *walker) classify(use *Use, e ast.Expr) {
	if len(w.parents) == 0 {
		return
	}
	parent := w.parents[len(w.parents)-1]
	use.Ranged = parent.Kind() == ast.ComprehensionKind && parent.AsComprehension().IterRange() == e
	call := parent.AsCall()
	switch name := call.FunctionName(); {
	case name == operators.OptSelect || name == operators.OptIndex:
		use.Soft = call.Args()[0] == e
	case !call.IsMemberFunction() || call.Target() != e:
	case !w.env.hasFunction(name):
		use.Doubtful = true
	case name == dependencies:
		use.Dependencies = true
	case name == ready || name == updated:
		use.Path = []string{"__" + name}
		use.Soft = len(w.parents) > 1 && isLifecycleDefault(w.parents[len(w.parents)-2]) && w.parents[len(w.parents)-2].AsCall().Target() == parent
	}
}

// isLifecycleDefault recognises x.ready().orValue(...) and x.updated().orValue(...).
func isLifecycleDefault(e ast.Expr) bool {
	if call := e.AsCall(); call.FunctionName() != "orValue" || !call.IsMemberFunction() {
		return false
	}
	name := e.AsCall().Target().AsCall().FunctionName()
	return name == ready || name == updated
}

// selection returns the field that parent selects from operand, plainly or optionally.
func selection(parent, operand ast.Expr) (string, bool) {
	if parent.Kind() == ast.SelectKind {
		return parent.AsSelect().FieldName(), true
	}
	if call := parent.AsCall(); call.FunctionName() == operators.OptSelect && call.Args()[0] == operand {
		return asString(call.Args()[1].AsLiteral()), true
	}
	return "", false
}
