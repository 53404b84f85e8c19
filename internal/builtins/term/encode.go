package term

import (
	"fmt"
	"reflect"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Encode converts x. A nil slice or map is empty, and a nil pointer is null. Only tagged struct fields are included.
// It panics on a type that JSON has no form for, which is a bug in the caller.
func Encode(x any, r Resolver) *ast.Term { return encode(reflect.ValueOf(x), r) }

func encode(v reflect.Value, r Resolver) *ast.Term {
	switch v.Kind() {
	case reflect.Invalid:
		return ast.NullTerm()
	case reflect.String:
		return ast.StringTerm(v.String())
	case reflect.Bool:
		return ast.InternedTerm(v.Bool())
	case reflect.Int, reflect.Int32, reflect.Int64:
		return ast.InternedTerm(v.Int())
	case reflect.Uint, reflect.Uint32, reflect.Uint64:
		return ast.UIntNumberTerm(v.Uint())
	case reflect.Float64:
		return ast.FloatNumberTerm(v.Float())
	case reflect.Pointer, reflect.Interface:
		return encodePointer(v, r)
	case reflect.Slice, reflect.Array:
		items := make([]*ast.Term, v.Len())
		for i := range items {
			items[i] = encode(v.Index(i), r)
		}
		return ast.ArrayTerm(items...)
	case reflect.Map:
		pairs := make([][2]*ast.Term, 0, v.Len())
		for entry := v.MapRange(); entry.Next(); {
			pairs = append(pairs, ast.Item(encode(entry.Key(), r), encode(entry.Value(), r)))
		}
		return ast.ObjectTerm(pairs...)
	case reflect.Struct:
		return encodeStruct(v, r)
	default:
		panic(fmt.Sprintf("cannot pass a %s to Rego", v.Type()))
	}
}

func encodePointer(v reflect.Value, r Resolver) *ast.Term {
	if v.IsNil() {
		return ast.NullTerm()
	}
	switch x := v.Interface().(type) {
	case *ast.Term:
		return x
	case *manifest.Object:
		return r.ObjectTerm(x)
	default:
		return encode(v.Elem(), r)
	}
}

func encodeStruct(v reflect.Value, r Resolver) *ast.Term {
	switch v.Type() {
	case reflect.TypeFor[manifest.Value]():
		value, _ := reflect.TypeAssert[manifest.Value](v)
		return FromValue(value)
	case reflect.TypeFor[resource.Quantity]():
		q, _ := reflect.TypeAssert[resource.Quantity](v)
		return ast.StringTerm(quantity.Format(q))
	}
	var buffer [16][2]*ast.Term
	pairs := buffer[:0]
	for _, f := range fieldsOf(v.Type()) {
		if value := v.FieldByIndex(f.index); !f.omitEmpty || !isEmpty(value) {
			pairs = append(pairs, ast.Item(f.key, encode(value, r)))
		}
	}
	return ast.ObjectTerm(pairs...)
}

func isEmpty(v reflect.Value) bool {
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		return v.Len() == 0
	}
	return v.IsZero()
}
