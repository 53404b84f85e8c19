package cel

import (
	"slices"
	"strconv"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

// A declaration is evaluated for each of thousands of instances, and a lookup can return thousands of objects. Two
// rewrites keep that from being quadratic. What is the same for every instance is evaluated once. A macro that searches
// such a list with == is given only the items that an index says can match.
const (
	// shared wraps a term that is the same in every evaluation.
	shared = "@shared"
	// narrowed has a shared list, the name of the macro's variable, and then pairs of a key and the value sought.
	narrowed = "@narrowed"
)

// maxSharedCost bounds all that one Target's evaluations share.
const maxSharedCost = 10 * MaxCost

type sharer struct {
	factory ast.ExprFactory
	lastID  int64
	// constants are the variables that never change, and varying the other variables and those of the enclosing macros.
	constants, varying []string
}

func share(tree *ast.AST, vars []Var) {
	s := &sharer{factory: ast.NewExprFactory(), lastID: ast.MaxID(tree)}
	for _, v := range vars {
		if v.Constant {
			s.constants = append(s.constants, v.Name)
		} else {
			s.varying = append(s.varying, v.Name)
		}
	}
	s.rewrite(ast.NavigateAST(tree))
}

func (s *sharer) nextID() int64 {
	s.lastID++
	return s.lastID
}

func (s *sharer) rewrite(e ast.NavigableExpr) {
	switch {
	case e.Kind() != ast.IdentKind && e.Kind() != ast.SelectKind && s.isShared(e):
		inner := s.factory.CopyExpr(e)
		// The checker's overload stays with the inner term's id.
		e.SetKindCase(s.factory.NewIdent(0, shared))
		e.RenumberIDs(func(int64) int64 { return s.nextID() })
		e.SetKindCase(s.factory.NewCall(e.ID(), shared, inner))
	case e.Kind() == ast.ComprehensionKind:
		s.rewriteLoop(e)
	default:
		for _, child := range e.Children() {
			s.rewrite(child)
		}
	}
}

func (s *sharer) rewriteLoop(e ast.NavigableExpr) {
	loop, children := e.AsComprehension(), e.Children()
	const outerTerms = 2 // The range and the accumulator's start cannot see the macro's variables.
	var pairs []ast.Expr
	if s.isShared(children[0]) && !loop.HasIterVar2() {
		pairs = s.equalities(conditionOf(loop), loop.IterVar())
	}
	outer := len(s.varying)
	for i, child := range children {
		if i == outerTerms {
			s.varying = append(s.varying, loop.IterVar(), loop.IterVar2(), loop.AccuVar())
		}
		s.rewrite(child)
	}
	s.varying = s.varying[:outer]
	if len(pairs) == 0 {
		return
	}
	args := append([]ast.Expr{loop.IterRange(), s.factory.NewLiteral(s.nextID(), types.String(loop.IterVar()))}, pairs...)
	e.SetKindCase(s.factory.NewComprehension(e.ID(), s.factory.NewCall(s.nextID(), narrowed, args...), loop.IterVar(),
		loop.AccuVar(), loop.AccuInit(), loop.LoopCondition(), loop.LoopStep(), loop.Result()))
}

// isShared reports whether a term reads a lookup or a constant, and nothing that varies.
func (s *sharer) isShared(e ast.Expr) bool {
	if readsAny(e, s.varying...) {
		return false
	}
	looksUp := false
	ast.PostOrderVisit(e, ast.NewExprVisitor(func(term ast.Expr) { looksUp = looksUp || term.AsCall().FunctionName() == lookupFunction }))
	return looksUp || readsAny(e, s.constants...)
}

// readsAny reports whether one of the names is free in a term.
func readsAny(e ast.Expr, names ...string) bool {
	reads := func(term ast.Expr) bool { return readsAny(term, names...) }
	switch e.Kind() {
	case ast.IdentKind:
		return slices.Contains(names, e.AsIdent())
	case ast.SelectKind:
		return reads(e.AsSelect().Operand())
	case ast.CallKind:
		return e.AsCall().IsMemberFunction() && reads(e.AsCall().Target()) || slices.ContainsFunc(e.AsCall().Args(), reads)
	case ast.ListKind:
		return slices.ContainsFunc(e.AsList().Elements(), reads)
	case ast.MapKind:
		return slices.ContainsFunc(e.AsMap().Entries(), func(entry ast.EntryExpr) bool {
			return reads(entry.AsMapEntry().Key()) || reads(entry.AsMapEntry().Value())
		})
	case ast.StructKind:
		return slices.ContainsFunc(e.AsStruct().Fields(), func(field ast.EntryExpr) bool { return reads(field.AsStructField().Value()) })
	case ast.ComprehensionKind:
		loop := e.AsComprehension()
		free := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return name == loop.IterVar() || name == loop.IterVar2() || name == loop.AccuVar()
		})
		return reads(loop.IterRange()) || reads(loop.AccuInit()) || readsAny(loop.LoopStep(), free...) || readsAny(loop.Result(), free...)
	default:
		return false
	}
}

// conditionOf returns the test without which an item changes nothing in filter, map, exists or exists_one, or else nil.
func conditionOf(loop ast.ComprehensionExpr) ast.Expr {
	step := loop.LoopStep().AsCall()
	switch args := step.Args(); {
	case step.FunctionName() == operators.Conditional && args[2].AsIdent() == loop.AccuVar():
		return args[0]
	case step.FunctionName() == operators.LogicalOr && args[0].AsIdent() == loop.AccuVar():
		return args[1]
	default:
		return nil
	}
}

// equalities returns the two sides of each == that a condition requires between a key of the item and something else.
func (s *sharer) equalities(condition ast.Expr, item string) []ast.Expr {
	if condition == nil {
		return nil
	}
	args := condition.AsCall().Args()
	switch condition.AsCall().FunctionName() {
	case operators.LogicalAnd:
		return append(s.equalities(args[0], item), s.equalities(args[1], item)...)
	case operators.Equals:
		others := slices.DeleteFunc(slices.Clone(s.varying), func(name string) bool { return name == item })
		for i, key := range args {
			if sought := args[1-i]; readsAny(key, item) && !readsAny(key, others...) && !readsAny(sought, item) {
				return []ast.Expr{s.factory.CopyExpr(key), s.factory.CopyExpr(sought)}
			}
		}
	}
	return nil
}

// once does shared work, which is charged to no one evaluation.
func (s *State) once(work func()) {
	t := s.Target
	spent, limit, standsIn := s.Spent, s.limit, t.StandsIn
	s.limit, t.StandsIn = spent+maxSharedCost-t.sharedCost, nil
	defer func() {
		t.sharedCost += s.Spent - spent
		t.StandsIn = standsIn
		s.Spent, s.limit = spent, limit
		if t.sharedCost > maxSharedCost {
			s.charge(MaxCost + 1)
		}
	}()
	work()
}

func (c *call) shared(s *State, frame *interpreter.ExecutionFrame) ref.Val {
	t := s.Target
	if t.results == nil {
		t.results = map[*call]ref.Val{}
	}
	if t.results[c] == nil {
		s.once(func() { t.results[c] = c.args[0].Exec(frame) })
	}
	return t.results[c]
}

// index has the positions of a list's items by their keys. One whose key fails is left to the macro, which may fail too.
type index struct {
	positions map[string][]int
	unkeyed   []int
}

func (c *call) narrowed(s *State, frame *interpreter.ExecutionFrame) ref.Val {
	const firstKey, firstSought = 2, 3
	all := c.args[0].Exec(frame)
	list, isList := all.(traits.Lister)
	sought, isKey := c.key(firstSought, frame)
	if !isList || !isKey {
		return all
	}
	t := s.Target
	if t.indexes == nil {
		t.indexes = map[*call]*index{}
	}
	if t.indexes[c] == nil {
		s.once(func() {
			built, item := &index{positions: map[string][]int{}}, &binding{name: asString(c.args[1].Exec(frame))}
			inner := frame.Push(item)
			defer inner.Pop()
			for i := range int(sizeOf(list)) {
				item.value = list.Get(types.Int(i))
				if key, ok := c.key(firstKey, inner); ok {
					built.positions[key] = append(built.positions[key], i)
				} else {
					built.unkeyed = append(built.unkeyed, i)
				}
			}
			t.indexes[c] = built
		})
	}
	positions := slices.Concat(t.indexes[c].positions[sought], t.indexes[c].unkeyed)
	s.charge(int64(len(positions)))
	slices.Sort(positions)
	items := make([]ref.Val, len(positions))
	for i, position := range positions {
		items[i] = list.Get(types.Int(position))
	}
	return types.NewRefValList(types.DefaultTypeAdapter, items)
}

// key joins the values of every other argument from the first. Only strings are told apart. It is false if one fails.
func (c *call) key(first int, frame *interpreter.ExecutionFrame) (string, bool) {
	var key []byte
	for i := first; i < len(c.args); i += 2 {
		switch value := held(c.args[i].Exec(frame)).(type) {
		case types.String:
			key = strconv.AppendQuote(key, string(value))
		case *types.Err:
			return "", false
		default:
			key = append(key, '?')
		}
	}
	return string(key), true
}

// binding is an activation with one variable.
type binding struct {
	name  string
	value ref.Val
}

// ResolveName implements interpreter.Activation.
func (b *binding) ResolveName(name string) (any, bool) { return b.value, name == b.name }

// Parent implements interpreter.Activation.
func (b *binding) Parent() interpreter.Activation { return nil }
