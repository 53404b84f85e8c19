package cel

import (
	"errors"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/manifest"
)

// MaxCost bounds one evaluation of one expression. The API server allows a validation rule half of it.
const MaxCost = 2_000_000

const bytesPerUnit = 8

// ChargeBytes adds the cost of making that many bytes of output.
func (s *State) ChargeBytes(n int) { s.Spent += int64(n / bytesPerUnit) }

// charge ends the evaluation, in the way that CEL provides, if the cost takes it past its limit.
func (s *State) charge(cost int64) {
	if s.Spent += min(max(cost, 0), MaxCost+1); s.Spent > s.limit {
		panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded, Message: ErrTooCostly.Error()})
	}
}

// weightOf is the cost of one turn of a loop, apart from the arguments of its calls.
func weightOf(body ast.Expr) int64 {
	const mapWeight = 24 // A Go map takes hundreds of bytes.
	var weight int64
	ast.PostOrderVisit(body, ast.NewExprVisitor(func(e ast.Expr) {
		if weight++; e.Kind() == ast.MapKind {
			weight += mapWeight
		}
	}))
	return weight
}

// admit charges for a call before it is made. It returns the call's result if that is already decided: pending, or
// refused.
func (s *State) admit(function string, args []ref.Val) ref.Val {
	for _, arg := range args {
		if types.IsUnknown(arg) {
			return arg
		}
	}
	for i, arg := range args {
		switch depthRead(function, i, arg) {
		case surface:
			if collection, ok := arg.(traits.Sizer); ok {
				s.charge(sizeOf(collection))
			}
		case contents:
			if pending := s.inspect(arg); pending != nil {
				return pending
			}
		default:
		}
	}
	s.charge(surcharge(function, args))
	if s.Target != nil {
		if stop := s.Target.undecided(function, args); stop != nil {
			return stop
		}
	}
	if function == "quantity" || function == "isQuantity" {
		// Kubernetes' parser takes minutes over an absurd exponent.
		if _, err := quantity.Parse(asString(args[0])); err != nil && !errors.Is(err, quantity.ErrSyntax) {
			if function == "isQuantity" {
				return types.False
			}
			return types.WrapErr(err)
		}
	}
	return nil
}

// depth is how much of an argument a function reads.
type depth int

const (
	nothing depth = iota
	// surface is the items of a collection, but not what is in them.
	surface
	contents
)

func depthRead(function string, position int, arg ref.Val) depth {
	_, isMap := arg.(traits.Mapper)
	switch arg.(type) {
	case traits.MutableLister, traits.MutableMapper: // The accumulator of a macro, which grows in place.
		return nothing
	case traits.Lister, traits.Mapper, *types.Optional:
	default:
		return contents
	}
	switch function {
	case "size", "dyn", "type", "optional.of", "optional.ofNonZeroValue", "hasValue", "value", "first", "last":
		return nothing
	case operators.In:
		if position == 1 && isMap {
			return nothing
		}
	case ordered, operators.Add, "merge", "cel.@mapInsert", "slice", "reverse", "optional.unwrap", "unwrapOpt",
		"lists.setAtIndex", "lists.insertAtIndex", "lists.removeAtIndex":
		return surface
	case "@sortByAssociatedKeys":
		if position == 0 {
			return surface
		}
	case toOpenAPI:
		if position == 1 {
			return nothing
		}
	}
	return contents
}

// inspect charges for all that is in a value, and returns the first pending part of it.
func (s *State) inspect(val ref.Val) ref.Val {
	switch val := val.(type) {
	case *types.Unknown:
		return val
	case types.String:
		s.charge(int64(len(val) / bytesPerUnit))
	case types.Bytes:
		s.charge(int64(len(val) / bytesPerUnit))
	case *types.Optional:
		if val.HasValue() {
			return s.inspect(val.GetValue())
		}
	case traits.Lister:
		s.charge(sizeOf(val))
		for items := val.Iterator(); items.HasNext() == types.True; {
			if pending := s.inspect(items.Next()); pending != nil {
				return pending
			}
		}
	case traits.Mapper:
		return s.inspectMap(val)
	}
	return nil
}

func (s *State) inspectMap(m traits.Mapper) ref.Val {
	if o, ok := m.(*object); ok && o.value.Kind() == manifest.Map {
		s.charge(int64(o.value.Size() / bytesPerUnit))
		if source, pending := o.value.FirstPending(); pending && s.Target == nil {
			return unknown(source)
		}
		return nil
	}
	s.charge(2 * sizeOf(m))
	for _, key := range sortedKeys(m) {
		s.inspect(key)
		if pending := s.inspect(m.Get(key)); pending != nil {
			return pending
		}
	}
	return nil
}

// surcharge is the cost of the functions whose work or result can be much larger than their arguments.
func surcharge(function string, args []ref.Val) int64 {
	size := func(i int) int64 {
		if i >= len(args) {
			return 0
		}
		switch arg := args[i].(type) {
		case types.Int:
			return int64(arg)
		case types.String:
			return int64(len(arg))
		case traits.Sizer:
			return sizeOf(arg)
		default:
			return 0
		}
	}
	switch function {
	case "lists.range", SeededString, "json.unmarshal", "json.marshal":
		return size(0)
	case "split":
		return int64(strings.Count(asString(args[0]), asString(args[1])))
	case "replace":
		return int64(strings.Count(asString(args[0]), asString(args[1]))) * size(2) / bytesPerUnit
	case "join":
		return size(0) * size(1) / bytesPerUnit
	case "distinct":
		return size(0) * size(0) / bytesPerUnit
	case "sets.contains", "sets.equivalent", "sets.intersects":
		return size(0) * size(1) / bytesPerUnit
	case "indexOf", "lastIndexOf":
		return size(0) * int64(len(asString(args[1]))) / (bytesPerUnit * bytesPerUnit)
	case "matches", "find", "findAll":
		// The pattern is compiled at each call, and a repeat such as {100} multiplies its size.
		const repeatWeight = 100
		pattern := size(1) + repeatWeight*int64(strings.Count(asString(args[1]), "{"))
		return pattern + size(0)*pattern/(bytesPerUnit*bytesPerUnit)
	default:
		return 0
	}
}
