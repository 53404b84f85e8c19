package cel

import (
	"regexp"
	"slices"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/manifest-audit/audit/internal/manifest"
)

// The functions of Library.Declaration.
const (
	patchFunction  = "patch"
	lookupFunction = "lookup"
	failFunction   = "fail"
)

func declarationFunctions() []cel.EnvOption {
	return []cel.EnvOption{
		// Otherwise values.?storage.?size would take `storage: 10Gi` for no storage.
		cel.EnableErrorOnBadPresenceTest(true),
		cel.Function(patchFunction, cel.Overload("patch_dyn_dyn", []*cel.Type{cel.DynType, cel.DynType}, cel.DynType, cel.BinaryBinding(patch))),
		// It needs the State, so call.invoke answers it.
		cel.Function(lookupFunction, cel.Overload("lookup_string", []*cel.Type{cel.StringType}, cel.ListType(cel.DynType))),
		cel.Function(failFunction, cel.Overload("fail_string", []*cel.Type{cel.StringType}, cel.DynType,
			cel.UnaryBinding(func(text ref.Val) ref.Val { return types.WrapErr(&FailError{asString(text)}) }))),
	}
}

// FailError is the result of fail().
type FailError struct{ Text string }

func (e *FailError) Error() string { return e.Text }

// UndecidedError is the result of comparing a string that stands in for another value.
type UndecidedError struct{ Text string }

func (e *UndecidedError) Error() string { return "it compares a value that is not known yet" }

// Target is what the expressions of one declaration see of a cluster. A State that has one reads a null field as absent,
// as the API server drops it, and a pending value as its text, so that it spoils no more than the field that it lands in.
type Target struct {
	// Lookup returns the objects of a type, and Show what an expression may see of one.
	Lookup func(typ string) []*manifest.Object
	Show   func(*manifest.Object) manifest.Value
	// StandsIn, if set, tells the strings that cannot be compared, since the deployer or a cluster will replace them.
	StandsIn func(text string) bool
	// Missed, if set, is told of each key that is sought in a mapping that lacks it.
	Missed func(mapping manifest.Value, key string)
	// PrunesNulls says that no null written in an instance reaches its operator, so that one removes no key in a patch.
	PrunesNulls bool

	// results and indexes are worked out once for all evaluations, and sharedCost is what that took.
	results    map[*call]ref.Val
	indexes    map[*call]*index
	sharedCost int64
}

// objectAdapter converts the items of a lookup as they are read, so that a pass over thousands keeps only those it selects.
type objectAdapter struct{ state *State }

// Reading an item copies the object, which is far less work for each byte than an expression's.
const objectCost, objectBytesPerUnit = 64, 32

// NativeToValue implements types.Adapter.
func (a objectAdapter) NativeToValue(value any) ref.Val {
	if o, ok := value.(*manifest.Object); ok {
		// The next call ends the evaluation if this passes its limit. Pack reads items too, and cannot be ended here.
		a.state.Spent += int64(objectCost + o.Value.Size()/objectBytesPerUnit)
		return a.state.wrap(a.state.Target.Show(o), nil, place{})
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

var (
	lookedUp   = regexp.MustCompile(`^([a-z0-9.-]*/)?[A-Za-z][A-Za-z0-9-]*$`)
	coreByName = regexp.MustCompile(`^(v\d+|core)/`)
)

// isTypeLiteral is false for an argument with which lookup could never find anything.
func isTypeLiteral(arg ast.Expr) bool {
	text, _ := arg.AsLiteral().(types.String)
	return lookedUp.MatchString(string(text)) && !coreByName.MatchString(string(text))
}

func (s *State) lookup(typ ref.Val) ref.Val {
	return types.NewDynamicList(objectAdapter{s}, s.Target.Lookup(strings.TrimPrefix(asString(typ), "/")))
}

// undecided returns an error if a call compares a stand-in with something that it may turn out to be.
func (t *Target) undecided(function string, args []ref.Val) ref.Val {
	if t.StandsIn == nil || function != operators.Equals && function != operators.NotEquals && function != operators.In {
		return nil
	}
	for i, arg := range args {
		text, other := asString(held(arg)), held(args[1-i])
		if text == "" || !t.StandsIn(text) {
			continue
		}
		mayMatch := slices.Contains([]ref.Type{types.BoolType, types.IntType}, other.Type()) || asString(other) != "" && asString(other) != text
		if options, isList := other.(traits.Lister); isList && function == operators.In {
			mayMatch = sizeOf(options) > 0 && options.Contains(arg) != types.True
		}
		if mayMatch {
			return types.WrapErr(&UndecidedError{text})
		}
	}
	return nil
}

// held returns what an optional holds. Any other value, and none, is returned as it is.
func held(val ref.Val) ref.Val {
	inner, _ := Value{val: val}.Unwrapped()
	return inner.val
}

// patch merges as Kubernetes' strategic merge does the parts of a pod template that give its size.
func patch(base, overlay ref.Val) ref.Val {
	base, overlay = held(base), held(overlay)
	if _, none := overlay.(*types.Optional); none {
		return base
	}
	switch over := overlay.(type) {
	case traits.Mapper:
		if under, ok := base.(traits.Mapper); ok {
			return patchMap(under, over)
		}
	case traits.Lister:
		if under, ok := base.(traits.Lister); ok {
			return patchList(under, over)
		}
	}
	return overlay
}

func patchMap(base, overlay traits.Mapper) ref.Val {
	merged := make(map[ref.Val]ref.Val, sizeOf(base)+sizeOf(overlay))
	for keys := base.Iterator(); keys.HasNext() == types.True; {
		key := keys.Next()
		merged[key] = base.Get(key)
	}
	for keys := overlay.Iterator(); keys.HasNext() == types.True; {
		key := keys.Next()
		switch value := overlay.Get(key); {
		case value == types.NullValue:
			delete(merged, key)
		case merged[key] == nil:
			merged[key] = value
		default:
			merged[key] = patch(merged[key], value)
		}
	}
	// Only here does a written null differ from an absent field.
	if written, ok := overlay.(*object); ok && !written.state.Target.PrunesNulls {
		for key, value := range written.value.Entries() {
			if value.Kind() == manifest.Null {
				delete(merged, types.String(key))
			}
		}
	}
	return types.NewRefValMap(types.DefaultTypeAdapter, merged)
}

func patchList(base, overlay traits.Lister) ref.Val {
	var merged []ref.Val
	positions := map[string]int{}
	for _, list := range []traits.Lister{base, overlay} {
		for items := list.Iterator(); items.HasNext() == types.True; {
			item := items.Next()
			name, named := nameOf(item)
			if !named {
				return overlay
			}
			if at, met := positions[name]; met {
				merged[at] = patch(merged[at], item)
				continue
			}
			positions[name] = len(merged)
			merged = append(merged, item)
		}
	}
	return types.NewRefValList(types.DefaultTypeAdapter, merged)
}

func nameOf(item ref.Val) (string, bool) {
	fields, ok := item.(traits.Mapper)
	if !ok {
		return "", false
	}
	found, _ := fields.Find(types.String("name"))
	name, ok := found.(types.String)
	return string(name), ok
}
