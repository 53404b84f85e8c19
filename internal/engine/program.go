package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/builtins"
	"github.com/manifest-audit/audit/internal/engine/policy"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

// ourBuiltins maps each name to its declaration and implementation.
var ourBuiltins = sync.OnceValue(func() map[string]*topdown.Builtin { //nolint:gochecknoglobals // A constant, built late.
	byName := map[string]*topdown.Builtin{}
	for _, b := range builtins.All() {
		byName[b.Decl.Name] = b
	}
	return byName
})

// capabilities are OPA's builtins and ours, less those that reach the network or the environment.
var capabilities = sync.OnceValue(func() *ast.Capabilities { //nolint:gochecknoglobals // A constant, built late.
	c := ast.CapabilitiesForThisVersion()
	c.AllowNet = []string{}
	c.Builtins = slices.DeleteFunc(c.Builtins, func(b *ast.Builtin) bool {
		return b.Name == ast.HTTPSend.Name || b.Name == ast.NetLookupIPAddr.Name || b.Name == ast.OPARuntime.Name
	})
	for _, b := range ourBuiltins() {
		c.Builtins = append(c.Builtins, b.Decl)
	}
	slices.SortFunc(c.Builtins, func(a, b *ast.Builtin) int { return strings.Compare(a.Name, b.Name) })
	return c
})

// program is a set of modules, compiled, with the catalogs that they mention. It is safe for concurrent use.
type program struct {
	modules  []*module
	compiler *ast.Compiler
	store    storage.Store
	// txn stays open: nothing writes to the store again.
	txn storage.Transaction
	// queries holds the compiled queries by their text.
	queries once.Results[string, ast.Body]
	tracer  topdown.QueryTracer
}

func (lib *library) compile(modules []*module, mentions []string, skip ...ast.StageID) (*program, error) {
	parsed, err := parseAll(modules)
	if err != nil {
		return nil, err
	}
	p := &program{modules: modules, compiler: ast.NewCompiler().WithCapabilities(capabilities()).WithSkipStages(skip...)}
	if p.compiler.Compile(parsed); p.compiler.Failed() {
		return nil, p.compiler.Errors
	}
	data, err := lib.catalogsFor(slices.Concat(mentions, mentionsOf(modules)))
	if err != nil {
		return nil, err
	}
	p.store = inmem.NewFromObjectWithOpts(data.Any().(map[string]any), inmem.OptReturnASTValuesOnRead(true))
	p.txn, err = p.store.NewTransaction(context.Background())
	return p, err
}

func mentionsOf(modules []*module) []string {
	var mentions []string
	for _, m := range modules {
		mentions = append(mentions, m.Mentions...)
	}
	return mentions
}

func parseAll(modules []*module) (map[string]*ast.Module, error) {
	trees, errs := make([]*ast.Module, len(modules)), make([]error, len(modules))
	parallel.For(runtime.GOMAXPROCS(0), len(modules), func(i int) { trees[i], errs[i] = modules[i].parse() })
	parsed := map[string]*ast.Module{}
	for i, m := range modules {
		parsed[m.file] = trees[i]
	}
	return parsed, errors.Join(errs...)
}

// catalogsFor returns base data with the catalogs that are mentioned.
func (lib *library) catalogsFor(mentions []string) (manifest.Value, error) {
	data, _ := manifest.ValueOf(map[string]any{})
	for name, file := range lib.catalogs {
		if !slices.ContainsFunc(mentions, func(mention string) bool { return overlaps(mention, name) }) {
			continue
		}
		text, err := fs.ReadFile(lib.policies, file)
		if err != nil {
			return data, err
		}
		value, err := document.ParseValue(file, text)
		if err != nil {
			return data, fmt.Errorf("read catalog %s: %w", file, err)
		}
		var path manifest.Path
		for step := range strings.SplitSeq(name, ".") {
			path = append(path, step)
		}
		data = data.With(path, value)
	}
	return data, nil
}

// resultVar is the variable that a query binds its answer to.
const resultVar = policy.ResultVar

func parseQuery(text string) (ast.Body, error) {
	body, err := ast.ParseBodyWithOpts(text, ast.ParserOptions{RegoVersion: ast.RegoV1, Capabilities: capabilities(), SkipRules: true})
	if err == nil && len(body) == 0 {
		err = errors.New("the query is empty")
	}
	return body, err
}

func (p *program) newQuery(body ast.Body) *topdown.Query {
	q := topdown.NewQuery(body).WithCompiler(p.compiler).WithStore(p.store).WithTransaction(p.txn).
		WithBuiltins(ourBuiltins()).WithStrictBuiltinErrors(true)
	if p.tracer != nil {
		q = q.WithQueryTracer(p.tracer)
	}
	return q
}

// query compiles a query that binds resultVar.
func (p *program) query(text string) (ast.Body, error) {
	return p.queries.Get(text, func() (ast.Body, error) {
		body, err := parseQuery(text)
		if err != nil {
			return nil, err
		}
		return p.compiler.QueryCompiler().Compile(body)
	})
}

// evaluate returns what the query binds result to. A builtin's error, or a panic, is an error.
func (p *program) evaluate(ctx context.Context, body ast.Body, input *ast.Term) (result *ast.Term, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	err = p.newQuery(body).WithInput(input).Iter(ctx, func(bindings topdown.QueryResult) error {
		result = bindings[resultVar]
		return nil
	})
	if err == nil && result == nil {
		err = errors.New("the result is undefined")
	}
	return result, err
}
