// Package shape reads the fields that the policies need from an object, and checks their types on the way.
// What it returns holds only values of the declared types, so no policy has to guard against `containers: nginx`.
package shape

import (
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Shape says which fields of a value to read, and as what. It is written in YAML:
//
//	[shape]          a list
//	{"*": shape}     a mapping with any keys
//	{a: s, b: t}     a mapping with these fields. A name that ends in "!" is filled in, empty, when it is absent, and one
//	                 that ends in "+" must be there. With the entry "?": unknown, other keys are reported.
//	a word           a scalar: one of the Type constants
type Shape struct {
	scalar Type
	item   *Shape
	value  *Shape
	fields map[string]*field
	// demanded are the fields that are filled in or required.
	demanded []*field
	closed   bool
}

type field struct {
	name     string
	shape    *Shape
	required bool
}

// Type is the type of a scalar field.
type Type string

// The scalar types. A placeholder or a pending value is a problem wherever the value itself is needed.
const (
	// Text is any string.
	Text Type = "text"
	// Label is any scalar, as text. The reader of documents reports one that is no string.
	Label Type = "label"
	// Name is a string that is not pending.
	Name Type = "name"
	// Word is a string that is neither pending nor a placeholder.
	Word Type = "word"
	Bool Type = "bool"
	// Count is a whole number from 0 to 2^31-1, as the API's replica counts are.
	Count Type = "count"
	// CountOrPercent is a Count or a string such as 25%.
	CountOrPercent Type = "count-or-percent"
	// Quantity is rounded up to a milli-unit and Bytes to a whole number, as the API server does.
	// A Quantity is not negative, and Bytes, which is the size of a claim, is above zero.
	Quantity Type = "quantity"
	Bytes    Type = "bytes"
	// Ratio is a Quantity without a unit, so no suffix is odd: the API server prints 1.5 as 1500m.
	Ratio Type = "ratio"
	// Present reads anything as true, and Any as itself.
	Present Type = "present"
	Any     Type = "any"
	// Injected reads a container's env as whether OpenKruise has marked it as a sidecar, which spares a copy of the list.
	Injected Type = "injected"
)

// Parse reads a shape from its YAML value.
func Parse(v manifest.Value) (*Shape, error) {
	var err error
	s := &Shape{scalar: Type(v.Str())}
	switch {
	case v.Kind() == manifest.List:
		s.item, err = Parse(v.Index(0))
	case v.Get("*").IsSet():
		s.value, err = Parse(v.Get("*"))
	case v.Kind() == manifest.Map:
		err = s.parseFields(v)
	case s.scalar.description() == "":
		err = fmt.Errorf("%s is not a shape", v)
	}
	return s, err
}

func (s *Shape) parseFields(v manifest.Value) error {
	s.fields = map[string]*field{}
	for key, value := range v.Entries() {
		if key == "?" {
			s.closed = true
			continue
		}
		inner, err := Parse(value)
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		f := &field{name: strings.TrimRight(key, "!+"), shape: inner, required: strings.HasSuffix(key, "+")}
		if s.fields[f.name] = f; f.name != key {
			s.demanded = append(s.demanded, f)
		}
	}
	return nil
}

func (t Type) description() string {
	switch t {
	case Text, Label, Name, Word:
		return "a string"
	case Bool:
		return "true or false"
	case Count:
		return "a whole number from 0 to 2147483647"
	case CountOrPercent:
		return "a whole number or a percentage such as 25%"
	case Quantity, Bytes, Ratio:
		return "a quantity such as 500m, 2, 128Mi or 1.5Gi"
	case Present, Any, Injected:
		return "anything"
	default:
		return ""
	}
}

func (s *Shape) kind() manifest.Kind {
	switch {
	case s.item != nil:
		return manifest.List
	case s.scalar == "":
		return manifest.Map
	default:
		return manifest.String
	}
}

func (s *Shape) description() string {
	if s.scalar != "" {
		return s.scalar.description()
	}
	return s.kind().String()
}
