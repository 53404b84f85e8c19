package engine

import (
	"context"
	"errors"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/builtins"
	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/document"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/inventory"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/policies"
)

// ErrUndefined is the error of a query that has no value.
var ErrUndefined = errors.New("the query is undefined")

// Eval returns the value of a query's last expression, with our builtins and library. If the query has several
// solutions, it returns the list of their values. An absent input leaves input undefined.
func (e *Engine) Eval(ctx context.Context, query string, input manifest.Value) (manifest.Value, error) {
	p, body, err := e.compileQuery(query)
	if err != nil {
		return manifest.Value{}, err
	}
	q := p.newQuery(body)
	if input.Kind() != manifest.Absent {
		q = q.WithInput(term.FromValue(input))
	}
	cancel := topdown.NewCancel()
	defer context.AfterFunc(ctx, cancel.Cancel)()
	var values []*ast.Term
	err = q.WithCancel(cancel).Iter(e.testEnv(ctx).Attach(ctx), func(bindings topdown.QueryResult) error {
		values = append(values, bindings[resultVar])
		return nil
	})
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

func (e *Engine) compileQuery(query string) (*program, ast.Body, error) {
	body, err := parseQuery(query)
	if err != nil {
		return nil, nil, err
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
	root := &module{mentions: mentionsIn(query)}
	p, err := e.library.compile(closure([]*module{root}, e.library.modules), root.mentions)
	if err != nil {
		return nil, nil, err
	}
	body, err = p.compiler.QueryCompiler().Compile(body)
	return p, body, err
}

// testEnv is an empty target in which audit.check works.
func (e *Engine) testEnv(ctx context.Context) *builtins.Env {
	empty, _ := inventory.New(nil, "")
	check := func(manifests, snapshot string) (*finding.Report, error) {
		var in manifest.Input
		if snapshot != "" {
			in = document.Read("snapshot.yaml", []byte(snapshot))
			for _, o := range in.Objects {
				o.Snapshot = true
			}
		}
		in.Append(document.Read("manifests.yaml", []byte(manifests)))
		return e.Audit(ctx, Target{Input: in})
	}
	return &builtins.Env{Inventory: empty, Catalogs: policies.Files, Harness: &builtins.Harness{Check: check, Rules: e.Rules}}
}
