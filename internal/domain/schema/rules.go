package schema

import (
	"regexp"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Rules are what the markers of SimpleSchema say about a field.
type Rules struct {
	Default manifest.Value
	// Required are the fields that a struct must have.
	Required             []string
	Enum                 []manifest.Value
	Minimum, Maximum     *float64
	MinLength, MaxLength *int64
	MinItems, MaxItems   *int64
	Pattern              *regexp.Regexp
	// ListType is atomic, set or map, and ListKeys are the fields that tell apart the items of a map.
	ListType    string
	ListKeys    []string
	Validations []Validation
	Description string
	// defaulted are the fields of a struct that have a default.
	defaulted []string
}

// Validation is a CEL rule, and the path of the leaf that has it as a marker.
type Validation struct {
	Rule string
	Path manifest.Path
}

// rules never returns nil.
func (t *Type) rules() *Rules {
	if t == nil || t.Rules == nil {
		return &Rules{}
	}
	return t.Rules
}

// Default returns the value that the field takes when it is absent, if it has one.
func (t *Type) Default() manifest.Value {
	if t == nil || t.Rules == nil {
		return manifest.Value{}
	}
	return t.Rules.Default
}

func (r *Rules) addOpenAPI(out map[string]any) {
	if r == nil {
		return
	}
	if r.Default.Kind() != manifest.Absent {
		out["default"] = r.Default.Any()
	}
	if r.Pattern != nil {
		out["pattern"] = r.Pattern.String()
	}
	for key, text := range map[string]string{"description": r.Description, "x-kubernetes-list-type": r.ListType} {
		if text != "" {
			out[key] = text
		}
	}
	addNumber(out, "minimum", r.Minimum)
	addNumber(out, "maximum", r.Maximum)
	addNumber(out, "minLength", r.MinLength)
	addNumber(out, "maxLength", r.MaxLength)
	addNumber(out, "minItems", r.MinItems)
	addNumber(out, "maxItems", r.MaxItems)
	addList(out, "required", r.Required, func(name string) any { return name })
	addList(out, "x-kubernetes-list-map-keys", r.ListKeys, func(name string) any { return name })
	addList(out, "enum", r.Enum, manifest.Value.Any)
	addList(out, "x-kubernetes-validations", r.Validations, func(v Validation) any { return map[string]any{"rule": v.Rule} })
}

func addNumber[T int64 | float64](out map[string]any, key string, n *T) {
	if n != nil {
		out[key] = *n
	}
}

func addList[T any](out map[string]any, key string, items []T, convert func(T) any) {
	if len(items) == 0 {
		return
	}
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = convert(item)
	}
	out[key] = list
}
