package reservation

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest"
)

func TestTypeCheck(t *testing.T) {
	schema := mustSchema(t, `
properties:
  either: {x-kubernetes-int-or-string: true}
  count: {type: integer, minimum: 5}
  ratio: {type: number}
  name: {type: string, enum: [a]}
  flag: {type: boolean}
  block: {default: {}, properties: {count: {type: integer}}}
  users: {additionalProperties: {type: object}}
  ports: {items: {type: integer}}
  free: {}`)
	for values, want := range map[string]string{
		`{either: "0.5", count: 2.0, ratio: 2, name: b, flag: false, free: [1], other: 1}`: "",
		`{either: null, count: null, block: null, users: {a: null}, ports: [null]}`:        "",
		`null`:                  "",
		`[1]`:                   " is a list, not a mapping",
		`{either: 0.5}`:         "either is the number 0.5, not an integer or a string",
		`{count: "2"}`:          `count is the string "2", not an integer`,
		`{count: 1e30}`:         "count is the number 1e+30, not an integer",
		`{ratio: "2"}`:          `ratio is the string "2", not a number`,
		`{name: 1}`:             "name is the number 1, not a string",
		`{flag: "true"}`:        `flag is the string "true", not a boolean`,
		`{block: []}`:           "block is a list, not a mapping",
		`{block: {count: 2.5}}`: "block.count is the number 2.5, not an integer",
		`{users: {a: true}}`:    "users.a is the boolean true, not a mapping",
		`{ports: {}}`:           "ports is a mapping, not a list",
		`{ports: [1, a]}`:       `ports[1] is the string "a", not an integer`,
	} {
		var got string
		if failure := check(parseYAML(t, values), schema).failure; failure != nil {
			got = failure.Spot.Path.String() + " " + failure.Detail
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", values, got, want)
		}
	}
}

func TestUnknownFields(t *testing.T) {
	schema := mustSchema(t, `
properties:
  replicas: {}
  bare: {type: object}
  kept: {properties: {a: {}}, x-kubernetes-preserve-unknown-fields: true}
  open: {properties: {a: {}}, additionalProperties: true}
  list: {items: {properties: {size: {}}}}`)
	got := check(parseYAML(t, `{replica: {a: 1}, bare: {b: 1}, kept: {b: 1}, open: {b: 1}, list: [{colour: 1}]}`), schema)
	want := []Problem{
		{Code: UnknownField, Name: "colour", Spot: manifest.Spot{Path: manifest.Path{"list", 0, "colour"}, Key: true}},
		{Code: UnknownField, Name: "replica", Suggestion: "replicas", Spot: manifest.Spot{Path: manifest.Path{"replica"}, Key: true}},
	}
	if diff := cmp.Diff(want, got.unknown); diff != "" {
		t.Errorf("unknown fields (-want +got):\n%s", diff)
	}
	if many := check(parseYAML(t, "{"+numbered(maxRemarks+5, "k%d: 1")+"}"), schema); len(many.unknown) != maxRemarks || many.unlisted != 5 {
		t.Errorf("listed %d and counted %d more, want %d and 5", len(many.unknown), many.unlisted, maxRemarks)
	}
}

func TestDefaulting(t *testing.T) {
	const inner = `properties: {k: {default: 1}}`
	compiler := NewCompiler(Catalog{})
	for _, test := range []struct{ name, property, values, want string }{
		{"absent takes a default that is defaulted in turn", `{default: {}, ` + inner + `}`, `{}`, `{'a': {'k': 1}}`},
		{"absent without a default hides those below", `{` + inner + `}`, `null`, `{}`},
		{"null object", `{` + inner + `}`, `{a: null}`, `{'a': {'k': 1}}`},
		{"null object with a default", `{default: {k: 2}, ` + inner + `}`, `{a: null}`, `{'a': {'k': 2}}`},
		{"null list", `{type: array}`, `{a: null}`, `{'a': []}`},
		{"null scalar", `{type: integer}`, `{a: null}`, `{'a': null}`},
		{"null scalar with a default", `{default: 3, nullable: true}`, `{a: null}`, `{'a': 3}`},
		{"list items", `{items: {` + inner + `}}`, `{a: [{}, null, {k: 0}]}`, `{'a': [{'k': 1}, {'k': 1}, {'k': 0}]}`},
		{"map entries", `{additionalProperties: {` + inner + `}}`, `{a: {b: null}}`, `{'a': {'b': {'k': 1}}}`},
		{"empty is not merged with the default", `{type: object, default: {k: 2}}`, `{a: {}}`, `{'a': {}}`},
		{"false is kept", `{default: true}`, `{a: false, b: 1}`, `{'a': false, 'b': 1}`},
	} {
		t.Run(test.name, func(t *testing.T) {
			schema := mustSchema(t, `{default: {root: 1}, properties: {a: `+test.property+`}}`)
			program := mustCompile(t, compiler, oneKey("values == "+test.want+" ? 1 : fail('differs')"))
			wantAmounts(t, program.Evaluate(parseYAML(t, test.values), schema), parseYAML(t, "x: 1"))
		})
	}
}

func TestParseSchema(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                                "",
		`{"items": [{}], "default": 1}`:      "",
		`{"type": "object", `:                "unexpected end of JSON input",
		`type: object`:                       "invalid character",
		`[]`:                                 "it is a list, not a mapping",
		`{"properties": {"a": {"type": 1}}}`: "properties.a.type is the number 1, not a string",
		strings.Repeat(`{"items":`, 500) + `{}` + strings.Repeat(`}`, 500): "levels deep",
	} {
		if _, err := ParseSchema(text); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got error %v, want %q", text, err, want)
		}
	}
}
