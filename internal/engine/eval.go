package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/builtins"
	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/engine/policy"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// ErrUndefined is the error of a query that has no value.
var ErrUndefined = errors.New("the query is undefined")

// Eval returns the value of a query's last expression, with our builtins and library and the user's policies. If the query has several
// solutions, it returns the list of their values. An absent input leaves input undefined.
func (e *Engine) Eval(ctx context.Context, query string, input manifest.Value) (manifest.Value, error) {
	body, err := bindResult(query)
	if err != nil {
		return manifest.Value{}, err
	}
	values, err := e.solve(e.testEnv(ctx).Attach(ctx), body, mentionsIn(body), input)
	switch {
	case err != nil:
		return manifest.Value{}, err
	case len(values) == 0:
		return manifest.Value{}, ErrUndefined
	case len(values) == 1:
		return term.ToValue(values[0])
	default:
		return term.ToValue(ast.ArrayTerm(values...))
	}
}

// bindResult parses a query, and makes its last expression bind resultVar.
func bindResult(query string) (ast.Body, error) {
	body, err := parseQuery(query)
	if err != nil {
		return nil, err
	}
	last := body[len(body)-1]
	var value *ast.Term
	switch terms := last.Terms.(type) {
	case *ast.Term:
		value = terms
	case []*ast.Term:
		value = ast.CallTerm(terms...)
	}
	if value == nil || last.Negated || last.IsAssignment() || last.IsEquality() {
		body.Append(ast.Equality.Expr(ast.VarTerm(resultVar), ast.BooleanTerm(true)))
	} else {
		last.Terms = ast.Equality.Expr(ast.VarTerm(resultVar), value).Terms
	}
	return body, nil
}

// solve evaluates a query as a rule of the user's would be, within the limits of a test.
func (e *Engine) solve(ctx context.Context, body ast.Body, mentions []string, input manifest.Value) ([]*ast.Term, error) {
	u := e.user
	if u == nil {
		var err error
		if u, err = e.loadPolicies(policy.Options{}, policy.Host{}); err != nil {
			return nil, err
		}
	}
	mentions = slices.Concat(mentions, u.mentions)
	p, err := u.compile(closure([]*module{{outline: outline{Mentions: mentions}}}, e.library.modules), mentions, false)
	if err != nil {
		return nil, err
	}
	job := policy.Job{Input: &policy.Input{Size: policy.TestSize}}
	if job.Query, err = p.Query(body); err != nil {
		return nil, err
	}
	if input.Kind() != manifest.Absent {
		job.Input.Value = func() *ast.Term { return term.FromValue(input) }
	}
	out := p.Evaluate(ctx, []policy.Job{job})[0]
	if len(out.BuiltinErrors) > 0 {
		return nil, &out.BuiltinErrors[0]
	}
	return out.Values, cmp.Or(ctx.Err(), out.Err)
}

// testEnv is an empty target in which audit.check works.
func (e *Engine) testEnv(ctx context.Context) *builtins.Env {
	empty, _ := inventory.New(nil, "")
	harness := &builtins.Harness{
		Check: func(manifests, snapshot string) (*finding.Report, error) {
			target, err := textTarget("manifests.yaml", manifests, snapshot)
			if err != nil {
				return nil, err
			}
			return e.Audit(ctx, target)
		},
		CheckChange: func(before, after, snapshot string) (*finding.Report, error) {
			return e.auditTexts(ctx, before, after, snapshot)
		},
		Rules: e.Rules,
	}
	env := &builtins.Env{Inventory: empty, Catalogs: e.library.policies, Shapes: e.library.shapes, Harness: harness}
	if e.user != nil {
		env.Files = e.user.ReadBeside
	}
	return env
}
