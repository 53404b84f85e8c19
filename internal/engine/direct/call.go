package direct

import (
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// call translates a call of a function or a builtin. The output is the extra operand that takes the result, if any.
func (s *scope) call(expr *ast.Expr) (call value, output *ast.Term) {
	operands := expr.Operands()
	callee, arity := s.program.callee(expr)
	if len(operands) > arity {
		output = operands[arity]
	}
	args := s.values(operands[:arity])
	return func(ev *evaluation, f frame) *ast.Term {
		given := ev.push(arity)
		var result *ast.Term
		defined := true
		for i := 0; defined && i < arity; i++ {
			given[i] = args[i](ev, f)
			defined = given[i] != nil
		}
		if defined {
			result = callee(ev, given)
		}
		ev.pop(given)
		return result
	}, output
}

func (p *Program) callee(expr *ast.Expr) (callee function, arity int) {
	operator := expr.Operator()
	if operator[0].Equal(ast.DefaultRootDocument) {
		node, rest := p.descend(operator)
		if node == nil || len(rest) > 0 || len(node.Values) == 0 {
			panic(unsupported(expr))
		}
		if p.functions[node] == nil {
			p.functions[node] = p.single(node.Values)
		}
		return p.functions[node], len(node.Values[0].Head.Args)
	}
	name := operator.String()
	builtin := p.builtins[name]
	if builtin == nil {
		builtin = &topdown.Builtin{Decl: ast.BuiltinMap[name], Func: topdown.GetBuiltin(name)}
	}
	if decl := builtin.Decl; decl == nil || builtin.Func == nil || decl.Relation || decl.Nondeterministic || decl.Decl.Result() == nil {
		panic(unsupported(expr))
	}
	return withShortcut(name, func(ev *evaluation, args []*ast.Term) *ast.Term {
		ev.result, ev.context.Location = nil, expr.Location
		if err := builtin.Func(ev.context, args, ev.keep); err != nil {
			panic(failure{err})
		}
		return ev.result
	}), builtin.Decl.Decl.Arity()
}
