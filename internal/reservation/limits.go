package reservation

import (
	"fmt"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

const (
	// maxExpressionCost is Cozystack's limit on one expression.
	maxExpressionCost = 1_000_000
	// maxApplicationCost bounds all the expressions of one application together.
	maxApplicationCost = 5 * maxExpressionCost
	// A declaration that has run into maxExpressionCost for maxOverruns applications gets reducedCost for the others.
	// Otherwise each of thousands would take a fifth of a second to fail in the same way.
	maxOverruns = 8
	reducedCost = 10_000
	// maxExpressionLength bounds an expression, in code points.
	maxExpressionLength = 20_000
	// maxValues bounds the fields that one application's expressions reach, and the values in one comparison.
	maxValues = 250_000
	// smallOperand is the size, in bytes or values, up to which an operation costs exactly what it does in a cluster.
	smallOperand = 256
)

var (
	errTooManyValues = fmt.Errorf("it reads more than the limit of %d values", maxValues)
	errCost          = fmt.Errorf("it costs more than the limit of %d for one expression (%d once %d applications of a kind have passed that)",
		maxExpressionCost, reducedCost, maxOverruns)
	errTotalCost = fmt.Errorf("the expressions together cost more than the limit of %d", maxApplicationCost)
)

func limits(checked *cel.Ast, cost uint64) []cel.ProgramOption {
	return []cel.ProgramOption{
		cel.CostLimit(cost),
		cel.CostTracking(sizeCosts{}),
		cel.CustomDecoratorV2(decorate),
		linearLoops(checked),
	}
}

// sizeCosts charges for large operands. CEL charges 1 for most operations on a dyn, and for a comparison counts only
// the top level, so a chain of bindings that each double the last would stay within the cost limit for ever.
type sizeCosts struct{}

// CallCost implements interpreter.ActualCostEstimator. It returns nil for CEL's own figure.
func (sizeCosts) CallCost(function, _ string, args []ref.Val, result ref.Val) *uint64 {
	var cost int
	switch function {
	case freeRound:
		return new(uint64(0))
	case overloads.Matches, overloads.Contains:
		return nil
	case operators.Equals, operators.NotEquals, operators.In:
		cost = comparisonSize(function, args)
	case "sum":
		cost = length(args[0])
	case operators.Add:
		if length(result) > maxValues {
			cost = maxExpressionCost
		}
	}
	bytes := 0
	for _, arg := range args {
		switch arg := arg.(type) {
		case types.String:
			bytes += len(arg)
		case types.Bytes:
			bytes += len(arg)
		}
	}
	if cost+bytes <= smallOperand {
		return nil
	}
	return new(uint64(cost + bytes/10))
}

func length(value ref.Val) int {
	list, ok := value.(traits.Lister)
	if !ok {
		return 0
	}
	n, _ := list.Size().(types.Int)
	return int(n)
}

// comparisonSize bounds the values that a comparison visits, and stops counting above maxValues.
func comparisonSize(function string, args []ref.Val) int {
	_, deep := args[0].(traits.Iterable)
	if _, other := args[1].(traits.Iterable); deep && other {
		return countValues(args[1], 0)
	}
	if function == operators.In {
		return length(args[1])
	}
	return 0
}

func countValues(value ref.Val, count int) int {
	count += 1 + len(textOf(value))/smallOperand
	collection, ok := value.(traits.Iterable)
	if !ok {
		return count
	}
	mapping, isMap := value.(traits.Mapper)
	for it := collection.Iterator(); count <= maxValues && it.HasNext() == types.True; {
		item := it.Next()
		if isMap {
			item = mapping.Get(item)
		}
		count = countValues(item, count)
	}
	return count
}

// decorate measures the operands of a comparison before it runs, since costs are charged only afterwards, and lets an
// evaluation see which presets were looked up.
func decorate(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	call, ok := step.(interpreter.InterpretableCall)
	if !ok {
		return step, nil
	}
	switch function := call.Function(); function {
	case operators.Equals, operators.NotEquals, operators.In:
		return interpreter.NewCall(call.ID(), function, call.OverloadID(), call.Args(), func(args ...ref.Val) ref.Val {
			return compare(function, args)
		}), nil
	case presetFunction:
		return presetCall{call}, nil
	default:
		return step, nil
	}
}

func compare(function string, args []ref.Val) ref.Val {
	if comparisonSize(function, args) > maxValues {
		return types.WrapErr(errTooManyValues)
	}
	switch function {
	case operators.Equals:
		return types.Equal(args[0], args[1])
	case operators.NotEquals:
		return types.Bool(types.Equal(args[0], args[1]) != types.True)
	}
	if container, ok := args[1].(traits.Container); ok {
		return container.Contains(args[0])
	}
	return types.MaybeNoSuchOverloadErr(args[1])
}
