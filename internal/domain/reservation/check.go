package reservation

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// maxRemarks is how many remarks of one sort are listed for one application, since each is looked up in its file.
const maxRemarks = 20

// checker holds written values against their schema. It runs before defaulting, which would hide a mistyped object.
type checker struct {
	path     manifest.Path
	failure  *Problem
	unknown  []Problem
	unlisted int
}

func check(values manifest.Value, schema *Schema) checker {
	var c checker
	if values.IsSet() && values.Kind() != manifest.Map && !standsIn(values) {
		c.refuse(values, "a mapping")
		return c
	}
	c.visit(values, schema)
	return c
}

func (c *checker) visit(value manifest.Value, schema *Schema) {
	if schema == nil || !value.IsSet() || standsIn(value) {
		return
	}
	if want, ok := accepts(schema.shape, value); !ok {
		c.refuse(value, want)
		return
	}
	for key, field := range value.Entries() {
		c.path = append(c.path, key)
		if _, known := schema.properties[key]; schema.closed && !known {
			c.noteUnknown(key, schema)
		}
		c.visit(field, schema.entry(key))
		c.path = c.path[:len(c.path)-1]
	}
	for i, item := range value.Items() {
		c.path = append(c.path, i)
		c.visit(item, schema.items)
		c.path = c.path[:len(c.path)-1]
	}
}

// standsIn reports whether a string stands for a value of any type that is not known yet.
func standsIn(value manifest.Value) bool { return manifest.IsUnknown(value.Str()) }

func (c *checker) refuse(value manifest.Value, want string) {
	if c.failure != nil {
		return
	}
	problem := problemAt(InvalidValues, slices.Clone(c.path), "is %s, not %s", Describe(value), want)
	if value.Kind() == manifest.Number && want == wantIntOrString {
		problem.Suggestion = strconv.Quote(value.Text())
	}
	c.failure = &problem
}

func (c *checker) noteUnknown(key string, schema *Schema) {
	if len(c.unknown) == maxRemarks {
		c.unlisted++
		return
	}
	c.unknown = append(c.unknown, Problem{
		Code:       UnknownField,
		Spot:       manifest.Spot{Path: slices.Clone(c.path), Key: true},
		Name:       brief(key),
		Suggestion: suggest.Closest(key, slices.Sorted(maps.Keys(schema.properties))),
	})
}

const wantIntOrString = "an integer or a string"

// accepts reports whether value has the shape, and what the shape is called.
func accepts(shape string, value manifest.Value) (string, bool) {
	kind := value.Kind()
	switch shape {
	case intOrString:
		_, whole := wholeNumber(value)
		return wantIntOrString, whole || kind == manifest.String
	case "integer":
		_, whole := wholeNumber(value)
		return "an integer", whole
	case "number":
		return "a number", kind == manifest.Number
	case "string":
		return "a string", kind == manifest.String
	case "boolean":
		return "a boolean", kind == manifest.Bool
	case object:
		return "a mapping", kind == manifest.Map
	case array:
		return "a list", kind == manifest.List
	default:
		return "", true
	}
}

// wholeNumber returns a number that fits an int64, however it is written: 2, 2.0, 2e0.
func wholeNumber(value manifest.Value) (int64, bool) {
	if n, ok := value.Int(); ok || value.Kind() != manifest.Number {
		return n, ok
	}
	f, _ := value.Any().(float64)
	if f != math.Trunc(f) || math.Abs(f) >= 1<<63 {
		return 0, false
	}
	return int64(f), true
}
