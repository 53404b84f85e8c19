package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubernetes-sigs/kro/pkg/simpleschema"
	simpletypes "github.com/kubernetes-sigs/kro/pkg/simpleschema/types"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// MaxFields bounds a schema with its custom types written out, which a few lines can make exponentially large.
const MaxFields = 100_000

// Simple converts SimpleSchema. kro's own parser reads each leaf; the walk is here so that every fault is found, with
// its position. A broken leaf becomes Dyn.
type Simple struct {
	// Types are the custom types, found at TypesPath.
	Types     manifest.Value
	TypesPath manifest.Path
	// AllowAny admits the type "any", which only the prototype has.
	AllowAny bool
	// Holds evaluates a validation rule on a default. If it is nil, defaults are not held against rules.
	Holds func(rule string, t *Type, v manifest.Value) (bool, error)
	// Faults grows with each call of Convert.
	Faults []Fault

	written map[string]manifest.Value
	names   []string
	custom  map[string]*field
	// unused is set while types are converted that the API server will not see.
	unused bool
}

// field is a converted leaf or mapping.
type field struct {
	typ      *Type
	required bool
	// size counts the fields that it has when written out.
	size int
}

// Convert returns the type of the mapping at path.
func (s *Simple) Convert(spec manifest.Value, path manifest.Path) *Type {
	if s.custom == nil {
		s.loadTypes()
	}
	if spec.IsSet() && spec.Kind() != manifest.Map {
		s.fault(path, "must be a mapping of fields to types, not %s", Describe(spec))
		return nil
	}
	converted := s.bounded(s.object(spec, path), path)
	s.checkUnusedTypes()
	return converted.typ
}

// checkUnusedTypes converts the custom types that no field has needed. kro reads them, but they are in no CRD.
func (s *Simple) checkUnusedTypes() {
	s.unused = true
	for _, name := range s.names {
		s.customType(name, nil)
	}
	s.unused = false
}

func (s *Simple) fault(path manifest.Path, format string, args ...any) {
	s.Faults = append(s.Faults, Fault{Spot: manifest.Spot{Path: path}, Message: path.String() + " " + fmt.Sprintf(format, args...)})
}

func (s *Simple) loadTypes() {
	s.written, s.custom = map[string]manifest.Value{}, map[string]*field{}
	if s.Types.IsSet() && s.Types.Kind() != manifest.Map {
		s.fault(s.TypesPath, "must be a mapping of names to types, not %s", Describe(s.Types))
	}
	for name, written := range s.Types.Entries() {
		s.written[name], s.names = written, append(s.names, name)
	}
}

func (s *Simple) customType(name string, user manifest.Path) field {
	if done, started := s.custom[name]; done != nil {
		return *done
	} else if started {
		s.fault(user, "uses the type %q within itself; custom types may not form a cycle", name)
		return field{}
	}
	s.custom[name] = nil
	converted := s.field(s.written[name], s.TypesPath.With(name))
	s.custom[name] = &converted
	return converted
}

func (s *Simple) field(v manifest.Value, path manifest.Path) field {
	switch v.Kind() {
	case manifest.Map:
		return s.bounded(s.object(v, path), path)
	case manifest.String:
		return s.leaf(v.Text(), path)
	default:
		s.fault(path, `must be a type such as "string" or "[]integer | minItems=1", or a mapping, not %s`, Describe(v))
		return field{}
	}
}

func (s *Simple) bounded(f field, path manifest.Path) field {
	if f.size <= MaxFields {
		return f
	}
	s.fault(path, "has more than %d fields once its custom types are written out", MaxFields)
	return field{}
}

func (s *Simple) object(v manifest.Value, path manifest.Path) field {
	rules := &Rules{}
	out := field{typ: &Type{Kind: Struct, Fields: map[string]*Type{}, Rules: rules}, size: 1}
	for name, written := range v.Entries() {
		child := s.field(written, path.With(name))
		out.typ.Fields[name] = child.typ
		out.size += child.size
		if child.required {
			rules.Required = append(rules.Required, name)
		}
		if child.typ.Default().IsSet() {
			rules.defaulted = append(rules.defaulted, name)
		}
	}
	slices.Sort(rules.Required)
	if len(rules.defaulted) > 0 && len(rules.Required) == 0 {
		var empty manifest.Builder
		empty.Close(empty.Open(manifest.Map))
		rules.Default = empty.Finish()
	}
	return out
}

func (s *Simple) leaf(text string, path manifest.Path) field {
	parsed, err := simpleschema.ParseTypeString(text)
	if err != nil {
		s.fault(path, "has the invalid type %.80q: %.200s", text, err.Error())
		return field{}
	}
	before := len(s.Faults)
	out := s.resolve(parsed, path)
	if len(s.Faults) > before && out.typ.Is(List, Map) {
		return field{}
	}
	_, markers, hasMarkers := strings.Cut(text, "|")
	if !hasMarkers || out.typ == nil {
		return out
	}
	marked, err := withMarkers(out, markers, path)
	if err != nil {
		s.fault(path, "has invalid markers %.80q: %.200s", strings.TrimLeft(markers, " "), err.Error())
		return field{}
	}
	if problem := s.refusal(marked.typ); problem != "" && !s.unused {
		s.fault(path, "makes a CRD that the API server refuses: %s", problem)
		return field{}
	}
	return marked
}

func (s *Simple) resolve(parsed simpletypes.Type, path manifest.Path) field {
	out := field{typ: &Type{Kind: Struct, Rules: &Rules{}}, size: 1}
	switch parsed := parsed.(type) {
	case simpletypes.Atomic:
		out.typ.Kind = map[simpletypes.Atomic]Kind{
			simpletypes.String: String, simpletypes.Integer: Int, simpletypes.Boolean: Bool, simpletypes.Float: Double,
		}[parsed]
	case simpletypes.Slice:
		item := s.resolve(parsed.Elem, path)
		out.typ.Kind, out.typ.Elem, out.size = List, item.typ, item.size+1
	case simpletypes.Map:
		value := s.resolve(parsed.Value, path)
		out.typ.Kind, out.typ.Elem, out.size = Map, value.typ, value.size+1
	case simpletypes.Custom:
		return s.resolveName(string(parsed), path)
	default:
		out.typ.Open = true
	}
	return out
}

func (s *Simple) resolveName(name string, path manifest.Path) field {
	if _, ok := s.written[name]; ok {
		return s.customType(name, path)
	}
	if name == "any" && s.AllowAny {
		return field{size: 1}
	}
	var hint string
	if meant, ok := map[string]string{"int": "integer", "number": "float", "bool": "boolean", "any": "object"}[name]; ok {
		hint = fmt.Sprintf("; did you mean %q?", meant)
	} else if strings.HasSuffix(name, "[]") || name == "array" || name == "list" {
		hint = "; a list is written as in []string"
	} else if len(s.Faults) < maxFaults {
		hint = suggest.Hint(name, append([]string{"string", "integer", "float", "boolean", "object"}, s.names...))
	}
	s.fault(path, "has the unknown type %.80q%s", name, hint)
	return field{}
}
