// Package direct is a fast path in front of OPA's evaluator, for the built-in policies.
//
// OPA parses and compiles the Rego, and supplies the values and the builtins. Its compiler leaves each rule body in a
// safe order, so which variables are bound at each step is known beforehand. This package uses that to turn a body into
// Go closures once, with variables in slots and references resolved, where OPA's evaluator unifies and looks up names at
// every step.
//
// It covers the Rego that the built-in policies use, and refuses the rest (`with`, rules with several variables in their
// head, builtins that read the clock or yield several results). OPA's evaluator has the last word: on any error, here or
// at run time, the caller evaluates with that instead. Tests hold the two equal.
package direct

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/topdown/builtins"
)

// ErrUnsupported is wrapped by the error for Rego that only OPA's evaluator can run.
var ErrUnsupported = errors.New("not supported by the fast path")

// Program translates the rules of a compiler as they are asked for. It is safe for concurrent use.
type Program struct {
	rules    *ast.TreeNode
	data     *ast.Term
	builtins map[string]*topdown.Builtin

	mutex     sync.Mutex
	input     field
	documents map[*ast.TreeNode]*field
	functions map[*ast.TreeNode]function
	// cached counts the documents and fields, each of which has a slot in an evaluation's cache.
	cached int
}

// New takes a compiler's tree of rules, the base data, and the builtins that are not OPA's own.
func New(rules *ast.TreeNode, data *ast.Term, custom map[string]*topdown.Builtin) *Program {
	return &Program{
		rules: rules, data: data, builtins: custom,
		input:     field{value: func(ev *evaluation, _ frame) *ast.Term { return ev.input }},
		documents: map[*ast.TreeNode]*field{}, functions: map[*ast.TreeNode]function{},
	}
}

// Query evaluates some documents together, so that what they share is evaluated once. It is safe for concurrent use.
type Query struct {
	documents []value
	cached    int
	idle      sync.Pool
}

// failure is what a panic carries from deep in a translation or an evaluation to its caller.
type failure struct{ error }

func unsupported(what any) failure { return failure{fmt.Errorf("%w: %v", ErrUnsupported, what)} }

// catch also stops a panic in a builtin, which OPA's evaluator will then meet and report.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.error
	default:
		*err = fmt.Errorf("panic: %v", cause)
	}
}

// Query translates the documents at the given constant references into data, and everything that they use.
func (p *Program) Query(refs []ast.Ref) (q *Query, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	defer catch(&err)
	documents := make([]value, len(refs))
	for i, ref := range refs {
		documents[i] = p.newScope().value(ast.NewTerm(ref))
	}
	return &Query{documents: documents, cached: p.cached}, nil
}

// Eval returns each document's value, or nil where it is undefined. A builtin's error is an error.
func (q *Query) Eval(ctx context.Context, input *ast.Term) (values []*ast.Term, err error) {
	defer catch(&err)
	ev, _ := q.idle.Get().(*evaluation)
	if ev == nil {
		ev = &evaluation{cache: make([]cached, q.cached)}
		ev.context = topdown.BuiltinContext{Metrics: metrics.NoOp(), Cache: builtins.Cache{}}
		ev.keep = func(result *ast.Term) error { ev.result = result; return nil }
	}
	ev.input, ev.context.Context = input, ctx
	results := make([]*ast.Term, len(q.documents))
	for i, document := range q.documents {
		results[i] = document(ev, nil)
	}
	ev.reset()
	q.idle.Put(ev)
	return results, nil
}

// evaluation is the state of one Eval.
type evaluation struct {
	input *ast.Term
	cache []cached
	// slots is a stack of frames, and gathered a stack of the results of the rules and comprehensions in progress.
	slots    []*ast.Term
	gathered []*ast.Term

	context topdown.BuiltinContext
	// keep stores what a builtin yields in result.
	keep   func(*ast.Term) error
	result *ast.Term
}

type cached struct {
	value *ast.Term
	done  bool
}

// reset lets go of every value, so that an idle evaluation keeps none alive.
func (ev *evaluation) reset() {
	clear(ev.cache)
	clear(ev.slots[:cap(ev.slots)])
	clear(ev.gathered[:cap(ev.gathered)])
	clear(ev.context.Cache)
	ev.input, ev.result, ev.context.Context = nil, nil, nil
}

// frame holds the variables of one rule.
type frame []*ast.Term

// push makes a frame. If the stack has to grow, the frames below stay valid in the memory that it leaves.
func (ev *evaluation) push(size int) frame {
	top := len(ev.slots)
	if top+size > cap(ev.slots) {
		ev.slots = make([]*ast.Term, top, 2*(top+size))
	}
	ev.slots = ev.slots[:top+size]
	return ev.slots[top : top+size : top+size]
}

func (ev *evaluation) pop(f frame) { ev.slots = ev.slots[:len(ev.slots)-len(f)] }

// take removes what was gathered since the stack had that height. The result is valid until more is gathered.
func (ev *evaluation) take(height int) []*ast.Term {
	taken := ev.gathered[height:]
	ev.gathered = ev.gathered[:height]
	return taken
}

// A value computes a term whose variables are all bound. It returns nil for undefined.
type value func(*evaluation, frame) *ast.Term

// A goal runs the rest of a body once for each solution. It returns true to ask for no more solutions.
type goal func(*evaluation, frame) (stop bool)

// A function returns nil for undefined.
type function func(ev *evaluation, args []*ast.Term) *ast.Term
