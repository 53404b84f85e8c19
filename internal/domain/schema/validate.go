package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// MaxObjectSize bounds an instance after defaults, and an object that a template makes. It is twice what etcd stores.
const MaxObjectSize = 3 << 20

// maxFaults is how many faults of one value are worth reporting.
const maxFaults = 100

// WithDefaults fills in absent fields from the top down, as the API server does. A null counts as absent. It is false
// if the result is larger than MaxObjectSize.
func (t *Type) WithDefaults(v manifest.Value) (manifest.Value, bool) {
	if !v.IsSet() {
		if v = t.Default(); !v.IsSet() {
			return manifest.Value{}, true
		}
	}
	var b manifest.Builder
	t.writeDefaulted(&b, v)
	ok := b.Size() <= MaxObjectSize
	return b.Finish(), ok
}

func (t *Type) writeDefaulted(b *manifest.Builder, v manifest.Value) {
	if !v.IsSet() && t.Default().IsSet() {
		v = t.Default()
	}
	switch {
	case b.Size() > MaxObjectSize:
		b.Value(manifest.Value{})
	case v.Kind() == manifest.List && t.Is(List):
		list := b.Open(manifest.List)
		for _, item := range v.Items() {
			t.Elem.writeDefaulted(b, item)
		}
		b.Close(list)
	case v.Kind() == manifest.Map && t.Is(Map, Struct):
		t.writeDefaultedFields(b, v)
	default:
		b.Value(v)
	}
}

func (t *Type) writeDefaultedFields(b *manifest.Builder, v manifest.Value) {
	mapping, written := b.Open(manifest.Map), map[string]bool{}
	for key, value := range v.Entries() {
		if field, _ := t.Field(key); value.IsSet() || field.IsDyn() || field.Default().IsSet() {
			written[key] = true
			b.Key(key)
			field.writeDefaulted(b, value)
		}
	}
	for _, key := range t.rules().defaulted {
		if !written[key] {
			b.Key(key)
			t.Fields[key].writeDefaulted(b, manifest.Value{})
		}
	}
	b.Close(mapping)
}

// Fault is one way in which a value breaks its schema.
type Fault struct {
	// Spot is the field, or the parent of a missing one.
	Spot manifest.Spot
	// Message is a sentence that begins with the field's path.
	Message string
	// Subject tells apart the faults at one spot.
	Subject string
	// UnknownField tells a key that the schema lacks from a bad value.
	UnknownField bool
}

// Validator holds values against types, and against their Rules if they have any. Pending values pass, and so do
// the placeholders that a deployer replaces in an instance.
type Validator struct {
	// Holds evaluates a validation rule. If it is nil the rules are skipped.
	Holds func(rule string, t *Type, v manifest.Value) (bool, error)
	// Discreet keeps values out of the messages.
	Discreet bool
	// ShapeOnly checks types and keys, and ignores Rules.
	ShapeOnly bool
	faults    []Fault
}

// Validate returns the faults of the value at path.
func (c Validator) Validate(t *Type, v manifest.Value, path manifest.Path) []Fault {
	c.value(t, v, slices.Clip(path))
	return c.faults
}

func (c *Validator) fault(path manifest.Path, subject, format string, args ...any) {
	message := path.String() + " " + fmt.Sprintf(format, args...)
	c.faults = append(c.faults, Fault{Spot: manifest.Spot{Path: path.With()}, Message: message, Subject: subject})
}

func (c *Validator) describe(v manifest.Value) string {
	if c.Discreet {
		return v.Kind().String()
	}
	return Describe(v)
}

func (c *Validator) value(t *Type, v manifest.Value, path manifest.Path) {
	if t.Is(Dyn) || manifest.IsPending(v.Str()) || len(c.faults) >= maxFaults {
		return
	}
	if !c.ShapeOnly && manifest.IsPlaceholder(v.Str()) {
		return
	}
	// Only a list item can still be null after defaulting, and the API server refuses that.
	if !t.Takes(v) || v.Kind() == manifest.Null && t.Rules != nil && !c.ShapeOnly {
		c.fault(path, "type", "must be %s, not %s", t.Written(), c.describe(v))
		return
	}
	before := len(c.faults)
	for i, item := range v.Items() {
		c.value(t.Elem, item, append(path, i))
	}
	for key, value := range v.Entries() {
		if field, ok := t.Writable(key); ok {
			c.value(field, value, append(path, key))
		} else if len(c.faults) < maxFaults {
			c.faults = append(c.faults, UnknownField(t, path, key))
		}
	}
	if t.Rules == nil || c.ShapeOnly {
		return
	}
	c.scalar(t.Rules, v, path)
	c.collection(t.Rules, v, path)
	if len(c.faults) == before {
		c.validations(t, v, path)
	}
}

// UnknownField returns the fault of a key that the struct at path lacks.
func UnknownField(t *Type, path manifest.Path, key string) Fault {
	parent := path.String()
	if parent == "" {
		parent = "the object"
	}
	return Fault{
		Spot:         manifest.Spot{Path: path.With(key), Key: true},
		Message:      fmt.Sprintf("%s has no field %.80q%s", parent, key, suggest.Hint(key, t.FieldNames())),
		UnknownField: true,
	}
}

func (c *Validator) scalar(r *Rules, v manifest.Value, path manifest.Path) {
	if len(r.Enum) > 0 && !slices.ContainsFunc(r.Enum, v.Equal) {
		allowed := make([]string, len(r.Enum))
		for i, item := range r.Enum {
			allowed[i] = item.Text()
		}
		c.fault(path, "enum", "must be one of %.200s, not %s", strings.Join(allowed, ", "), c.describe(v))
	}
	if v.Kind() == manifest.Number {
		n, _ := strconv.ParseFloat(v.Text(), 64)
		if bound := outside(n, r.Minimum, r.Maximum); bound != "" {
			c.fault(path, "bounds", "must be %s, not %s", bound, c.describe(v))
		}
	}
	if v.Kind() != manifest.String {
		return
	}
	length := int64(utf8.RuneCountInString(v.Text()))
	if bound := outside(length, r.MinLength, r.MaxLength); bound != "" {
		c.fault(path, "length", "must have %s characters, not %d", bound, length)
	}
	if r.Pattern != nil && !r.Pattern.MatchString(v.Text()) {
		c.fault(path, "pattern", "must match %.200s, which %s does not", r.Pattern, c.describe(v))
	}
}

// outside names the bound that n breaks, if any.
func outside[T int64 | float64](n T, least, most *T) string {
	switch {
	case least != nil && n < *least:
		return "at least " + strconv.FormatFloat(float64(*least), 'f', -1, 64)
	case most != nil && n > *most:
		return "at most " + strconv.FormatFloat(float64(*most), 'f', -1, 64)
	default:
		return ""
	}
}

func (c *Validator) collection(r *Rules, v manifest.Value, path manifest.Path) {
	if len(r.Required) > 0 {
		present := map[string]bool{}
		for key := range v.Entries() {
			present[key] = true
		}
		for _, name := range r.Required {
			if !present[name] && len(c.faults) < maxFaults {
				c.fault(path, name, "lacks the required field %q", name)
			}
		}
	}
	if v.Kind() != manifest.List {
		return
	}
	if bound := outside(int64(v.Len()), r.MinItems, r.MaxItems); bound != "" {
		c.fault(path, "items", "must have %s items, not %d", bound, v.Len())
	}
	if r.ListType != "set" && r.ListType != "map" {
		return
	}
	first := map[string]int{}
	for i, item := range v.Items() {
		identity := item.String()
		if r.ListType == "map" {
			identity = ""
			for _, key := range r.ListKeys {
				identity += item.Get(key).String() + ","
			}
		}
		if earlier, seen := first[identity]; !seen {
			first[identity] = i
		} else if !item.HoldsPending() && len(c.faults) < maxFaults {
			c.fault(append(path, i), "unique", "repeats item %d of a list whose items must be unique", earlier)
		}
	}
}

func (c *Validator) validations(t *Type, v manifest.Value, path manifest.Path) {
	if c.Holds == nil {
		return
	}
	for _, validation := range t.Rules.Validations {
		rule := validation.Rule
		switch holds, err := c.Holds(rule, t, v); {
		case err != nil && !c.Discreet:
			c.fault(path, rule, "makes the validation rule %.200q fail: %.200s", rule, err.Error())
		case !holds:
			c.fault(path, rule, "is %s, which breaks the validation rule %.200q", c.describe(v), rule)
		}
	}
}
