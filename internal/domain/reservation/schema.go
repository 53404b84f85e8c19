package reservation

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// maxSchemaDepth bounds the nesting of a schema. The deepest CRDs in common use have about 20 levels.
const maxSchemaDepth = 200

// Schema is the part of an OpenAPI schema that bears on types and defaults. A nil Schema accepts anything.
type Schema struct {
	// shape is the JSON Schema type, intOrString, or empty for a node that is not checked.
	shape      string
	properties map[string]*Schema
	additional *Schema
	items      *Schema
	fallback   manifest.Value
	// closed says that a key outside properties is probably a mistake.
	closed bool
}

const (
	intOrString = "int-or-string"
	object      = "object"
	array       = "array"
)

// ParseSchema reads the JSON text of an ApplicationDefinition's openAPISchema. Blank text gives a nil Schema.
func ParseSchema(text string) (*Schema, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var decoded any
	if err := json.Unmarshal([]byte(text), &decoded); err != nil {
		return nil, err
	}
	value, err := manifest.ValueOf(decoded)
	if err != nil {
		return nil, err
	}
	return NewSchema(value)
}

// NewSchema reads a schema that is already parsed, such as a part of a CRD. An unset value gives a nil Schema.
func NewSchema(value manifest.Value) (*Schema, error) { return readSchema(value, nil) }

func readSchema(value manifest.Value, path manifest.Path) (*Schema, error) {
	switch {
	case !value.IsSet():
		return nil, nil
	case len(path) > 2*maxSchemaDepth:
		return nil, fmt.Errorf("it is nested more than %d levels deep", maxSchemaDepth)
	case value.Kind() != manifest.Map:
		return nil, misshapen(path, value, "a mapping")
	}
	s := &Schema{}
	var open, either bool
	for keyword, field := range value.Entries() {
		if !field.IsSet() {
			continue
		}
		var err error
		switch keyword {
		case "type":
			if s.shape = field.Str(); field.Kind() != manifest.String {
				err = misshapen(path.With(keyword), field, "a string")
			}
		case "properties":
			s.properties, err = readProperties(field, path.With(keyword))
		case "additionalProperties":
			if field.Kind() != manifest.Bool {
				s.additional, err = readSchema(field, path.With(keyword))
			}
			open = open || field.IsTrue() || s.additional != nil
		case "items":
			// A list of schemas describes a tuple, which Cozystack neither checks nor defaults.
			if field.Kind() != manifest.List {
				s.items, err = readSchema(field, path.With(keyword))
			}
		case "default":
			s.fallback = field
		case "x-kubernetes-int-or-string":
			either = field.IsTrue()
		case "x-kubernetes-preserve-unknown-fields":
			open = open || field.IsTrue()
		}
		if err != nil {
			return nil, err
		}
	}
	s.closed = s.properties != nil && !open
	switch {
	case either:
		s.shape = intOrString
	case s.shape == "" && (s.properties != nil || s.additional != nil):
		s.shape = object
	case s.shape == "" && s.items != nil:
		s.shape = array
	}
	return s, nil
}

func readProperties(value manifest.Value, path manifest.Path) (map[string]*Schema, error) {
	if value.Kind() != manifest.Map {
		return nil, misshapen(path, value, "a mapping")
	}
	properties := make(map[string]*Schema, value.Len())
	for name, field := range value.Entries() {
		property, err := readSchema(field, path.With(name))
		if err != nil {
			return nil, err
		}
		properties[name] = property
	}
	return properties, nil
}

func misshapen(path manifest.Path, value manifest.Value, want string) error {
	if len(path) == 0 {
		return errors.New("it is " + Describe(value) + ", not " + want)
	}
	return fmt.Errorf("%s is %s, not %s", path, Describe(value), want)
}

// entry returns the schema of one key of an object.
func (s *Schema) entry(key string) *Schema {
	if s == nil {
		return nil
	}
	if property, ok := s.properties[key]; ok {
		return property
	}
	return s.additional
}

func (s *Schema) item() *Schema {
	if s == nil {
		return nil
	}
	return s.items
}
