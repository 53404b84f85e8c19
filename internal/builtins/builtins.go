// Package builtins binds the domain packages to Rego, one file per domain. A builtin decodes its arguments, makes one
// call and encodes the result. Bad input comes back as data; a Go error means that a policy misused the builtin.
package builtins

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/manifest-audit/audit/internal/builtins/term"
)

// All returns every builtin, sorted by name.
func All() []*topdown.Builtin {
	all := slices.Concat(
		admissionBuiltins(),
		conftestBuiltins(),
		constraintBuiltins(),
		exportBuiltins(),
		inventoryBuiltins(),
		kroBuiltins(),
		nodeBuiltins(),
		operatorBuiltins(),
		placementBuiltins(),
		podBuiltins(),
		pairsBuiltins(),
		quantityBuiltins(),
		reservationBuiltins(),
		shapeBuiltins(),
		sidecarBuiltins(),
		snapshotBuiltins(),
		testingBuiltins(),
		updateBuiltins(),
	)
	slices.SortFunc(all, func(a, b *topdown.Builtin) int { return strings.Compare(a.Decl.Name, b.Decl.Name) })
	return all
}

// define0 to define3 declare a builtin from a Go function, whose arguments and result package term converts.
// The signature is written as in the manual: "quantity.add(a, b)". A result that is a nil pointer is undefined.
func define1[A, R any](signature, doc string, f func(*Env, A) (R, error)) *topdown.Builtin {
	return define(signature, doc, f, func(c *call) (R, error) {
		a := argument[A](c, 0)
		return invoke(c, func() (R, error) { return f(c.env, a) })
	})
}

func define2[A, B, R any](signature, doc string, f func(*Env, A, B) (R, error)) *topdown.Builtin {
	return define(signature, doc, f, func(c *call) (R, error) {
		a, b := argument[A](c, 0), argument[B](c, 1)
		return invoke(c, func() (R, error) { return f(c.env, a, b) })
	})
}

func define3[A, B, C, R any](signature, doc string, f func(*Env, A, B, C) (R, error)) *topdown.Builtin {
	return define(signature, doc, f, func(c *call) (R, error) {
		a, b, third := argument[A](c, 0), argument[B](c, 1), argument[C](c, 2)
		return invoke(c, func() (R, error) { return f(c.env, a, b, third) })
	})
}

func define0[R any](signature, doc string, f func(*Env) (R, error)) *topdown.Builtin {
	return define(signature, doc, f, func(c *call) (R, error) { return f(c.env) })
}

// call is one use of a builtin. err is the first argument that could not be decoded.
type call struct {
	env  *Env
	args []*ast.Term
	err  error
	// file is the Rego file that the call is in.
	file string
}

func argument[T any](c *call, i int) T {
	var value T
	if err := term.Decode(c.args[i], &value, c.env); err != nil && c.err == nil {
		c.err = fmt.Errorf("argument %d: %w", i+1, err)
	}
	return value
}

func invoke[R any](c *call, f func() (R, error)) (R, error) {
	if c.err != nil {
		var zero R
		return zero, c.err
	}
	return f()
}

func define[R any](signature, doc string, f any, run func(*call) (R, error)) *topdown.Builtin {
	decl := declare(signature, doc, reflect.TypeOf(f))
	return &topdown.Builtin{
		Decl: decl,
		Func: func(ctx topdown.BuiltinContext, args []*ast.Term, yield func(*ast.Term) error) error {
			c := call{env: envFrom(ctx), args: args}
			if ctx.Location != nil {
				c.file = ctx.Location.File
			}
			result, err := run(&c)
			if err != nil {
				return &topdown.Error{Code: topdown.BuiltinErr, Message: decl.Name + ": " + err.Error(), Location: ctx.Location}
			}
			if v := reflect.ValueOf(result); v.Kind() == reflect.Pointer && v.IsNil() {
				return nil
			}
			return yield(term.Encode(result, c.env))
		},
	}
}

func declare(signature, doc string, f reflect.Type) *ast.Builtin {
	name, list, _ := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
	names := strings.Fields(strings.ReplaceAll(list, ",", " "))
	if len(names) != f.NumIn()-1 {
		panic(errors.New(signature + " does not name each argument of its function"))
	}
	args := make([]types.Type, len(names))
	for i := range args {
		args[i] = types.Named(names[i], regoType(f.In(i+1)))
	}
	return &ast.Builtin{Name: name, Description: doc, Decl: types.NewFunction(args, types.Named("result", regoType(f.Out(0))))}
}

// regoType lets the compiler catch a wrong scalar. Anything else is checked when it is decoded.
func regoType(t reflect.Type) types.Type {
	switch t.Kind() {
	case reflect.String:
		return types.S
	case reflect.Bool:
		return types.B
	case reflect.Int, reflect.Int64, reflect.Float64:
		return types.N
	default:
		return types.A
	}
}
