package policy

import (
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// OPA's schema builtins obey allow_net, but follow a $ref to any file, and round a loop until the stack overflows, which
// ends the process. A query cannot replace one of OPA's builtins, and their table must not change once anything is
// evaluated, which leaves only this moment.
func init() { //nolint:gochecknoinits // See above.
	for name, operand := range map[string]int{ast.JSONSchemaVerify.Name: 0, ast.JSONMatchSchema.Name: 1} {
		original := topdown.GetBuiltin(name)
		topdown.RegisterBuiltinFunc(name, func(ctx topdown.BuiltinContext, args []*ast.Term, yield func(*ast.Term) error) error {
			switch schema := decodeSchema(args[operand].Value); {
			case namesFile(schema):
				return errors.New("a schema cannot refer to a file")
			case loops(schema):
				return errors.New("the schema refers to itself without going into the document")
			}
			return original(ctx, args, yield)
		})
	}
}

// decodeSchema returns nil for what is no JSON, which the builtin then reports.
func decodeSchema(value ast.Value) any {
	var schema any
	if text, ok := value.(ast.String); ok {
		decoder := json.NewDecoder(strings.NewReader(string(text)))
		decoder.UseNumber()
		_ = decoder.Decode(&schema)
	} else {
		schema, _ = ast.JSON(value)
	}
	return schema
}

// mappings returns every mapping in a value, at any depth.
func mappings(value any, found []map[string]any) []map[string]any {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found = mappings(item, found)
		}
	case map[string]any:
		found = append(found, value)
		for _, field := range value {
			found = mappings(field, found)
		}
	}
	return found
}

// namesFile reports whether a reference, or a base that one could be relative to, has the scheme file.
func namesFile(schema any) bool {
	return slices.ContainsFunc(mappings(schema, nil), func(node map[string]any) bool {
		return slices.ContainsFunc([]string{"$ref", "$id", "id", "$schema"}, func(key string) bool {
			text, _ := node[key].(string)
			return strings.HasPrefix(strings.ToLower(text), "file:")
		})
	})
}

// loops reports whether a part of a schema applies itself again to the same value.
func loops(schema any) bool {
	const open, closed = 1, 2
	nodes := mappings(schema, nil)
	named := map[string][]any{"": {schema}}
	for _, node := range nodes {
		for _, key := range []string{"$id", "id"} {
			if id, ok := node[key].(string); ok {
				name := lastSegment(strings.TrimSuffix(id, "#"))
				named[name] = append(named[name], node)
			}
		}
	}
	state := map[uintptr]int{}
	var visit func(value any) bool
	visit = func(value any) bool {
		node, isMapping := value.(map[string]any)
		if list, isList := value.([]any); !isMapping {
			return isList && slices.ContainsFunc(list, visit)
		}
		key := reflect.ValueOf(node).Pointer()
		if state[key] != 0 {
			return state[key] == open
		}
		state[key] = open
		defer func() { state[key] = closed }()
		return slices.ContainsFunc(applied(node, named), visit)
	}
	return slices.ContainsFunc(nodes, func(node map[string]any) bool { return visit(node) })
}

// applied returns the schemas, and lists of them, that a node holds its own value against. Named has the root under "",
// and each node with an id under the end of that.
func applied(node map[string]any, named map[string][]any) []any {
	next := []any{node["allOf"], node["anyOf"], node["oneOf"], node["not"], node["if"], node["then"], node["else"]}
	dependencies, _ := node["dependencies"].(map[string]any)
	next = slices.AppendSeq(next, maps.Values(dependencies))
	ref, ok := node["$ref"].(string)
	if !ok {
		return next
	}
	base, fragment, _ := strings.Cut(ref, "#")
	if fragment, _ = url.PathUnescape(fragment); fragment != "" && fragment[0] != '/' {
		return append(next, named["#"+fragment]...)
	}
	for _, target := range named[lastSegment(base)] {
		for _, step := range strings.Split(fragment, "/")[1:] {
			mapping, _ := target.(map[string]any)
			list, _ := target.([]any)
			target = mapping[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
			if i, err := strconv.Atoi(step); err == nil && 0 <= i && i < len(list) {
				target = list[i]
			}
		}
		next = append(next, target)
	}
	return next
}

func lastSegment(uri string) string { return uri[strings.LastIndex(uri, "/")+1:] }
