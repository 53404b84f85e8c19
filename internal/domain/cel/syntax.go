package cel

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"

	"github.com/manifest-audit/audit/internal/manifest/shorten"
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

// lifecyclePrefix begins the Path of a use that calls ready() or updated().
const lifecyclePrefix = "__"

// ReadsField reports whether the use selects a field, and is neither the whole variable nor a lifecycle call.
func (u Use) ReadsField() bool {
	return len(u.Path) > 0 && !strings.HasPrefix(u.Path[0], lifecyclePrefix)
}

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
