package term

import (
	"fmt"
	"reflect"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Decode stores t in what dst points to. Null and missing keys leave a value as it is, and unknown keys are ignored.
// A *manifest.Object is given by its id or by the object itself, and a manifest.Location by a place or as itself.
func Decode(t *ast.Term, dst any, r Resolver) error {
	return decode(t, reflect.ValueOf(dst).Elem(), r)
}

func decode(t *ast.Term, v reflect.Value, r Resolver) error {
	if handled, err := decodeKnown(t, v.Addr().Interface(), r); handled {
		return err
	}
	if _, null := t.Value.(ast.Null); null {
		return nil
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return decode(t, v.Elem(), r)
	case reflect.Slice:
		return decodeSlice(t, v, r)
	case reflect.Map:
		return decodeMap(t, v, r)
	case reflect.Struct:
		return decodeStruct(t, v, r)
	default:
		return decodeScalar(t, v)
	}
}

func decodeKnown(t *ast.Term, dst any, r Resolver) (handled bool, err error) {
	switch dst := dst.(type) {
	case **ast.Term:
		*dst = t
	case *manifest.Value:
		*dst, err = ToValue(t)
	case *any:
		var value manifest.Value
		value, err = ToValue(t)
		*dst = value.Any()
	case *resource.Quantity:
		*dst, err = Quantity(t)
	case *manifest.Path:
		*dst, err = path(t)
	case **manifest.Object:
		*dst, err = object(t, r)
	case *finding.Amounts:
		entries, isObject := t.Value.(ast.Object)
		if !isObject {
			return false, nil
		}
		*dst, err = r.Amounts(entries)
	case *manifest.Location:
		if t.Get(ast.InternedTerm("object")) == nil {
			return false, nil
		}
		*dst, err = location(t, r)
	default:
		return false, nil
	}
	return true, err
}

func mismatch(t *ast.Term, want string) error {
	return fmt.Errorf("expected %s, got %s", want, ast.ValueName(t.Value))
}

func decodeScalar(t *ast.Term, v reflect.Value) error {
	switch x := t.Value.(type) {
	case ast.String:
		if v.Kind() == reflect.String {
			v.SetString(string(x))
			return nil
		}
	case ast.Boolean:
		if v.Kind() == reflect.Bool {
			v.SetBool(bool(x))
			return nil
		}
	case ast.Number:
		if n, ok := x.Int64(); ok && v.CanInt() && !v.OverflowInt(n) {
			v.SetInt(n)
			return nil
		}
		if f, ok := x.Float64(); ok && v.CanFloat() {
			v.SetFloat(f)
			return nil
		}
	}
	return mismatch(t, v.Kind().String())
}

func decodeSlice(t *ast.Term, v reflect.Value, r Resolver) error {
	items, ok := Items(t)
	if !ok {
		return mismatch(t, "array")
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if err := decode(item, v.Index(i), r); err != nil {
			return err
		}
	}
	return nil
}

func decodeMap(t *ast.Term, v reflect.Value, r Resolver) error {
	entries, ok := t.Value.(ast.Object)
	if !ok {
		return mismatch(t, "object")
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), entries.Len()))
	key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	return entries.Iter(func(k, item *ast.Term) error {
		value.SetZero()
		if err := decodeScalar(k, key); err != nil {
			return err
		}
		if err := decode(item, value, r); err != nil {
			return fmt.Errorf("%s: %w", k, err)
		}
		v.SetMapIndex(key, value)
		return nil
	})
}

func decodeStruct(t *ast.Term, v reflect.Value, r Resolver) error {
	entries, ok := t.Value.(ast.Object)
	if !ok {
		return mismatch(t, "object")
	}
	for _, f := range fieldsOf(v.Type()) {
		if item := entries.Get(f.key); item != nil {
			if err := decode(item, v.FieldByIndex(f.index), r); err != nil {
				return fmt.Errorf("%s: %w", f.name, err)
			}
		}
	}
	return nil
}

// Quantity reads a string or a number as a quantity.
func Quantity(t *ast.Term) (resource.Quantity, error) {
	var text string
	switch v := t.Value.(type) {
	case ast.String:
		text = string(v)
	case ast.Number:
		text = string(v)
	default:
		return resource.Quantity{}, mismatch(t, "quantity")
	}
	q, err := quantity.ParseAmount(text)
	if err != nil {
		return q, fmt.Errorf("%.70q: %w", text, err)
	}
	return q, nil
}

func path(t *ast.Term) (manifest.Path, error) {
	steps, ok := t.Value.(*ast.Array)
	if !ok {
		return nil, mismatch(t, "array of keys and indexes")
	}
	result := make(manifest.Path, steps.Len())
	for i := range result {
		switch step := steps.Elem(i).Value.(type) {
		case ast.String:
			result[i] = string(step)
		case ast.Number:
			result[i], _ = step.Int()
		default:
			return nil, mismatch(steps.Elem(i), "key or index")
		}
	}
	return result, nil
}

func object(t *ast.Term, r Resolver) (*manifest.Object, error) {
	if meta := t.Get(ast.InternedTerm("_audit")); meta != nil {
		if id := meta.Get(ast.InternedTerm("id")); id != nil {
			t = id
		}
	}
	number, _ := t.Value.(ast.Number)
	id, ok := number.Int()
	if !ok {
		return nil, mismatch(t, "an object of the inventory, or its id")
	}
	return r.Object(id)
}

// Place is a manifest.Ref with its object looked up.
type Place struct {
	Object *manifest.Object `json:"object"`
	manifest.Spot
}

func location(t *ast.Term, r Resolver) (manifest.Location, error) {
	var place Place
	if err := Decode(t, &place, r); err != nil {
		return manifest.Location{}, err
	}
	if place.Path == nil {
		return place.Object.Origin.Start(), nil
	}
	return r.Locate(place), nil
}
