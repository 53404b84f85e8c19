package policy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"github.com/manifest-audit/audit/internal/manifest"
)

// ResultVar is the variable that a query binds its answer to.
const ResultVar = "__result__"

// compileTimeouts is how many times the limit of one evaluation compiling may take.
const compileTimeouts = 10

// Program is a Set compiled with the modules of ours that it uses. It is safe for concurrent use.
type Program struct {
	set      *Set
	compiler *ast.Compiler
	store    storage.Store
	// txn stays open: nothing writes to the store again.
	txn     storage.Transaction
	queries map[*Rule]ast.Body
	// readsFile says that some policy may refer to data.conftest.
	readsFile bool
}

// Compile compiles the user's files with our modules, and joins their data to our catalogs.
// Checked says that an earlier call passed with all that the files mention, so that types need no second check.
func (s *Set) Compile(ours map[string]*ast.Module, catalogs manifest.Value, checked bool) (*Program, error) {
	ctx := context.Background()
	data := catalogs.Any().(map[string]any)
	maps.Copy(data, s.data)
	store := inmem.NewFromObjectWithOpts(data, inmem.OptReturnASTValuesOnRead(true))
	txn, err := store.NewTransaction(ctx)
	if err != nil {
		return nil, err
	}
	modules := map[string]*ast.Module{}
	maps.Copy(modules, ours)
	for _, f := range s.Files {
		modules["user:"+f.Name] = f.Module // A user's policies/quota/exceeded.rego must not displace ours.
	}
	// A file without rule bodies parses as v1 even if it is v0, where the deprecated builtins are allowed.
	skip := []ast.StageID{ast.StageBuildRequiredCapabilities, ast.StageCheckDeprecatedBuiltins}
	if checked {
		skip = append(skip, ast.StageCheckTypes)
	}
	p := &Program{set: s, store: store, txn: txn, queries: map[*Rule]ast.Body{}}
	p.compiler = ast.NewCompiler().WithCapabilities(s.host.Capabilities).WithSkipStages(skip...).WithEnablePrintStatements(true)
	if len(s.data) > 0 {
		p.compiler.WithPathConflictsCheck(storage.NonEmpty(ctx, store, txn))
	}
	if err := p.compile(modules); err != nil {
		return nil, err
	}
	for _, rule := range s.Rules {
		if p.queries[rule], err = p.Query(valueOf(rule.ref)); err != nil {
			return nil, errorAt(rule.at, "%v", err)
		}
	}
	p.walkRefs(func(_ ast.Ref, name string, _ *ast.Location) {
		p.readsFile = p.readsFile || name == "" || within(name, "conftest")
	})
	if !checked {
		err = errors.Join(p.checkReferences(), p.checkPhases(), p.checkInputs(), p.checkEntryNames())
	}
	return p, err
}

// compile gives up on the compiler, which cannot be interrupted, and whose type check can take exponential time.
func (p *Program) compile(modules map[string]*ast.Module) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("compile the policies: %v", cause)
			}
		}()
		if p.compiler.Compile(modules); p.compiler.Failed() {
			done <- explain(p.compiler.Errors)
		}
		close(done)
	}()
	limit := compileTimeouts * max(p.set.Timeout, DefaultTimeout)
	select {
	case err := <-done:
		return err
	case <-time.After(limit):
		return fmt.Errorf("the policies did not compile within %s; --policy-timeout raises the limit", limit)
	}
}

func valueOf(ref ast.Ref) ast.Body {
	return ast.NewBody(ast.Equality.Expr(ast.VarTerm(ResultVar), ast.NewTerm(ref)))
}

// Query compiles a query that binds ResultVar.
func (p *Program) Query(body ast.Body) (ast.Body, error) {
	body, err := p.compiler.QueryCompiler().Compile(body)
	return body, explain(err)
}

// walkRefs visits the references into data of the user's rules, with imports resolved.
func (p *Program) walkRefs(visit func(ref ast.Ref, name string, at *ast.Location)) {
	for _, f := range p.set.Files {
		for _, rule := range p.compiler.Modules["user:"+f.Name].Rules {
			ast.WalkTerms(rule, func(t *ast.Term) bool {
				if ref, ok := t.Value.(ast.Ref); ok && ref.HasPrefix(ast.DefaultRootRef) {
					at := t.Location
					if at == nil {
						at = rule.Location
					}
					visit(ref, dotted(ref), at)
				}
				return false
			})
		}
	}
}

// reach returns the rules that an entry point depends on, itself included.
func (p *Program) reach(entry *Rule) []*ast.Rule {
	rules := p.compiler.GetRules(entry.ref)
	seen := map[*ast.Rule]bool{}
	for i := 0; i < len(rules); i++ {
		for dependency := range p.compiler.Graph.Dependencies(rules[i]) {
			if rule := dependency.(*ast.Rule); !seen[rule] {
				seen[rule], rules = true, append(rules, rule)
			}
		}
	}
	return slices.Clip(rules)
}
