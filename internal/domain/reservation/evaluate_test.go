package reservation

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/cel-go/cel"
	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/manifest"
)

func TestExpressions(t *testing.T) {
	compiler := NewCompiler(testCatalog(t))
	values := parseJSON(t, []byte(`{"whole": 2.0, "exponent": 2e0, "half": 0.5, "none": null, "m": {"b": 2, "a": 1, "c": 3}}`))
	for _, test := range []struct{ expression, want, fails string }{
		{expression: `values.whole + values.exponent + 1`, want: "5"},
		{expression: `values.half`, want: "500m"},
		{expression: `0.2501`, want: "251m"},
		{expression: `2.007`, want: "2008m"},
		{expression: `9223372036854775807u`, want: "9223372036854775807"},
		{expression: `'1.5Gi'`, want: "1536Mi"},
		{expression: `quantity('20.5Gi').mul(3)`, want: "62976Mi"},
		{expression: `quantity(1).add(2).mul(2).sub(1)`, want: "5"},
		{expression: `quantity('4Ei').mul(4)`, want: "18446744073709551616"},
		{expression: `sum([1, 2u, 0.5, '500m', quantity(1), quantity(1).add(1)])`, want: "7"},
		{expression: `sum([]).add(1)`, want: "1"},
		{expression: `instanceType('pinned')['dedicated-cpu'].add(instanceType('pinned').cpu)`, want: "3"},
		{expression: `size(instanceType('shared')) * 10 + size(preset('t1.nano'))`, want: "62"},
		{expression: `has(values.none) && values.none == null && values.m != {} && 2 in [1, 2] ? 1 : 2`, want: "1"},
		{expression: `values.m == {'a': 1, 'b': 2, 'c': 3} && {'a': 1, 'b': 2, 'c': 3} == values.m ? 1 : 2`, want: "1"},
		{expression: `values.m.map(k, k) == ['a', 'b', 'c'] ? 1 : 2`, want: "1"},
		{expression: `isQuantity('1Gi') && !isQuantity('1e-999999999') && !isQuantity(' 1') ? 1 : 2`, want: "1"},
		{expression: `fail('absorbed') || true ? 1 : 2`, want: "1"},
		{expression: `true ? fail('needs a quorum') : 1`, fails: "needs a quorum"},
		{expression: `quantity(2) == quantity(1).add(1) ? 1 : 2`, fails: "no such overload"},
		{expression: `quantity(values.half)`, fails: "no such overload"},
		{expression: `values.absent`, fails: `no such key "absent"`},
		{expression: `values.none`, fails: "null is not an amount"},
		{expression: `true`, fails: "a bool is not an amount"},
		{expression: `-0.0001`, fails: "negative"},
		{expression: `sum([2, -1])`, fails: "-1 is negative"},
		{expression: `0.0 / 0.0`, fails: "NaN"},
		{expression: `1.0 / 0.0`, fails: "too large"},
		{expression: `9.3e15`, fails: "too large"},
		{expression: `9223372036854775808u`, fails: "too large"},
		{expression: `quantity('1e999999999')`, fails: "exponent"},
		{expression: `quantity('1e30').mul(2)`, fails: "above the limit"},
	} {
		t.Run(test.expression, func(t *testing.T) {
			outcome := mustCompile(t, compiler, oneKey(test.expression)).Evaluate(values, nil)
			if test.fails != "" {
				wantFailure(t, outcome, test.fails)
			} else {
				wantAmounts(t, outcome, parseYAML(t, fmt.Sprintf("x: %q", test.want)))
			}
		})
	}
}

func TestEveryBindingRunsAndKeysRunInOrder(t *testing.T) {
	compiler := NewCompiler(Catalog{})
	for text, want := range map[string]Step{
		`{let: [{name: unused, expression: values.a}], resources: {cpu: "1"}}`: {"binding", "unused", manifest.Path{"let", 0, "expression"}},
		`{resources: {z: values.a, b: "-1", a: "1"}}`:                          {"key", "b", manifest.Path{"resources", "b"}},
	} {
		outcome := mustCompile(t, compiler, parseYAML(t, text)).Evaluate(manifest.Value{}, nil)
		if diff := cmp.Diff(&want, outcome.Failure.Step); diff != "" || outcome.Amounts != nil {
			t.Errorf("%s: amounts %v, step (-want +got):\n%s", text, outcome.Amounts, diff)
		}
	}
}

func TestProblemsPointAtTheValueThatWasRead(t *testing.T) {
	compiler := NewCompiler(testCatalog(t))
	schema := mustSchema(t, `{additionalProperties: true, properties: {fallback: {default: gone}, old: {default: small}}}`)
	values := parseYAML(t, `{class: small, name: gone, parts: [{tier: small}, {tier: t1.smal}], type: gone}`)
	at := func(path ...any) manifest.Spot { return manifest.Spot{Path: path} }
	for expression, want := range map[string][]Problem{
		`preset(values.old).cpu`:            nil,
		`values.class == 'small' ? 1 : 2`:   nil,
		`instanceType(values.type).cpu`:     {{Code: UnknownInstanceType, Name: "gone", Spot: at("type")}},
		`instanceType(values.fallback).cpu`: {{Code: UnknownInstanceType, Name: "gone"}},
		`quantity(values.name)`:             {{Code: EvaluationFailed, Name: "gone", Spot: at("name")}},
		`sum(values.parts.map(p, preset(p.tier).cpu))`: {
			{Code: LegacyPreset, Name: "small", Suggestion: "t1.small", Spot: at("parts", 0, "tier")},
			{Code: UnknownPreset, Name: "t1.smal", Suggestion: "t1.small", Spot: at("parts", 1, "tier")},
		},
	} {
		outcome := mustCompile(t, compiler, oneKey(expression)).Evaluate(values, schema)
		got := outcome.Remarks
		if f := outcome.Failure; f != nil {
			got = append(got, Problem{Code: f.Code, Name: f.Name, Suggestion: f.Suggestion, Spot: f.Spot})
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", expression, diff)
		}
	}
}

func TestOnlyPlaceholdersThatAreReadMatter(t *testing.T) {
	compiler := NewCompiler(Catalog{})
	schema := mustSchema(t, `additionalProperties: {type: integer}`)
	values := parseYAML(t, fmt.Sprintf(`{known: 2, later: "${N}", live: %q}`, manifest.Pending("db.status.size")))
	wantAmounts(t, mustCompile(t, compiler, oneKey(`values.known`)).Evaluate(values, schema), parseYAML(t, "x: 2"))
	for expression, want := range map[string]Code{`values.later == 1 ? 1 : 2`: Unresolved, `values.live * 2`: Pending} {
		outcome := mustCompile(t, compiler, oneKey(expression)).Evaluate(values, schema)
		if outcome.Amounts != nil || outcome.Failure.Code != want {
			t.Errorf("%s: got %v and %+v, want only a failure with code %s", expression, outcome.Amounts, outcome.Failure, want)
		}
	}
}

// doubling returns a declaration whose bindings each apply step to the one before, and whose key reads the last as z.
func doubling(first, step, key string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "let:\n- {name: a0, expression: %q}\n", first)
	for i := range 60 {
		fmt.Fprintf(&text, "- {name: a%d, expression: %q}\n", i+1, strings.ReplaceAll(step, "@", fmt.Sprint("a", i)))
	}
	return text.String() + fmt.Sprintf("- {name: z, expression: a60}\nresources: {x: %q}", key)
}

func TestLimits(t *testing.T) {
	compiler := NewCompiler(Catalog{})
	// Reading a long string is the quickest way to run up a cost: 700,000 each time.
	long := manifest.Value{}.With(manifest.Path{"text"}, manifest.StringValue(strings.Repeat("a", 7_000_000)))
	wantAmounts(t, mustCompile(t, compiler, parseYAML(t, `resources: {a: size(values.text), b: size(values.text)}`)).Evaluate(long, nil),
		parseYAML(t, `{a: 7M, b: 7M}`))
	for name, test := range map[string]struct{ declaration, fails string }{
		"one expression":  {`resources: {a: size(values.text) + size(values.text)}`, errCost.Error()},
		"all expressions": {`resources: {` + numbered(8, "a%d: size(values.text)") + `}`, errTotalCost.Error()},
		"doubled string":  {doubling("'ab'", "@ + @", "size(z)"), errCost.Error()},
		"doubled list":    {doubling("[1]", "@ + @", "sum(z)"), errCost.Error()},
		"compared tree":   {doubling("[1]", "[@, @]", "z == z ? 1 : 2"), errTooManyValues.Error()},
		"searched tree":   {doubling("[1]", "[@, @]", "z in [z] ? 1 : 2"), errTooManyValues.Error()},
	} {
		t.Run(name, func(t *testing.T) {
			wantFailure(t, mustCompile(t, compiler, parseYAML(t, test.declaration)).Evaluate(long, nil), test.fails)
		})
	}
}

func textValues(length int) manifest.Value {
	return manifest.Value{}.With(manifest.Path{"text"}, manifest.StringValue(strings.Repeat("a", length)))
}

// A text that contains itself costs the square of a tenth of its length, and no time.
const squared = `"values.text.contains(values.text) ? 1 : 0"`

func TestAKindHasOneCostLimit(t *testing.T) {
	for name, test := range map[string]struct {
		keys, length, reached int
		fails                 error
	}{
		"each past the limit of an expression":  {keys: 1, length: 11_000, reached: 11, fails: errCost},
		"each past the limit of an application": {keys: 8, length: 9000, reached: 2, fails: errTotalCost},
		"each within both":                      {keys: 1, length: 9000, reached: 13},
		"many small expressions":                {keys: 64, length: 900, reached: 20},
		"each within what is free":              {keys: 1, length: 900, reached: 40},
	} {
		t.Run(name, func(t *testing.T) {
			program := mustCompile(t, NewCompiler(Catalog{}), parseYAML(t, `resources: {`+numbered(test.keys, "a%d: "+squared)+`}`))
			var applications []manifest.Value
			for i := range 40 {
				applications = append(applications, textValues(test.length+i), textValues(test.length))
			}
			outcomes, all := program.EvaluateAll(applications, nil)
			if len(outcomes) != test.reached || all != (test.reached == 40) {
				t.Errorf("reached %d applications (all: %t), want %d", len(outcomes), all, test.reached)
			}
			if first := outcomes[applications[0]]; test.fails != nil {
				wantFailure(t, first, test.fails.Error())
			} else if len(first.Amounts) != test.keys {
				t.Errorf("the first reserves %v (failure: %+v), want %d keys", first.Amounts, first.Failure, test.keys)
			}
		})
	}
}

// A cheap evaluation must give way wherever a full one could differ, even if an operator absorbs the error.
func TestWhatIsCheap(t *testing.T) {
	values := textValues(300).With(manifest.Path{"long"}, parseYAML(t, "["+numbered(6000, "%d")+"]"))
	for declaration, want := range map[string]bool{
		`resources: {a: ` + squared + `}`:                           true,
		`resources: {a: values.absent}`:                             true,
		`resources: {` + numbered(6, "a%d: "+squared) + `}`:         false,
		`resources: {a: "values.long[0] == 0 || true ? 1 : 2"}`:     false,
		doubling("[1]", "1 == 1 ? [@, @] : []", "size(z)"):          true,
		doubling("[1]", "[@, @]", "(a12 == a12 || true) ? 1 : 2"):   false,
		doubling("[1]", "[@, @]", "(a12 in [a12] || true) ? 1 : 2"): false,
	} {
		outcome, ok := mustCompile(t, NewCompiler(Catalog{}), parseYAML(t, declaration)).EvaluateCheap(values, nil)
		if ok != want {
			t.Errorf("%s is cheap: %t, want %t", declaration, ok, want)
		} else if !ok {
			wantFailure(t, outcome, errKindCost.Error())
		}
	}
}

func TestDefaultsThatMultiplyAreBounded(t *testing.T) {
	schema := `{type: integer}`
	for range 12 {
		schema = `{default: [null, null, null, null, null, null, null, null], items: ` + schema + `}`
	}
	program := mustCompile(t, NewCompiler(Catalog{}), oneKey(`values.a == values.a || true ? 1 : 2`))
	wantFailure(t, program.Evaluate(manifest.Value{}, mustSchema(t, `properties: {a: `+schema+`}`)), errTooManyValues.Error())
}

func FuzzEvaluate(f *testing.F) {
	f.Add(`sum(values.l.map(v, v.size)).mul(values.n)`, `{"properties": {"n": {"type": "integer", "default": 2}}}`)
	f.Add(`preset(values.tier).cpu.add(instanceType('thin').cpu)`, `{"additionalProperties": {"items": {"default": {}}}}`)
	f.Add(`values == {} || 'a' in values ? quantity('1e3') : fail('x')`, ``)
	compiler := NewCompiler(testCatalog(f))
	values := parseYAML(f, `{tier: small, "n": null, l: [{size: 1Gi}, {size: 2}], m: {a: 0.5}}`)
	f.Fuzz(func(t *testing.T, expression, schemaText string) {
		schema, _ := ParseSchema(schemaText)
		program, problems := compiler.Compile(oneKey(expression), Extended)
		if (program == nil) != (len(problems) > 0) {
			t.Fatalf("got program %v and problems %v", program, problems)
		}
		if program == nil {
			return
		}
		outcome := program.Evaluate(values, schema)
		if (outcome.Amounts == nil) != (outcome.Failure != nil) {
			t.Fatalf("got amounts %v and failure %v", outcome.Amounts, outcome.Failure)
		}
		for _, q := range outcome.Amounts {
			if again, err := quantity.ParseAmount(quantity.Format(q)); err != nil || again.Cmp(q) != 0 || q.Sign() <= 0 {
				t.Fatalf("reserved %v, which reads back as %v (error: %v)", &q, &again, err)
			}
		}
	})
}

func TestCostIsThatOfTheCluster(t *testing.T) {
	env, err := newEnvironment(testCatalog(t), Cluster)
	if err != nil {
		t.Fatal(err)
	}
	values := map[string]any{"values": parseYAML(t, "l: ["+numbered(100, "%d")+"]").Any()}
	for _, expression := range []string{
		`values.l.map(n, n * 2)`,
		`values.l.filter(n, n > 3 && n != 7)`,
		`values.l.all(n, n in [1, 2] || preset('t1.nano').cpu.mul(n) != quantity(1))`,
		`values.l.exists_one(n, n == 4)`,
	} {
		checked, issues := env.Compile(expression)
		if issues.Err() != nil {
			t.Fatal(issues.Err())
		}
		cost := func(options ...cel.ProgramOption) uint64 {
			program, err := env.Program(checked, options...)
			if err != nil {
				t.Fatal(err)
			}
			_, details, err := program.Eval(values)
			if err != nil {
				t.Fatal(err)
			}
			return *details.ActualCost()
		}
		// The first round of a loop has no round before it, and goes uncharged.
		if got, want := cost(fullBounds().options(checked)...), cost(cel.CostLimit(maxExpressionCost)); got != want && got != want-1 {
			t.Errorf("%s costs %d, want %d", expression, got, want)
		}
	}
}

func BenchmarkLongList(b *testing.B) {
	values := parseJSON(b, []byte(`{"l": [`+numbered(50_000, `{"size": %d}`)+`]}`))
	compiler := NewCompiler(Catalog{})
	for b.Loop() {
		outcome := mustCompile(b, compiler, oneKey(`sum(values.l.map(v, v.size))`)).Evaluate(values, nil)
		wantAmounts(b, outcome, parseYAML(b, "x: 1249975000"))
	}
}
