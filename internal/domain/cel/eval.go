package cel

import (
	"errors"
	"fmt"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// Variables gives an expression its variables.
type Variables interface {
	// Variable returns the value of a name.
	Variable(name string) (Value, bool)
	// Dependencies returns the values of the nodes that the current one depends on.
	Dependencies() []Value
}

// State is one sequence of evaluations, and the values made for them. It is not safe for concurrent use.
type State struct {
	// Spent is the cost so far. A unit is about one step of evaluation, or bytesPerUnit bytes of a string.
	Spent int64
	// Marks gathers the marks of all that is read. Clear it before an evaluation to learn that one's.
	Marks Marks
	// Allowance, if above zero, is the Spent at which an evaluation ends although it has cost less than MaxCost.
	Allowance int64
	// Target is nil except for a declaration.
	Target *Target
	vars   Variables
	limit  int64
	// exact is set during PackExact.
	exact bool
}

// ErrTooCostly ends an evaluation that passes MaxCost.
var ErrTooCostly = fmt.Errorf("it costs more than the limit of %d steps", MaxCost)

// MissingError is the kind of failure that controllers take for data that has yet to arrive.
type MissingError struct {
	// Key is the key that a map lacks, if it was a key.
	Key     string
	message string
}

func (e *MissingError) Error() string { return e.message }

// Eval evaluates an expression that has no faults. A result that is pending is no error.
func (s *State) Eval(e *Expression, vars Variables) (Value, error) {
	if e.program == nil {
		return Value{}, errors.New("it did not compile")
	}
	program, err := e.program()
	if err != nil {
		return Value{}, err
	}
	s.vars, s.limit = vars, s.Spent+MaxCost
	if s.Allowance > 0 {
		s.limit = min(s.limit, s.Allowance)
	}
	s.Spent += int64(len(e.Calls) + len(e.Uses))
	val, _, err := program.Eval((*activation)(s))
	if err == nil {
		return Value{val: val}, nil
	}
	if s.Spent > s.limit {
		s.Spent = s.limit
		return Value{}, ErrTooCostly
	}
	if _, deliberate := errors.AsType[*FailError](err); deliberate {
		return Value{}, err
	}
	// The controllers, too, go by the text.
	for _, text := range []string{"no such key", "no such field", "no such attribute", "index out of bounds"} {
		if strings.Contains(err.Error(), text) {
			_, key, _ := strings.Cut(err.Error(), "no such key: ")
			return Value{}, &MissingError{Key: key, message: err.Error()}
		}
	}
	return Value{}, err
}

// Names that no expression can hold: the variable by which a call finds its State, and the functions that plan inserts.
const (
	stateName = "@state"
	// ordered wraps the range of a comprehension, and step its condition.
	ordered = "@ordered"
	step    = "@step"
	// present wraps a lifecycle call that has a default.
	present = "@present"
)

type activation State

// ResolveName implements interpreter.Activation.
func (a *activation) ResolveName(name string) (any, bool) {
	if name == stateName {
		return (*State)(a), true
	}
	v, ok := a.vars.Variable(name)
	a.Marks |= v.Marks
	return v.val, ok
}

// Parent implements interpreter.Activation.
func (a *activation) Parent() interpreter.Activation { return nil }

// plan turns a checked tree into a program in which every call and every turn of a loop goes through call.
func (env *Env) plan(tree *ast.AST) (cel.Program, error) {
	factory, id := ast.NewExprFactory(), ast.MaxID(tree)
	weights := map[int64]int64{}
	wrap := func(function string, e ast.Expr) ast.Expr {
		id++
		return factory.NewCall(id, function, e)
	}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch {
		case e.Kind() == ast.ComprehensionKind:
			c := e.AsComprehension()
			condition := wrap(step, c.LoopCondition())
			weights[condition.ID()] = weightOf(c.LoopStep())
			e.SetKindCase(factory.NewComprehensionTwoVar(e.ID(), wrap(ordered, c.IterRange()), c.IterVar(), c.IterVar2(),
				c.AccuVar(), c.AccuInit(), condition, c.LoopStep(), c.Result()))
		case isLifecycleDefault(e):
			e.SetKindCase(factory.NewMemberCall(e.ID(), "orValue", wrap(present, e.AsCall().Target()), e.AsCall().Args()...))
		}
	}))
	return env.base.PlanProgram(tree, cel.CustomDecoratorV2(func(i interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		planned, ok := i.(interpreter.InterpretableCall)
		if !ok {
			return i, nil
		}
		c := &call{id: i.ID(), function: planned.Function(), args: planned.Args(), weight: weights[i.ID()]}
		if c.binding = env.bindings[planned.OverloadID()]; c.binding == nil {
			c.binding = env.bindings[c.function]
		}
		if c.binding != nil && c.binding.NonStrict {
			return i, nil
		}
		return c, nil
	}))
}

// call replaces CEL's own evaluation of a function, in order to see the arguments first. CEL counts a call's cost
// only when it has returned, by which time one replace() can have asked for terabytes; and its libraries would take
// a pending value inside a list or map for data.
type call struct {
	id       int64
	function string
	args     []interpreter.InterpretableV2
	binding  *functions.Overload
	weight   int64
}

// ID implements interpreter.Interpretable.
func (c *call) ID() int64 { return c.id }

// Eval implements interpreter.Interpretable.
func (c *call) Eval(vars interpreter.Activation) ref.Val { return c.Exec(interpreter.AsFrame(vars)) }

// Exec implements interpreter.InterpretableV2.
func (c *call) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	found, _ := frame.ResolveName(stateName)
	s := found.(*State)
	switch c.function {
	case step:
		s.charge(c.weight)
		return c.args[0].Exec(frame)
	case shared:
		return c.shared(s, frame)
	case narrowed:
		return c.narrowed(s, frame)
	case ready, updated:
		return lifecycle(c.function, c.args[0].Exec(frame))
	case dependencies:
		list := ListOf(s.vars.Dependencies())
		s.Marks |= list.Marks
		return list.val
	}
	args := make([]ref.Val, len(c.args))
	for i, arg := range c.args {
		if args[i] = arg.Exec(frame); types.IsError(args[i]) {
			return args[i]
		}
	}
	if stop := s.admit(c.function, args); stop != nil {
		return stop
	}
	return c.invoke(s, args)
}

// lifecycle answers for the steady state, in which every node is ready and every included one is updated.
func lifecycle(function string, node ref.Val) ref.Val {
	u, isUnknown := node.(*types.Unknown)
	switch {
	case types.IsError(node), function == updated && isUnknown && u.IDs()[0] == undecidedID:
		return node
	default:
		return types.Bool(function == ready || node != types.OptionalNone)
	}
}

func (c *call) invoke(s *State, args []ref.Val) ref.Val {
	switch c.function {
	case operators.Equals:
		return types.Equal(args[0], args[1])
	case operators.NotEquals:
		return types.Bool(types.Equal(args[0], args[1]) != types.True)
	case present:
		return types.OptionalOf(args[0])
	case lookupFunction:
		return s.lookup(args[0])
	case toOpenAPI:
		return s.toOpenAPI(args[0])
	case SchemaToOpenAPI:
		return s.schemaToOpenAPI(args)
	case ordered:
		if m, ok := args[0].(traits.Mapper); ok {
			return orderedMap{m}
		}
		return args[0]
	}
	b := c.binding
	switch {
	case b == nil || b.OperandTrait != 0 && !args[0].Type().HasTrait(b.OperandTrait):
		if len(args) > 0 && args[0].Type().HasTrait(traits.ReceiverType) {
			return args[0].(traits.Receiver).Receive(c.function, "", args[1:])
		}
	case len(args) == 1 && b.Unary != nil:
		return b.Unary(args[0])
	case len(args) == 2 && b.Binary != nil:
		return b.Binary(args[0], args[1])
	case b.Function != nil:
		return b.Function(args...)
	}
	return types.NewErr("no such overload: %s", c.function)
}

// orderedMap is a map that a macro visits by sorted key.
type orderedMap struct{ traits.Mapper }

// Iterator implements traits.Iterable.
func (m orderedMap) Iterator() traits.Iterator {
	return types.NewRefValList(types.DefaultTypeAdapter, sortedKeys(m.Mapper)).Iterator()
}
