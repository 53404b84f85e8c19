package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"
)

// Any unpacks the value as Kubernetes' unstructured objects hold it: nil, bool, int64, float64, string, []any and
// map[string]any.
func (v Value) Any() any {
	switch v.Kind() {
	case Bool:
		return v.IsTrue()
	case Number:
		if n, ok := v.Int(); ok {
			return n
		}
		f, _ := strconv.ParseFloat(v.Text(), 64) // A Number is valid and in range by construction.
		return f
	case String:
		return v.Text()
	case List:
		items := make([]any, 0, v.Len())
		for _, item := range v.Items() {
			items = append(items, item.Any())
		}
		return items
	case Map:
		entries := make(map[string]any, v.Len())
		for key, value := range v.Entries() {
			entries[key] = value.Any()
		}
		return entries
	default:
		return nil
	}
}

// ValueOf packs what Any returns, with keys sorted. It also takes int, uint64, json.Number, time.Time and nested Values.
func ValueOf(x any) (Value, error) {
	var b Builder
	if err := b.any(x); err != nil {
		return Value{}, err
	}
	return b.Finish(), nil
}

func (b *Builder) any(x any) error {
	switch x := x.(type) {
	case nil:
		b.Value(Value{})
	case Value:
		b.Value(x)
	case bool:
		b.Scalar(Bool, strconv.FormatBool(x), strconv.FormatBool(x))
	case string:
		b.Str(x)
	case time.Time:
		b.Str(x.Format(time.RFC3339Nano))
	case int, int64, uint64, float64, json.Number:
		text, err := json.Marshal(x)
		if err != nil {
			return err
		}
		b.Scalar(Number, string(text), string(text))
	case []any:
		list := b.Open(List)
		for _, item := range x {
			if err := b.any(item); err != nil {
				return err
			}
		}
		b.Close(list)
	case map[string]any:
		mapping := b.Open(Map)
		for _, key := range slices.Sorted(maps.Keys(x)) {
			b.Key(key)
			if err := b.any(x[key]); err != nil {
				return err
			}
		}
		b.Close(mapping)
	default:
		return fmt.Errorf("a %T is not a JSON value", x)
	}
	return nil
}

// MarshalJSON writes the value with its keys in written order.
func (v Value) MarshalJSON() ([]byte, error) { return v.appendJSON(nil), nil }

// String returns the value as compact JSON.
func (v Value) String() string { return string(v.appendJSON(nil)) }

func (v Value) appendJSON(out []byte) []byte {
	switch v.Kind() {
	case Absent:
		return append(out, "null"...)
	case String:
		return appendQuoted(out, v.Text())
	case List:
		out = append(out, '[')
		for i, item := range v.Items() {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.appendJSON(out)
		}
		return append(out, ']')
	case Map:
		out = append(out, '{')
		start := len(out)
		for key, value := range v.Entries() {
			if len(out) > start {
				out = append(out, ',')
			}
			out = value.appendJSON(append(appendQuoted(out, key), ':'))
		}
		return append(out, '}')
	default:
		return append(out, v.Text()...)
	}
}

func appendQuoted(out []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // Marshalling a string cannot fail.
	return append(out, quoted...)
}

// GobEncode lets a value travel between this program and its workers.
func (v Value) GobEncode() ([]byte, error) { return []byte(v.packed), nil }

// GobDecode undoes GobEncode.
func (v *Value) GobDecode(packed []byte) error {
	v.packed = string(packed)
	return nil
}
