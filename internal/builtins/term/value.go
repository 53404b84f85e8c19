// Package term converts between Go values and OPA terms directly, without the cost of JSON in between.
//
// Structs follow their json tags. A resource.Quantity is its canonical string, a manifest.Value the JSON that it
// holds, and an *ast.Term itself. Objects and places are converted by a Resolver.
package term

import (
	"encoding/json"
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/manifest"
)

// FromValue converts a manifest's value. An absent one is null.
func FromValue(v manifest.Value) *ast.Term {
	switch v.Kind() {
	case manifest.Bool:
		return ast.InternedTerm(v.IsTrue())
	case manifest.Number:
		return ast.NumberTerm(json.Number(v.Text()))
	case manifest.String:
		return ast.StringTerm(v.Text())
	case manifest.List:
		length := v.Len()
		if length == 0 {
			return ast.InternedEmptyArray
		}
		items := make([]*ast.Term, 0, length)
		for _, item := range v.Items() {
			items = append(items, FromValue(item))
		}
		return ast.ArrayTerm(items...)
	case manifest.Map:
		var buffer [8][2]*ast.Term
		pairs := buffer[:0]
		for key, value := range v.Entries() {
			pairs = append(pairs, Entry(key, FromValue(value)))
		}
		if len(pairs) == 0 {
			return ast.InternedEmptyObject
		}
		return ast.ObjectTerm(pairs...)
	default:
		return ast.NullTerm()
	}
}

// Entry is one entry of an object, for ast.ObjectTerm.
func Entry(key string, value *ast.Term) [2]*ast.Term { return ast.Item(ast.InternedTerm(key), value) }

// ToValue converts a term as OPA's JSON does: a set becomes a sorted list, and a key that is no string its text.
func ToValue(t *ast.Term) (manifest.Value, error) {
	var b manifest.Builder
	if err := build(&b, t); err != nil {
		return manifest.Value{}, err
	}
	return b.Finish(), nil
}

func build(b *manifest.Builder, t *ast.Term) error {
	switch v := t.Value.(type) {
	case ast.Null:
		b.Value(manifest.Value{})
	case ast.Boolean:
		b.Scalar(manifest.Bool, v.String(), v.String())
	case ast.Number:
		b.Scalar(manifest.Number, string(v), string(v))
	case ast.String:
		b.Str(string(v))
	case ast.Object:
		defer b.Close(b.Open(manifest.Map))
		return v.Iter(func(key, value *ast.Term) error {
			name, ok := key.Value.(ast.String)
			if !ok {
				name = ast.String(key.String())
			}
			b.Key(string(name))
			return build(b, value)
		})
	default:
		items, ok := Items(t)
		if !ok {
			return fmt.Errorf("%s is not a value", t)
		}
		defer b.Close(b.Open(manifest.List))
		for _, item := range items {
			if err := build(b, item); err != nil {
				return err
			}
		}
	}
	return nil
}

// Items returns the members of an array, or those of a set in order.
func Items(t *ast.Term) ([]*ast.Term, bool) {
	switch v := t.Value.(type) {
	case *ast.Array:
		items := make([]*ast.Term, v.Len())
		for i := range items {
			items[i] = v.Elem(i)
		}
		return items, true
	case ast.Set:
		return v.Slice(), true
	default:
		return nil, false
	}
}
