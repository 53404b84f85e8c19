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
	// maxKindCost bounds the applications of one kind together, counting what each costs beyond freeCost. It is about
	// a second of work, where thousands of applications could otherwise take a tenth of a second each.
	maxKindCost = 10 * maxExpressionCost
	freeCost    = 10_000
	// cheapCost stands for each of the other limits in an application's first try, which is all that ordinary ones
	// need, and all that any gets once maxKindCost is spent.
	cheapCost = 5_000
	// maxExpressionLength bounds an expression, in code points.
	maxExpressionLength = 20_000
	// maxValues bounds the fields that one application's expressions reach, and the values in one comparison.
	maxValues = 250_000
	// smallOperand is the size, in bytes or values, up to which an operation costs exactly what it does in a cluster.
	smallOperand = 256
)

var (
	errTooManyValues = fmt.Errorf("it reads more than the limit of %d values", maxValues)
	errCost          = fmt.Errorf("it costs more than the limit of %d for one expression", maxExpressionCost)
	errTotalCost     = fmt.Errorf("the expressions together cost more than the limit of %d", maxApplicationCost)
	errKindCost      = fmt.Errorf("it costs more than %d, and earlier applications of its kind have used up their limit of %d together",
		cheapCost, maxKindCost)
)

// bounds are the limits of one evaluation.
type bounds struct {
	expression, application uint64
	values                  int
}

func fullBounds() bounds  { return bounds{maxExpressionCost, maxApplicationCost, maxValues} }
func cheapBounds() bounds { return bounds{cheapCost, cheapCost, cheapCost} }

func (b bounds) options(checked *cel.Ast) []cel.ProgramOption {
	return []cel.ProgramOption{
		cel.CostLimit(b.expression),
		cel.CostTracking(b),
		cel.CustomDecoratorV2(b.decorate),
		linearLoops(checked),
	}
}

// CallCost implements interpreter.ActualCostEstimator, and returns nil for CEL's own figure.
//
// It charges for large operands. CEL charges 1 for most operations on a dyn, and for a comparison counts only the top
// level, so a chain of bindings that each double the last would stay within the cost limit for ever.
func (b bounds) CallCost(function, _ string, args []ref.Val, result ref.Val) *uint64 {
	var cost int
	switch function {
	case freeRound:
		return new(uint64(0))
	case overloads.Matches, overloads.Contains:
		return nil
	case operators.Equals, operators.NotEquals, operators.In:
		cost = b.comparisonSize(function, args)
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

// comparisonSize bounds the values that a comparison visits, and stops counting above the limit.
func (b bounds) comparisonSize(function string, args []ref.Val) int {
	_, deep := args[0].(traits.Iterable)
	if _, other := args[1].(traits.Iterable); deep && other {
		return b.countValues(args[1], 0)
	}
	if function == operators.In {
		return length(args[1])
	}
	return 0
}

func (b bounds) countValues(value ref.Val, count int) int {
	count += 1 + len(textOf(value))/smallOperand
	collection, ok := value.(traits.Iterable)
	if !ok {
		return count
	}
	mapping, isMap := value.(traits.Mapper)
	for it := collection.Iterator(); count <= b.values && it.HasNext() == types.True; {
		item := it.Next()
		if isMap {
			item = mapping.Get(item)
		}
		count = b.countValues(item, count)
	}
	return count
}

// decorate measures the operands of a comparison before it runs, since costs are charged only afterwards, and lets an
// evaluation see which presets were looked up and what was multiplied.
func (b bounds) decorate(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	call, ok := step.(interpreter.InterpretableCall)
	if !ok {
		return step, nil
	}
	switch function := call.Function(); function {
	case operators.Equals, operators.NotEquals, operators.In:
		return interpreter.NewCall(call.ID(), function, call.OverloadID(), call.Args(), func(args ...ref.Val) ref.Val {
			return b.compare(function, args)
		}), nil
	case presetFunction:
		return presetCall{call}, nil
	case mulFunction:
		return mulCall{call}, nil
	default:
		return step, nil
	}
}

func (b bounds) compare(function string, args []ref.Val) ref.Val {
	if b.comparisonSize(function, args) > b.values {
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
