// Package engine takes one target's objects through the Rego phases and gathers the report.
package engine

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/domain/placement"
	"github.com/manifest-audit/audit/internal/engine/policy"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

// evaluatorVariable, set to opa, turns the fast path off.
const evaluatorVariable = "AUDIT_EVALUATOR"

// Options configure an Engine.
type Options struct {
	// Workers bounds the evaluations that run at once for one target. Zero means one per processor.
	Workers int
	// Policies is the user's own Rego. With no paths, nothing of it is loaded.
	Policies policy.Options
	// AllowIdle accepts policies of which no rule would run, for a caller that audits nothing.
	AllowIdle bool
}

// Target is one cluster's input.
type Target struct {
	// Name is "default" if empty, and so is Namespace, which is for the objects that have none.
	Name      string
	Namespace string
	// Criteria are the AICR criteria that a snapshot cannot tell.
	Criteria map[string]string
	// NodePools, if there are any, say that no other node will come.
	NodePools []placement.Pool
	Input     manifest.Input
	// Level, if set, returns the level that the user gives a rule, or "".
	Level func(rule string) finding.Level
	// Renders keeps in a Side what its Rendered method needs.
	Renders bool
	// awaitsBase leaves the rules that read the base to AuditChange.
	awaitsBase bool
	// wantsCharges asks what each object is charged, and leaves out the user's rules.
	wantsCharges bool
}

// Engine holds the policies. Several targets may use it at once.
type Engine struct {
	workers int
	library *library
	rules   map[string]finding.Rule
	// plans holds the plan for each set of modules.
	plans once.Results[string, *plan]
	// interpretOnly turns the fast path off.
	interpretOnly bool
	// user is nil unless there are policies of the user's.
	user *userPolicies
	// tracer, if set, is told of each step that OPA's evaluator takes in our own policies.
	tracer topdown.QueryTracer
}

// New reads the metadata of our policies, and compiles the user's. Ours are compiled later, when it is known which of
// them a target needs.
func New(opts Options) (*Engine, error) {
	lib, err := embeddedLibrary()
	if err != nil {
		return nil, err
	}
	e := withLibrary(lib, opts)
	if len(opts.Policies.Paths) == 0 {
		return e, nil
	}
	if e.user, err = e.loadPolicies(opts.Policies, policy.Host{}); err == nil && !opts.AllowIdle {
		err = e.user.whole.CheckUse()
	}
	if err != nil {
		return nil, err
	}
	return e, nil
}

func withLibrary(lib *library, opts Options) *Engine {
	e := &Engine{workers: cmp.Or(opts.Workers, runtime.GOMAXPROCS(0)), library: lib, rules: map[string]finding.Rule{}}
	e.interpretOnly = os.Getenv(evaluatorVariable) == "opa"
	for _, m := range lib.modules {
		if id := m.ruleID(); id != "" {
			e.rules[id] = m.rule()
		}
	}
	return e
}

// Rules returns every rule, sorted by id.
func (e *Engine) Rules() []finding.Rule {
	rules := make([]finding.Rule, 0, len(e.rules))
	for _, rule := range e.rules {
		rules = append(rules, rule)
	}
	slices.SortFunc(rules, func(a, b finding.Rule) int { return strings.Compare(a.ID, b.ID) })
	return rules
}

// Audit evaluates a target. What is wrong with its input is in the report; an error means that the job could not be done.
func (e *Engine) Audit(ctx context.Context, target Target) (*finding.Report, error) {
	r, err := e.run(ctx, target, false)
	if err != nil {
		return nil, err
	}
	report := r.report()
	report.Pricer = r.pricer(ctx)
	r.results = results{}
	return report, nil
}

// Render is Audit that also returns the objects as the cluster will see them: expanded, defaulted, with sidecars
// injected, and with the values of Secrets hidden. Those of a snapshot are left out.
func (e *Engine) Render(ctx context.Context, target Target) ([]manifest.Value, *finding.Report, error) {
	r, err := e.run(ctx, target, true)
	if err != nil {
		return nil, nil, err
	}
	return r.rendered(), r.report(), nil
}
