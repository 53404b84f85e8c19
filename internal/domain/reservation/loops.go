package reservation

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/interpreter"
)

// linearLoops keeps the time of a macro in step with the length of its list.
//
// CEL's cost tracker leaves the result of every round on a stack, and searches all of that stack in each later round:
// one pass over 60,000 items takes 15 s and stays within the cost limit. The tracker does cut the stack back to the
// arguments of a call, so each round is presented to it as a call whose first argument is the round before.
func linearLoops(checked *cel.Ast) cel.ProgramOption {
	rounds := map[int64]bool{}
	for _, loop := range ast.MatchDescendants(ast.NavigateAST(checked.NativeRep()), ast.KindMatcher(ast.ComprehensionKind)) {
		rounds[loop.AsComprehension().LoopStep().ID()] = true
	}
	return cel.CustomDecoratorV2(func(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		if !rounds[step.ID()] {
			return step, nil
		}
		r := round{InterpretableV2: step, args: []interpreter.InterpretableV2{step}, function: freeRound}
		if call, ok := step.(interpreter.InterpretableCall); ok {
			r.function, r.args = paidRound, append(r.args, call.Args()...)
		}
		return r, nil
	})
}

// A round costs what it would have: 1 if it is a call, and nothing if it is &&, || or ?:.
const (
	paidRound = "@round"
	freeRound = "@free_round"
)

type round struct {
	interpreter.InterpretableV2
	args     []interpreter.InterpretableV2
	function string
}

// Function implements interpreter.InterpretableCall.
func (r round) Function() string { return r.function }

// OverloadID implements interpreter.InterpretableCall.
func (r round) OverloadID() string { return r.function }

// Args implements interpreter.InterpretableCall.
func (r round) Args() []interpreter.InterpretableV2 { return r.args }
