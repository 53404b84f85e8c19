package compile

import (
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/graph/scan"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Text is a string that may hold expressions.
type Text struct {
	graph.Written
	Parts []Part
	// unreadable says that the string could not be split. broken says that it has no type to speak of, because of
	// that or another mistake, or because a parent computes it. unresolved says that reads may be incomplete.
	unreadable, broken, unresolved bool
	reads                          []variable
}

// Part is a stretch of a Text.
type Part struct {
	scan.Part
	// Spot covers the part with its delimiters.
	Spot manifest.Spot
	// Syntax and Expression are set for an expression, unless a parent computes some of its source.
	Syntax     *cel.Syntax
	Expression *cel.Expression
	// offset is that of Content, in code points.
	offset int
}

// within returns the spot of a span of the part's source.
func (p *Part) within(span cel.Span) manifest.Spot {
	return manifest.Spot{Path: p.Spot.Path, Offset: p.offset + span.Offset, Length: max(span.Length, 1)}
}

// Standalone reports whether the string is exactly one expression.
func (t *Text) Standalone() bool { return len(t.Parts) == 1 && t.Parts[0].Kind == scan.Expression }

func (t *Text) hasExpression() bool {
	return slices.ContainsFunc(t.Parts, func(p Part) bool { return p.Kind == scan.Expression })
}

// result is the type of a standalone expression, and dyn for anything else.
func (t *Text) result() cel.Typed {
	if t.broken || !t.Standalone() {
		return cel.Typed{}
	}
	return t.Parts[0].Expression.Result
}

func (t *Text) resultName() string { return typeNameOf(t.Parts[0].Expression) }

func typeNameOf(e *cel.Expression) string {
	if e.Optional {
		return "optional(" + e.Result.Type.String() + ")"
	}
	return e.Result.Type.String()
}

func (t *Text) quote() string { return cel.Quote(t.Parts[0].Content) }

// Reads reports whether an expression of the text reads the variable.
func (t *Text) Reads(name string) bool {
	return slices.ContainsFunc(t.reads, func(v variable) bool { return v.name == name })
}

func (t *Text) readsOpaque() bool {
	return slices.ContainsFunc(t.reads, func(v variable) bool { return v.opaque })
}

// readsPlaceholder reports whether the text reads a def in which a parent's value stands as a string. The prototype
// compiles the child again when it has that value, and only then holds results against fields.
func (t *Text) readsPlaceholder() bool {
	return slices.ContainsFunc(t.reads, func(v variable) bool {
		return v.node != nil && v.node.Body == graph.Def && v.node.Content.Value.MayContain(graph.TextPlaceholder)
	})
}

// text splits a string and parses its expressions.
func (u *unit) text(w graph.Written) *Text {
	t, source := &Text{Written: w}, w.Value.Str()
	offset := 0
	for _, piece := range u.Dialect.Syntax.Split(source) {
		length := utf8.RuneCountInString(source[piece.Start:piece.End])
		part := Part{Part: piece, Spot: manifest.Spot{Path: w.Path, Offset: offset, Length: length}, offset: offset + piece.At - piece.Start}
		offset += length
		if piece.Unsettled {
			u.Judge(graph.Unsettled, part.Spot, "this way of deferring an expression").Help = "Write it as " + u.Dialect.Escape + " is written."
		}
		switch piece.Kind {
		case scan.Expression:
			if !graph.IsComputed(manifest.StringValue(piece.Content)) && u.affords(part.Spot) {
				part.Syntax = u.parse(piece.Content)
			}
		case scan.Unclosed:
			u.unclosed(part.Spot, strconv.Itoa(len(t.Parts)))
		case scan.Nested:
			t.unreadable = true
			u.Add(graph.InvalidExpression, part.within(cel.Span{Length: len("${")}), "nested expressions are not allowed unless inside string literals").
				Help = "Close the outer expression first. Write a literal ${HOME} as " + u.Dialect.Escape + "."
		case scan.Abandoned:
			t.unreadable = true
			u.Add(graph.InvalidExpression, part.within(cel.Span{Length: len("${")}), "the string has more than %d unclosed expressions", scan.MaxUnclosed)
		case scan.Text, scan.Deferred:
		}
		t.Parts = append(t.Parts, part)
	}
	t.broken = t.unreadable
	return t
}

// wholeExpression is text for a condition or a forEach.
func (u *unit) wholeExpression(w graph.Written) *Text {
	t := u.text(w)
	if t.Standalone() || t.unreadable {
		return t
	}
	if w.Value.Kind() == manifest.String && !graph.IsComputed(w.Value) {
		u.Add(graph.InvalidExpression, w.Spot(), "%.80q must be exactly one ${...} expression, with nothing before or after it", w.Value.Text()).
			Help = "Put all of it inside ${...}. In a block scalar, write >- or |- to drop the final newline."
	}
	t.unreadable = true
	return t
}

// https://github.com/kubernetes-sigs/kro/blob/v0.10.0/website/docs/docs/upgrading/01-v0.10.0.md
func (u *unit) unclosed(spot manifest.Spot, subject string) {
	u.Add(graph.UnterminatedExpression, spot, "this ${ is never closed, so it is emitted as text").Subject = subject
	if u.Dialect.Strict {
		problem := u.Add(graph.VersionDependent, spot, "kro 0.10 and later refuse a ${ that is never closed, which 0.9 and earlier emit as text")
		problem.Subject = subject
		problem.Help = "Close it, or write a literal ${HOME} as " + u.Dialect.Escape + "."
	}
}
