package policy

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// OPA's schema builtins obey allow_net, but follow a $ref to any file. A query cannot replace one of OPA's builtins, and
// their table must not change once anything is evaluated, which leaves only this moment.
func init() { //nolint:gochecknoinits // See above.
	for name, operand := range map[string]int{ast.JSONSchemaVerify.Name: 0, ast.JSONMatchSchema.Name: 1} {
		original := topdown.GetBuiltin(name)
		topdown.RegisterBuiltinFunc(name, func(ctx topdown.BuiltinContext, args []*ast.Term, yield func(*ast.Term) error) error {
			if namesFile(decodeSchema(args[operand].Value)) {
				return errors.New("a schema cannot refer to a file")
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

// namesFile reports whether a reference, or a base that one could be relative to, has the scheme file.
func namesFile(schema any) bool {
	switch schema := schema.(type) {
	case []any:
		return slices.ContainsFunc(schema, namesFile)
	case map[string]any:
		for key, value := range schema {
			text, _ := value.(string)
			isReference := key == "$ref" || key == "$id" || key == "id" || key == "$schema"
			if isReference && strings.HasPrefix(strings.ToLower(text), "file:") || namesFile(value) {
				return true
			}
		}
	}
	return false
}
