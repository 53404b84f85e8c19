// Package cel is kro's CEL: it parses expressions and finds what they read, checks them against schemas, and
// evaluates them at a bounded cost on values of which parts may be pending.
package cel

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/ext"
	kro "github.com/kubernetes-sigs/kro/pkg/cel/library"
	kubernetes "k8s.io/apiserver/pkg/cel/library"

	"github.com/manifest-audit/audit/internal/parallel/once"
)

// Library selects the functions of an Env beyond those that every dialect has.
type Library struct {
	// Omit adds omit() and deepMerge().
	Omit bool
	// Runtime adds runtime.newCondition() and runtime.condition().
	Runtime bool
	// SimpleSchema adds simpleschema.toOpenAPI().
	SimpleSchema bool
	// Prototype adds plural(), simpleSchema.toOpenAPI(), time.now() and the lifecycle functions.
	Prototype bool
	// Validation is the API server's environment for x-kubernetes-validations, in place of kro's.
	Validation bool
	// Declaration adds patch(), lookup() and fail(), for a Reservation's workloads. Its expressions need a State with a Target.
	Declaration bool
}

// Env parses and checks expressions, and remembers the results. It is safe for concurrent use.
type Env struct {
	library Library
	base    *cel.Env
	// bindings are the implementations, by overload id and by function name.
	bindings map[string]*functions.Overload

	parsed  once.Map[string, *Syntax]
	scopes  once.Map[string, *scope]
	checked once.Map[checkKey, *Expression]
}

// NewEnv takes milliseconds, so make one only when there is an expression.
func NewEnv(library Library) *Env {
	options := []cel.EnvOption{
		ext.TwoVarComprehensions(), ext.Lists(), ext.Strings(), ext.Bindings(), cel.OptionalTypes(), ext.Encoders(),
		kubernetes.Lists(), kubernetes.URLs(), kubernetes.Regex(), kubernetes.Quantity(), kubernetes.IP(),
		kubernetes.CIDR(), kubernetes.SemverLib(), cel.EnableMacroCallTracking(),
	}
	if library.Validation {
		options = append(options, ext.Sets(), kubernetes.Format(), cel.CrossTypeNumericComparisons(true))
	} else {
		options = append(options, kro.Random(), kro.Maps(), kro.JSON(), kro.Hash(), kro.Lists())
	}
	if library.Omit {
		options = append(options, kro.Omit())
	}
	if library.Runtime {
		options = append(options, kro.Runtime())
	}
	if library.SimpleSchema {
		options = append(options, schemaFunction())
	}
	if library.Prototype {
		options = append(options, prototypeFunctions()...)
	}
	if library.Declaration {
		options = append(options, declarationFunctions()...)
	}
	env := &Env{library: library, base: must(cel.NewEnv(options...)), bindings: map[string]*functions.Overload{}}
	for _, function := range env.base.Functions() {
		for _, binding := range must(function.Bindings()) {
			env.bindings[binding.Operator] = binding
		}
	}
	return env
}

// must is for declarations that no input can change.
func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("declare the CEL environment: %w", err))
	}
	return value
}

func (env *Env) hasFunction(name string) bool {
	// deepMerge comes in one library with merge, which every dialect has.
	return env.base.HasFunction(name) && (name != "deepMerge" || env.library.Omit)
}

// functionNames lists what an author can call, for suggestions.
func (env *Env) functionNames() []string {
	names := slices.Collect(maps.Keys(env.base.Functions()))
	for _, macro := range env.base.Macros() {
		names = append(names, macro.Function())
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return strings.ContainsAny(name, "@_") })
}

// IsTypeName reports whether CEL itself gives the name a meaning, as in type(x) == int.
func (env *Env) IsTypeName(name string) bool {
	_, ok := env.base.CELTypeProvider().FindIdent(name)
	return ok || name == "google"
}
