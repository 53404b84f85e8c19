package schema

import (
	"fmt"

	"github.com/manifest-audit/audit/internal/manifest"
)

// SpreadMisfit begins what Misfit says of a map that cannot fill a struct.
const SpreadMisfit = "a map's values must fit every field of the object"

// KeysMisfit ends what Misfit says of a map that cannot fill a struct only because its keys are dyn.
const KeysMisfit = "only a map with string keys can fill an object"

// Misfit says why an expression of type from cannot fill a field of type to, or returns "" if it can.
// https://github.com/kubernetes-sigs/kro/blob/v0.9.4/pkg/cel/compatibility.go
func Misfit(from, to *Type) string {
	return fitter{seen: map[fit]bool{}}.misfit(fit{from: from, to: to})
}

type fit struct {
	from, to *Type
	// spread is set while a map's value type is held against every field of a struct. Most of those fields will
	// get no value, so all that kro lets through must pass. Elsewhere the API server would refuse it.
	spread bool
}

// fitter remembers the pairs that it has met, since types share parts and may be recursive.
type fitter struct{ seen map[fit]bool }

func (f fitter) misfit(pair fit) string {
	from, to := pair.from, pair.to
	if from.IsDyn() || to.IsDyn() || from == to || f.seen[pair] {
		return ""
	}
	f.seen[pair] = true
	switch {
	case from.Kind == Map && to.Is(Map, Struct) && from.Key != nil:
		return "its keys are not strings"
	case from.Kind == to.Kind && to.Is(List, Map):
		return f.misfit(fit{from.Elem, to.Elem, pair.spread})
	case from.Kind == Struct && to.Is(Map, Struct):
		return f.structInto(pair)
	case from.Kind == Map && to.Kind == Struct:
		return f.mapInto(pair)
	case from.Kind == to.Kind, to.Kind == Struct && (from.Kind == Null || pair.spread):
		// kro lets anything pass for a struct, which is what makes {"name": "a", "value": "b"} an EnvVar.
		return ""
	case from.Kind == Map && to.Kind == List && pair.spread && f.misfit(fit{from.keyType(), to.Elem, true}) == "":
		// kro holds the first type parameter against a list's items, and that of a map is its key.
		return ""
	default:
		return fmt.Sprintf("%s is not %s", from, to)
	}
}

func (t *Type) keyType() *Type {
	if t.Key != nil || t.DynKeys {
		return t.Key
	}
	return Of(String)
}

func (f fitter) mapInto(pair fit) string {
	for _, name := range pair.to.FieldNames() {
		if why := f.misfit(fit{pair.from.Elem, pair.to.Fields[name], true}); why != "" {
			return fmt.Sprintf("%s, and for %q %s", SpreadMisfit, name, why)
		}
	}
	if pair.from.DynKeys {
		return KeysMisfit
	}
	return ""
}

func (f fitter) structInto(pair fit) string {
	if pair.to.Open {
		return ""
	}
	for _, name := range pair.from.FieldNames() {
		field, ok := pair.to.Field(name)
		if !ok {
			return fmt.Sprintf("the target has no field %q", name)
		}
		if why := f.misfit(fit{pair.from.Fields[name], field, pair.spread}); why != "" {
			return fmt.Sprintf("in field %q, %s", name, why)
		}
	}
	return ""
}

// Takes reports whether the value has the JSON type of the field, whatever is inside it. Null fits anything.
func (t *Type) Takes(v manifest.Value) bool {
	if t.Is(Dyn) {
		return true
	}
	switch v.Kind() {
	case manifest.Bool:
		return t.Is(Bool)
	case manifest.Number:
		_, whole := v.Int()
		return t.Is(Double, Quantity) || whole && t.Is(Int, IntOrString)
	case manifest.String:
		return t.TakesString()
	case manifest.List:
		return t.Is(List)
	case manifest.Map:
		return t.Is(Map, Struct)
	default:
		return true
	}
}

// TakesString reports whether the field is written as a JSON string, or may be.
func (t *Type) TakesString() bool { return t.IsDyn() || t.Is(String, Bytes, Timestamp, Duration) }

// Written says what to write in such a field: "an integer", "a list".
func (t *Type) Written() string {
	switch {
	case t.Is(Bool):
		return "a boolean"
	case t.Is(Int):
		return "an integer"
	case t.Is(Double):
		return "a number"
	case t.Is(IntOrString):
		return "an integer or a string"
	case t.Is(Quantity):
		return "a quantity"
	case t.Is(List):
		return "a list"
	case t.Is(Map, Struct):
		return "a mapping"
	default:
		return "a string"
	}
}

// Describe shows a value in a message: `the string "2"`, "a list".
func Describe(v manifest.Value) string {
	switch v.Kind() {
	case manifest.String:
		return fmt.Sprintf("the string %.60q", v.Text())
	case manifest.Number:
		return "the number " + v.Text()
	case manifest.Bool:
		return "the boolean " + v.Written()
	default:
		return v.Kind().String()
	}
}
