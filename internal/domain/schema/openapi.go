package schema

import "github.com/manifest-audit/audit/internal/manifest"

// FromOpenAPI returns the type that a CRD's schema describes.
func FromOpenAPI(v manifest.Value) *Type {
	if v.Get("x-kubernetes-int-or-string").IsTrue() {
		return Of(IntOrString)
	}
	switch v.Get("type").Str() {
	case "boolean":
		return Of(Bool)
	case "integer":
		return Of(Int)
	case "number":
		return Of(Double)
	case "string":
		return Of(formatted(v.Get("format").Str()))
	case "array":
		return listFromOpenAPI(v)
	case "object":
		return objectFromOpenAPI(v)
	default:
		return nil
	}
}

// WithOpenAPIDefaults is FromOpenAPI for a type that also has the schema's defaults.
func WithOpenAPIDefaults(v manifest.Value) *Type { return FromOpenAPI(v).takingDefaults(v) }

// takingDefaults gives a type that FromOpenAPI has just made the defaults of its schema.
func (t *Type) takingDefaults(v manifest.Value) *Type {
	var own Type
	if t != nil {
		own = *t
	}
	own.Rules = &Rules{Default: v.Get("default")}
	switch {
	case own.Is(List):
		own.Elem = own.Elem.takingDefaults(v.Get("items"))
	case own.Is(Map):
		own.Elem = own.Elem.takingDefaults(v.Get("additionalProperties"))
	case own.Is(Struct):
		for name, property := range v.Get("properties").Entries() {
			if own.Fields[name] = own.Fields[name].takingDefaults(property); property.Get("default").IsSet() {
				own.Rules.defaulted = append(own.Rules.defaulted, name)
			}
		}
	}
	return &own
}

func formatted(format string) Kind {
	switch format {
	case "byte":
		return Bytes
	case "date", "date-time":
		return Timestamp
	case "duration":
		return Duration
	default:
		return String
	}
}

// listFromOpenAPI lets the items keep unknown fields if the list says so, as the API server's pruning does.
// https://github.com/kubernetes/apiextensions-apiserver/blob/v0.37.2/pkg/apiserver/schema/pruning/algorithm.go
func listFromOpenAPI(v manifest.Value) *Type {
	list := ListOf(FromOpenAPI(v.Get("items")))
	item := list.Elem
	for item.Is(List) {
		item = item.Elem
	}
	if item.Is(Struct) && v.Get("x-kubernetes-preserve-unknown-fields").IsTrue() {
		item.Open = true
	}
	return list
}

func objectFromOpenAPI(v manifest.Value) *Type {
	additional := v.Get("additionalProperties")
	if additional.Kind() == manifest.Map {
		return MapOf(FromOpenAPI(additional))
	}
	t := StructOf(map[string]*Type{})
	t.Open = additional.IsTrue() || v.Get("x-kubernetes-preserve-unknown-fields").IsTrue()
	for name, property := range v.Get("properties").Entries() {
		t.Fields[name] = FromOpenAPI(property)
	}
	if v.Get("x-kubernetes-embedded-resource").IsTrue() {
		return Resource(t)
	}
	return t
}

// OpenAPI returns the schema of a type that SimpleSchema made, as JSON values.
func (t *Type) OpenAPI() map[string]any {
	if t.IsDyn() {
		return map[string]any{"x-kubernetes-preserve-unknown-fields": true}
	}
	out := map[string]any{}
	t.Rules.addOpenAPI(out)
	switch t.Kind {
	case List:
		out["type"], out["items"] = "array", t.Elem.OpenAPI()
	case Map:
		out["type"], out["additionalProperties"] = "object", t.Elem.OpenAPI()
	case Struct:
		out["type"] = "object"
		properties := make(map[string]any, len(t.Fields))
		for name, field := range t.Fields {
			properties[name] = field.OpenAPI()
		}
		if len(properties) > 0 {
			out["properties"] = properties
		}
		if t.Open {
			out["x-kubernetes-preserve-unknown-fields"] = true
		}
	default:
		out["type"] = map[Kind]string{Bool: "boolean", Int: "integer", Double: "number", String: "string"}[t.Kind]
	}
	return out
}
