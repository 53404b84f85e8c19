package policy

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/resolver"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/topdown/print"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Input is what some rules are evaluated on.
type Input struct {
	// Object is the object evaluated, if it is one. Otherwise About names the input for people.
	Object *manifest.Object
	About  string
	// Size is the number of objects that it stands for, with which the limits grow.
	Size int
	// Value builds input, and File data.conftest.file. Either may be nil, and may be called more than once.
	Value, File func() *ast.Term
}

// Job is one evaluation. Neighbours with the same Input share the values of their helper rules.
type Job struct {
	Rule  *Rule
	Input *Input
	// Query stands in for Rule, and Print for that of the Options.
	Query ast.Body
	Print func(line string)
	// Tracer, if set, is told of each step.
	Tracer topdown.QueryTracer
}

// Outcome is what a Job gave.
type Outcome struct {
	// Values holds one value for each solution, so none if the rule is undefined.
	Values []*ast.Term
	// BuiltinErrors made their expressions undefined, and the evaluation went on.
	BuiltinErrors []topdown.Error
	Err           error
	// Stopped says that a limit ended the evaluation, which Err then says, or kept it from starting. See Set.Stops.
	Stopped bool
}

// Evaluate runs the jobs in turn, each within the limits.
//
// They run on another goroutine, because not every builtin can be interrupted: one that passes a limit is left behind.
// One goroutine and one ticker for all the jobs cost far less than one for each.
func (p *Program) Evaluate(ctx context.Context, jobs []Job) []Outcome {
	outcomes := make([]Outcome, len(jobs))
	for next := 0; next < len(jobs) && ctx.Err() == nil; {
		w := &worker{program: p, jobs: jobs, outcomes: outcomes, current: next, cancel: topdown.NewCancel()}
		next = w.supervise(ctx)
	}
	return outcomes
}

// worker evaluates jobs until it is dismissed.
type worker struct {
	program *Program
	jobs    []Job
	cancel  topdown.Cancel

	mu        sync.Mutex
	outcomes  []Outcome
	current   int
	dismissed bool

	// input is that of the last job, with its value and those of the rules that were evaluated on it.
	input *Input
	value *ast.Term
	cache topdown.VirtualCache
}

// supervise returns the first job that is still to do.
func (w *worker) supervise(ctx context.Context) int {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer w.cancel.Cancel()
	done := make(chan struct{})
	go func() {
		defer close(done)
		w.work(ctx)
	}()
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	watched, budget := -1, budget{}
	for {
		select {
		case <-done:
			return len(w.jobs)
		case <-ctx.Done():
			w.dismiss(-1)
			return len(w.jobs)
		case <-ticker.C:
		}
		w.mu.Lock()
		current := min(w.current, len(w.jobs)-1)
		w.mu.Unlock()
		if current != watched {
			watched, budget = current, newBudget(w.program.set.Timeout, w.jobs[current].Input.Size)
		} else if err := budget.check(); err != nil && w.dismiss(watched) {
			w.outcomes[watched] = Outcome{Err: err, Stopped: true}
			w.program.set.stops.add(w.jobs[watched], err)
			return watched + 1
		}
	}
}

// dismiss keeps the worker from writing any more outcomes, provided that it is still on that job, or job is negative.
func (w *worker) dismiss(job int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dismissed = job < 0 || job == w.current
	return w.dismissed
}

func (w *worker) work(ctx context.Context) {
	for i := w.current; i < len(w.jobs); i++ {
		outcome := Outcome{Stopped: true}
		if !w.program.set.stops.bar(w.jobs[i].Rule) {
			outcome = w.evaluate(ctx, w.jobs[i])
		}
		w.mu.Lock()
		if w.dismissed {
			w.mu.Unlock()
			return
		}
		w.outcomes[i], w.current = outcome, i+1
		w.mu.Unlock()
	}
}

func (w *worker) evaluate(ctx context.Context, job Job) (out Outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			out.Err = fmt.Errorf("panic: %v", cause)
		}
		// What a failed evaluation cached would hide the failure from the next rule.
		if out.Err != nil || len(out.BuiltinErrors) > 0 {
			w.cache = topdown.NewVirtualCache()
		}
	}()
	if job.Input != w.input {
		if w.value, w.cache = nil, topdown.NewVirtualCache(); job.Input.Value != nil {
			w.value = job.Input.Value()
		}
		w.input = job.Input
	}
	p := w.program
	if job.Rule != nil {
		job.Query = p.queries[job.Rule]
	}
	if job.Print == nil {
		job.Print = p.set.Print
	}
	q := topdown.NewQuery(job.Query).WithCompiler(p.compiler).WithStore(p.store).WithTransaction(p.txn).
		WithBuiltins(p.set.host.Builtins).WithBuiltinErrorList(&out.BuiltinErrors).
		WithInput(w.value).WithVirtualCache(w.cache).WithCancel(w.cancel).WithPrintHook(printer(job.Print))
	if job.Tracer != nil {
		q = q.WithQueryTracer(job.Tracer)
	}
	if p.readsFile && job.Input.File != nil {
		q = q.WithResolver(ast.Ref{ast.DefaultRootDocument, ast.StringTerm("conftest"), ast.StringTerm("file")}, provider(job.Input.File))
	}
	out.Err = q.Iter(ctx, func(bindings topdown.QueryResult) error {
		out.Values = append(out.Values, bindings[ResultVar])
		return nil
	})
	return out
}

type printer func(line string)

func (p printer) Print(ctx print.Context, message string) error {
	if p != nil {
		p(errorAt(ctx.Location, "%s", message).Error())
	}
	return nil
}

// provider supplies a part of data for one evaluation. `with` could, but would set the cache aside.
type provider func() *ast.Term

func (p provider) Eval(context.Context, resolver.Input) (resolver.Result, error) {
	return resolver.Result{Value: p().Value}, nil
}
