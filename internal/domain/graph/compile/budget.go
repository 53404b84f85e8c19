package compile

import (
	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/manifest"
)

// MaxWork bounds the compilation of a definition with its children. It is about 4,000 different short expressions.
const MaxWork = 150_000

// Budget counts the work of compiling, each different expression once. The zero Budget is ready.
type Budget struct {
	Spent   int
	parsed  map[string]bool
	checked map[*cel.Expression]bool
}

// perExpression is the work of parsing the shortest expression, and again of checking it.
const perExpression = 12

// affords reports whether there is work left for the expression at a spot, and remembers the first for which there is none.
func (u *unit) affords(spot manifest.Spot) bool {
	if u.budget.Spent > MaxWork && u.overrun == nil {
		u.overrun = &spot
	}
	return u.overrun == nil
}

func (u *unit) reportOverrun() {
	if u.overrun != nil {
		u.Add(graph.InvalidStructure, *u.overrun, "the definition has too many expressions, or too large ones, to be checked").
			Help = "Split it into several definitions."
	}
}

func (u *unit) parse(source string) *cel.Syntax {
	if b := u.budget; !b.parsed[source] {
		if b.parsed == nil {
			b.parsed, b.checked = map[string]bool{}, map[*cel.Expression]bool{}
		}
		const bytesPerUnit = 3
		b.parsed[source], b.Spent = true, b.Spent+perExpression+len(source)/bytesPerUnit
	}
	return u.env(u.Dialect.Library).Parse(source)
}

func (u *unit) check(syntax *cel.Syntax, vars []cel.Var) *cel.Expression {
	e := u.env(u.Dialect.Library).Check(syntax, vars)
	if b := u.budget; !b.checked[e] {
		// The checker is quadratic in the worst case, and goes over the expression again for each unknown field.
		const pairsPerUnit = 500
		b.checked[e], b.Spent = true, b.Spent+(perExpression+e.Terms+e.Terms*e.Terms/pairsPerUnit)*(1+len(e.Faults))
	}
	return e
}
