package builtins

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/domain/graph/expand"
	"github.com/manifest-audit/audit/internal/domain/operator"
	"github.com/manifest-audit/audit/internal/domain/placement"
	"github.com/manifest-audit/audit/internal/domain/update"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

// Env is what builtins know of the target being audited. Many evaluations share it at once.
type Env struct {
	Inventory *inventory.Inventory
	// Criteria are the AICR criteria that the user stated.
	Criteria map[string]string
	// NodesLost says that part of the input could not be read, and may hold Nodes.
	NodesLost bool
	// NodePools are those that the user declared.
	NodePools []placement.Pool
	// Beside is that of the target's input.
	Beside manifest.Beside
	// Uncounted has the objects of a kind that does not exist or is not understood. A finding says so, and they add nothing.
	Uncounted map[*manifest.Object]bool
	// Catalogs is the embedded policies folder, for its YAML files.
	Catalogs fs.FS
	// Shapes is the folder that says which fields the policies read.
	Shapes fs.FS
	// Graphs is what compiling and expanding the kro definitions found.
	Graphs expand.Result
	// Declarations compiles those of workloads, and Operators is what they found beside the parts.
	Declarations *operator.Catalog
	Operators    operator.Result
	// Base is nil except while the rules that read the base are evaluated.
	Base *Base
	// Harness lets Rego tests run the pipeline.
	Harness *Harness
	// Files reads what lies beside the user's policies.
	Files FileReader
	term.AmountsPool
	costs  podCosts
	memos  once.Results[any, any]
	places once.Map[placeKey, manifest.Location]
}

type envKey struct{}

// Attach returns a context in which builtins use env.
func (env *Env) Attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, envKey{}, env)
}

// envFrom falls back on an empty target, for an evaluation that the engine did not start.
func envFrom(ctx topdown.BuiltinContext) *Env {
	if ctx.Context != nil {
		if env, ok := ctx.Context.Value(envKey{}).(*Env); ok {
			return env
		}
	}
	empty, _ := inventory.New(nil, "")
	return &Env{Inventory: empty}
}

// memoOrError returns what compute returns, calling it once per target and key. Give keys a type of their own.
func memoOrError[T any](env *Env, key any, compute func() (T, error)) (T, error) {
	value, err := env.memos.Get(key, func() (any, error) { return compute() })
	typed, _ := value.(T) // It fails only for a nil interface, which is T's zero.
	return typed, err
}

// memo is memoOrError for what cannot fail.
func memo[T any](env *Env, key any, compute func() T) T {
	value, _ := memoOrError(env, key, func() (T, error) { return compute(), nil })
	return value
}

// Forget frees what was remembered. No evaluation may be under way.
func (env *Env) Forget() {
	env.memos = once.Results[any, any]{}
	env.places = once.Map[placeKey, manifest.Location]{}
}

// Object returns the object with that ID, of the inventory or of the base.
func (env *Env) Object(id int) (*manifest.Object, error) {
	o := env.Inventory.ByID(id)
	if o == nil && env.Base != nil {
		o = env.Base.ByID(id)
	}
	if o != nil {
		return o, nil
	}
	return nil, fmt.Errorf("there is no object with id %d", id)
}

type placeKey struct {
	object *manifest.Object
	spot   string
}

// Locate finds each place once, since that parses a document. A field that cannot be read is the place of a finding and
// of a gap, and a container that many workloads share is that of a finding for each.
func (env *Env) Locate(place term.Place) manifest.Location {
	key := placeKey{place.Object, fmt.Sprintf("%#v", place.Spot)}
	at := env.places.Get(key, func() manifest.Location { return place.Object.Origin.Locate(place.Spot) })
	if update.IsEarlier(place.Object) {
		at.Note = "as the file was at the base"
		at.Source = nil // The base cannot be read any more when the report is written.
	}
	return at
}

// ObjectTerm returns o as Rego sees it: its namespace filled in, and with _audit.
func (env *Env) ObjectTerm(o *manifest.Object) *ast.Term { return env.Input(o, o.Value, nil) }

// Input is ObjectTerm for a value that is o's or absent, with more entries for _audit.
func (env *Env) Input(o *manifest.Object, value manifest.Value, more [][2]*ast.Term) *ast.Term {
	if value.IsSet() && o.Namespace != "" && value.Get("metadata", "namespace").Str() != o.Namespace {
		value = value.With(manifest.Path{"metadata", "namespace"}, manifest.StringValue(o.Namespace))
	}
	meta := append(make([][2]*ast.Term, 0, 8+len(more)),
		term.Entry("id", ast.InternedTerm(o.ID)),
		term.Entry("type", ast.StringTerm(o.Type())),
		term.Entry("label", ast.StringTerm(o.Label())),
		term.Entry("snapshot", ast.InternedTerm(o.Snapshot)),
	)
	if owner, ok := inventory.ControllerOf(o); ok {
		meta = append(meta, term.Entry("owner", term.Encode(owner, env)))
	}
	pairs := [][2]*ast.Term{term.Entry("_audit", ast.ObjectTerm(append(meta, more...)...))}
	for key, field := range value.Entries() {
		if key != "_audit" {
			pairs = append(pairs, term.Entry(key, term.FromValue(field)))
		}
	}
	return ast.ObjectTerm(pairs...)
}
