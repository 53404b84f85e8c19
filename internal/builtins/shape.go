package builtins

import (
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/manifest/shape"
)

func shapeBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define1("shape.read(id)",
			"A view of an object: `id`, `type`, `namespace`, `name`, `label`, `applied`, `snapshot` and perhaps `owner`; the fields that `rego/shapes`"+
				" lists for its type, checked and in canonical form; and as `problems` those that could not be read.",
			view),
		define2("shape.list(type, namespace)", "`shape.read` of each object of one type in one namespace, in input order.",
			func(env *Env, typ, namespace string) ([]*ast.Term, error) {
				return views(env, env.Inventory.OfTypeIn(typ, namespace))
			}),
		define1("shape.all(type)", "`shape.list` over all namespaces.",
			func(env *Env, typ string) ([]*ast.Term, error) { return views(env, env.Inventory.OfType(typ)) }),
		define3("shape.get(type, namespace, name)", "`shape.read` of one object, or undefined.",
			func(env *Env, typ, namespace, name string) (*ast.Term, error) {
				if o := env.Inventory.Get(typ, namespace, name); o != nil {
					return view(env, o)
				}
				return nil, nil
			}),
	}
}

type (
	shapesKey struct{}
	shapeKey  string
)

// Shape returns the fields that the policies read of a type.
func (env *Env) Shape(typ string) (*shape.Shape, error) {
	s, err := memoOrError(env, shapeKey(typ), func() (*shape.Shape, error) {
		catalog, err := memoOrError(env, shapesKey{}, func() (shape.Catalog, error) { return shape.Load(env.Shapes) })
		if err != nil {
			return nil, err
		}
		return catalog.Of(typ)
	})
	if err != nil {
		return nil, fmt.Errorf("shape of %s: %w", typ, err)
	}
	return s, nil
}

func readShape(env *Env, o *manifest.Object) (shape.Result, error) {
	s, err := env.Shape(o.Type())
	if err != nil {
		return shape.Result{}, err
	}
	read := s.Read(o.Value)
	if o.Instance() != nil {
		nameWrittenFields(o, read.Problems)
		nameWrittenFields(o, read.Oddities)
	}
	return read, nil
}

// nameWrittenFields makes the remarks on a part speak of the instance's fields, where those can be told.
func nameWrittenFields(part *manifest.Object, remarks []shape.Remark) {
	for i, remark := range remarks {
		instance, spot := part.Written(manifest.Spot{Path: remark.Path})
		if found := part.Value.At(remark.Path); found.IsSet() && found.Equal(instance.Value.At(spot.Path)) {
			remarks[i].Field = spot.Path.String()
		} else if len(remark.Path) > 1 {
			remarks[i].Field = "the part's " + remark.Path[1:].String()
		}
	}
}

func view(env *Env, o *manifest.Object) (*ast.Term, error) {
	read, err := readShape(env, o)
	if err != nil {
		return nil, err
	}
	pairs := append(make([][2]*ast.Term, 0, 14),
		term.Entry("id", ast.InternedTerm(o.ID)),
		term.Entry("type", ast.StringTerm(o.Type())),
		term.Entry("namespace", ast.StringTerm(o.Namespace)),
		term.Entry("name", ast.StringTerm(o.Name)),
		term.Entry("label", ast.StringTerm(o.Label())),
		term.Entry("applied", ast.InternedTerm(inventory.Applied(o))),
		term.Entry("snapshot", ast.InternedTerm(o.Snapshot)),
		term.Entry("problems", term.Encode(read.Problems, env)),
		term.Entry("oddities", term.Encode(read.Oddities, env)),
	)
	if owner, ok := inventory.ControllerOf(o); ok {
		pairs = append(pairs, term.Entry("owner", term.Encode(owner, env)))
	}
	if o.Creator() != nil {
		pairs = append(pairs, term.Entry("created", ast.InternedTerm(true)))
	}
	if o.HookQueue != "" {
		pairs = append(pairs, term.Entry("hook_queue", ast.StringTerm(o.HookQueue)))
	}
	if o.Declared {
		pairs = append(pairs, term.Entry("declared", ast.InternedTerm(true)))
	}
	if o.Covered {
		pairs = append(pairs, term.Entry("covered", ast.InternedTerm(true)))
	}
	if o.Tried {
		pairs = append(pairs, term.Entry("tried", ast.InternedTerm(true)))
	}
	if o.LacksValues {
		pairs = append(pairs, term.Entry("lacks_values", ast.InternedTerm(true)))
	}
	if o.MayBePatch {
		pairs = append(pairs, term.Entry("may_be_patch", ast.InternedTerm(true)))
	}
	for key, field := range read.Value.Entries() {
		pairs = append(pairs, term.Entry(key, term.FromValue(field)))
	}
	return ast.ObjectTerm(pairs...), nil
}

func views(env *Env, objects []*manifest.Object) ([]*ast.Term, error) {
	all := make([]*ast.Term, len(objects))
	for i, o := range objects {
		var err error
		if all[i], err = view(env, o); err != nil {
			return nil, err
		}
	}
	return all, nil
}
