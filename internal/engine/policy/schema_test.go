package policy

import (
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
)

func TestSchemaLoops(t *testing.T) {
	for text, want := range map[string]bool{
		`{"$ref": "#"}`: true,
		`{"allOf": [{"not": {"$ref": "#/allOf/0"}}]}`:                                                            true,
		`{"dependencies": {"a": {"$ref": "#"}}}`:                                                                 true,
		`{"items": {"$ref": "#/$defs/a~1b"}, "$defs": {"a/b": {"$ref": "#/$defs/c"}, "c": {"$ref": "#/items"}}}`: true,
		`{"$id": "https://example.com/s.json", "anyOf": [{"$ref": "s.json"}]}`:                                   true,
		`{"definitions": {"a": {"$id": "#a", "if": {"$ref": "#a"}}}}`:                                            true,
		`{"properties": {"child": {"$ref": "#"}}, "items": {"$ref": "#"}}`:                                       false,
		`{"allOf": [{"$ref": "#/$defs/a"}, {"$ref": "#/$defs/a"}], "$defs": {"a": {}}}`:                          false,
		`{"$ref": "#/missing/7"}`: false,
		`not JSON`:                false,
	} {
		if got := loops(decodeSchema(ast.String(text))); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}
