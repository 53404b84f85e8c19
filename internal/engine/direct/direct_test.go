package direct

import (
	"errors"
	"fmt"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
)

const (
	inputText = `{"list": [3, 1, 2, 1], "map": {"b": 1, "a": false, "c": null}, "pairs": [[1, "x"], [2], [3, "z"]], "text": "t"}`
	dataText  = `{"catalog": {"sizes": [1, 2]}}`
)

// both evaluates data.p.x by the fast path and by OPA, each to the value's text, "undefined" or "error".
func both(t *testing.T, rules string) (fast, opa string, err error) {
	t.Helper()
	compiler, err := ast.CompileModules(map[string]string{"p.rego": "package p\n" + rules})
	if err != nil {
		t.Fatal(err)
	}
	input, data := ast.MustParseTerm(inputText), ast.MustParseTerm(dataText)
	query, err := New(compiler.RuleTree, data, nil).Query([]ast.Ref{ast.MustParseRef("data.p.x")})
	if err != nil {
		return "", "", err
	}
	fast, opa = "undefined", "undefined"
	if values, err := query.Eval(t.Context(), input); err != nil {
		fast = "error"
	} else if values[0] != nil {
		fast = values[0].String()
	}
	base, _ := ast.JSON(data.Value)
	results, err := rego.New(
		rego.Compiler(compiler), rego.Query(`text := sprintf("%v", [[data.p.x]])`), rego.ParsedInput(input.Value),
		rego.Store(inmem.NewFromObject(base.(map[string]any))), rego.StrictBuiltinErrors(true),
	).Eval(t.Context())
	if err != nil {
		opa = "error"
	} else if len(results) > 0 {
		text := fmt.Sprint(results[0].Bindings["text"])
		opa = text[1 : len(text)-1]
	}
	return fast, opa, nil
}

func TestAgreesWithOPA(t *testing.T) {
	for _, c := range []struct{ want, rules string }{
		{`[3, 1, 2, 1]`, `x := [n | some n in input.list]`},
		{`["a", "b", "c"]`, `x := [k | some k, _ in input.map]`},
		{`["b", "c"]`, `x := [k | input.map[k]]`},
		{`[{"a": 1}, {}, {"a": 2}]`, `x := [object.union_n([{}, {"a": 1}, {}]), object.union({}, {}), object.union({"a": 1}, {"a": 2})]`},
		{`{}`, `x := object.union_n([n | some n in input.list; n > 9])`},
		{`error`, `x := object.union({}, input.list)`},
		{`[1, 3]`, `x := [n | some [n, _] in input.pairs]`},
		{`[1, 3]`, `x := [i | input.list[i] == 1]`},
		{`[[0, 2]]`, `x := [[0, j] | input.list[0] == input.pairs[j][0]]`},
		{`[1, 2, 3]`, "s contains n if some n in input.list\nx := [n | some n in s]"},
		{`[1, 2, 9]`, "s contains 9\ns contains n if some n in data.catalog.sizes\nx := [n | some n in s]"},
		{`[2]`, `x := [b | {[1, 2], [3, 4]}[[1, b]]]`},
		{`[]`, `x := [c | some c in input.text]`},
		{`undefined`, `x := input.missing.deeper`},
		{`undefined`, `x := [input.missing]`},
		{`undefined`, `x := data.other.thing`},
		{`undefined`, `x if not count(input.missing) == 1`},
		{`true`, `x if not input.map.a`},
		{`undefined`, `x if not input.map.c`},
		{`false`, `x := input.map.a`},
		{`2`, "default x := 2\nx := 1 if input.map.a"},
		{`3`, "x := 1 if input.map.a\nelse := input.missing if true\nelse := 3"},
		{`[10, 0]`, "f(1) := 10\nf(n) := 0 if n > 1\nx := [f(1), f(2)]"},
		{`7`, "default f(_) := 7\nf(1) := 1\nx := f(2)"},
		{`undefined`, "f(_) := false\nx if f(1)"},
		{`{"a": 1}`, "x[\"a\"] := 1\nx[\"b\"] := input.missing"},
		{`{}`, `x["b"] := input.missing`},
		{`{"a": false, "b": 1, "c": null}`, `x[k] := v if some k, v in input.map`},
		{`{"t": 1}`, `x := {input.text: 1, "t": 1}`},
		{`true`, `x if every i, n in input.list { i + n > 1 }`},
		{`undefined`, `x if every n in input.list { n > 1 }`},
		{`true`, `x if every n in [] { n }`},
		{`undefined`, `x if every n in input.text { n }`},
		{`true`, `x if 1.0 == input.map.b`},
		{`"t and <undefined>"`, `x := $"{input.text} and {input.missing}"`},
		{`[[1], [2]]`, `x := [[m | some m in data.catalog.sizes; m == n] | some n in data.catalog.sizes]`},
		{`error`, `x := n if some n in input.list`},
		{`error`, "x := 1\nx := input.text"},
		{`error`, "f(_) := n if some n in input.list\nx := f(1)"},
		{`error`, `x := {"k": n | some n in input.list}`},
		{`error`, `x := to_number(input.text)`},
	} {
		fast, opa, err := both(t, c.rules)
		if err != nil || fast != c.want || opa != c.want {
			t.Errorf("%s\nfast path %s, OPA %s, want %s (%v)", c.rules, fast, opa, c.want, err)
		}
	}
}

func TestRefusesWhatItCannotRun(t *testing.T) {
	for _, rules := range []string{
		"y := input\nx := v if v := y with input as 1",
		`x[a][b] := 1 if { some a in [1]; some b in [2] }`,
		`x[a] contains 1 if some a in [1]`,
		`x := time.now_ns()`,
		`x := [path | walk(input, [path, _])]`,
		`x if [a, 1] = [2, b]`,
		`x if input.list[_] == input.pairs[_][0]`,
	} {
		if _, _, err := both(t, rules); !errors.Is(err, ErrUnsupported) {
			t.Errorf("%s: got %v", rules, err)
		}
	}
}
