package cel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	kro "github.com/kubernetes-sigs/kro/pkg/cel/library"
	apiserver "k8s.io/apiserver/pkg/cel"

	"github.com/manifest-audit/audit/internal/domain/schema"
)

// Typed is a type, and the path by which CEL knows the struct in it, if there is one. As in kro, two structs are the
// same type only if they have the same path.
type Typed struct {
	Type *schema.Type
	Path string
}

// Item returns the type of a list's items.
func (t Typed) Item() Typed { return Typed{t.Type.Item(), t.Path} }

// IsCondition reports whether the type is what runtime.newCondition returns.
func (t Typed) IsCondition() bool {
	return t.Type.Is(schema.Opaque) && t.Type.Name == kro.ConditionTypeName
}

// Var declares a variable.
type Var struct {
	Name string
	Typed
	// Constant says that the value is the same in all evaluations with one Target.
	Constant bool
}

// Expression is a checked expression. One with Faults is Dyn, and cannot be evaluated.
type Expression struct {
	*Syntax
	// Faults replaces the Syntax's own, and includes them.
	Faults []Fault
	// Result is the type of the value, and Optional says that it comes wrapped in an optional.
	Result   Typed
	Optional bool
	program  func() (cel.Program, error)
}

type checkKey struct {
	syntax *Syntax
	scope  *scope
}

// Check types an expression. Declare only the variables that it uses: expressions with the same variables share the
// work of setting up the checker.
func (env *Env) Check(syntax *Syntax, vars []Var) *Expression {
	if syntax.tree == nil {
		return &Expression{Syntax: syntax, Faults: syntax.Faults}
	}
	in := env.scope(vars)
	return env.checked.Get(checkKey{syntax, in}, func() *Expression {
		e := &Expression{Syntax: syntax, Faults: slices.Clip(syntax.Faults)}
		// The checker rewrites the tree that it is given.
		tree, _ := env.base.Parse(syntax.Source)
		checked, issues := in.env.Check(tree)
		for _, err := range issues.Errors() {
			if len(e.Faults) >= maxFaults {
				break
			}
			if fault, ok := in.explain(syntax, err); ok {
				e.Faults = append(e.Faults, fault)
			}
		}
		if len(e.Faults) == 0 {
			e.Optional = checked.OutputType().TypeName() == types.OptionalType.TypeName()
			e.Result = in.typed(checked.OutputType())
			if env.library.Declaration {
				share(checked.NativeRep(), vars)
			}
			e.program = sync.OnceValues(func() (cel.Program, error) { return env.plan(checked.NativeRep()) })
		}
		return e
	})
}

// structPrefix keeps the name of a struct from being read as an expression.
const structPrefix = "__type_"

// scope is a checker for one set of variables. As a types.Provider it answers for their structs.
type scope struct {
	types.Provider
	env *cel.Env
	// structs maps a CEL type name to a *schema.Type. It grows as fields are selected.
	structs sync.Map
}

func (env *Env) scope(vars []Var) *scope {
	var key strings.Builder
	for _, v := range vars {
		inner := v.Type
		for inner.Is(schema.List, schema.Map) {
			inner = inner.Elem
		}
		fmt.Fprintf(&key, "%s %s %t ", v.Name, v.Type, v.Constant)
		if inner.Is(schema.Struct) {
			fmt.Fprintf(&key, "%s %p ", v.Path, inner)
		}
	}
	return env.scopes.Get(key.String(), func() *scope {
		s := &scope{Provider: kro.ConditionTypeProvider(env.base.CELTypeProvider())}
		options := []cel.EnvOption{cel.CustomTypeProvider(s)}
		for _, v := range vars {
			if v.Name != kro.RuntimeVarName || !env.library.Runtime {
				options = append(options, cel.Variable(v.Name, s.celType(v.Type, v.Path)))
			}
		}
		s.env = must(env.base.Extend(options...))
		return s
	})
}

func (s *scope) celType(t *schema.Type, path string) *cel.Type {
	switch {
	case t.Is(schema.List):
		return cel.ListType(s.celType(t.Elem, path))
	case t.Is(schema.Map) && t.Key == nil:
		return cel.MapType(cel.StringType, s.celType(t.Elem, path))
	case t.Is(schema.Struct):
		s.structs.Store(structPrefix+path, t)
		return cel.ObjectType(structPrefix + path)
	}
	for _, scalar := range scalars() {
		if t.Is(scalar.kind) {
			return scalar.cel
		}
	}
	return cel.DynType
}

type scalar struct {
	kind schema.Kind
	cel  *cel.Type
}

func scalars() [7]scalar {
	return [...]scalar{
		{schema.String, cel.StringType}, {schema.Int, cel.IntType}, {schema.Bool, cel.BoolType},
		{schema.Double, cel.DoubleType}, {schema.Bytes, cel.BytesType}, {schema.Timestamp, cel.TimestampType},
		{schema.Duration, cel.DurationType},
	}
}

// typed is the reverse of celType. An optional counts as what it holds.
func (s *scope) typed(t *cel.Type) Typed {
	switch t.Kind() {
	case types.DynKind, types.AnyKind, types.TypeParamKind, types.ErrorKind:
		return Typed{}
	case types.NullTypeKind:
		return Typed{Type: schema.Of(schema.Null)}
	case types.ListKind:
		item := s.typed(t.Parameters()[0])
		return Typed{schema.ListOf(item.Type), item.Path}
	case types.MapKind:
		value := s.typed(t.Parameters()[1])
		mapping := schema.MapOf(value.Type)
		if key := s.typed(t.Parameters()[0]).Type; !key.Is(schema.String) {
			mapping.Key = key
			mapping.DynKeys = key == nil
		}
		return Typed{mapping, value.Path}
	default:
	}
	if t.TypeName() == types.OptionalType.TypeName() {
		return s.typed(t.Parameters()[0])
	}
	if found := s.find(t.TypeName()); found != nil {
		return Typed{found, strings.TrimPrefix(t.TypeName(), structPrefix)}
	}
	for _, scalar := range scalars() {
		if t.Kind() == scalar.cel.Kind() {
			return Typed{Type: schema.Of(scalar.kind)}
		}
	}
	return Typed{Type: &schema.Type{Kind: schema.Opaque, Name: t.TypeName()}}
}

func (s *scope) find(name string) *schema.Type {
	found, _ := s.structs.Load(name)
	t, _ := found.(*schema.Type)
	return t
}

// FindStructType implements types.Provider.
func (s *scope) FindStructType(name string) (*types.Type, bool) {
	if s.find(name) == nil {
		return s.Provider.FindStructType(name)
	}
	return types.NewTypeTypeWithParam(cel.ObjectType(name)), true
}

// FindStructFieldType implements types.Provider.
func (s *scope) FindStructFieldType(name, field string) (*types.FieldType, bool) {
	parent := s.find(name)
	if parent == nil {
		return s.Provider.FindStructFieldType(name, field)
	}
	if _, declared := parent.Fields[field]; !declared {
		field = unescape(field)
	}
	t, ok := parent.Field(field)
	if !ok {
		return nil, false
	}
	return &types.FieldType{Type: s.celType(t, strings.TrimPrefix(name, structPrefix)+"."+field)}, true
}

// unescape turns my__dash__key into my-key.
func unescape(field string) string {
	if !strings.Contains(field, "__") {
		return field
	}
	plain, _ := apiserver.Unescape(field)
	return cmp.Or(plain, field)
}
