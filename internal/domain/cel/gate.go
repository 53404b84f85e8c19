package cel

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/parser"
)

// Gate is a comparison with time.now().
type Gate struct {
	Span
	// Since and Wait are the sources of E and D in the first time.now() - E op D of an expression, for which the
	// controller sets a timer. They are empty for any other comparison.
	Since, Wait string
}

func (s *Syntax) findGates() {
	if !slices.ContainsFunc(s.Calls, func(c Call) bool { return c.Function == timeNow }) {
		return
	}
	var comparisons []ast.Expr
	var clockIn func(e ast.NavigableExpr) bool
	// A comparison takes the clock for itself: what is built on its result compares no times.
	clockIn = func(e ast.NavigableExpr) bool {
		found := isNow(e)
		for _, child := range e.Children() {
			found = clockIn(child) || found
		}
		if name := e.AsCall().FunctionName(); found && (isOrdering(name) || name == operators.Equals || name == operators.NotEquals) {
			comparisons = append(comparisons, e)
			return false
		}
		return found
	}
	clockIn(ast.NavigateAST(s.tree.NativeRep()))
	solved := false
	for _, comparison := range comparisons {
		gate := Gate{Span: s.callSpan(comparison.ID())}
		left := comparison.AsCall().Args()[0].AsCall()
		if !solved && isOrdering(comparison.AsCall().FunctionName()) && left.FunctionName() == operators.Subtract && isNow(left.Args()[0]) {
			gate.Since, gate.Wait, solved = s.unparse(left.Args()[1]), s.unparse(comparison.AsCall().Args()[1]), true
		}
		s.Gates = append(s.Gates, gate)
	}
}

func isOrdering(function string) bool {
	return slices.Contains([]string{operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals}, function)
}

func isNow(e ast.Expr) bool {
	call := e.AsCall()
	return call.FunctionName() == "now" && call.IsMemberFunction() && call.Target().AsIdent() == "time"
}

func (s *Syntax) unparse(e ast.Expr) string {
	text, err := parser.Unparse(e, s.tree.NativeRep().SourceInfo(), parser.WrapOnOperators())
	if err != nil {
		return "..."
	}
	return text
}
