package reservation

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/cel-go/cel"
	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest"
)

func numbered(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ", ")
}

func TestInvalidDeclarations(t *testing.T) {
	compiler := NewCompiler(Catalog{})
	for _, test := range []struct{ declaration, path, detail string }{
		{`[]`, "", "it is a list, not a mapping"},
		{`{exempt: true, resources: {cpu: "1"}}`, "exempt", "cannot go with"},
		{`{exempt: true, let: [{name: a, expression: "1"}]}`, "exempt", "cannot go with"},
		{`{exempt: "true"}`, "exempt", "not a boolean"},
		{`{let: {a: "1"}}`, "let", "not a list"},
		{`{let: [a]}`, "let[0]", "not a mapping"},
		{`{let: [{name: a}]}`, "let[0].expression", "is nothing"},
		{`{let: [{expression: "1"}]}`, "let[0].name", "not a string"},
		{`{let: [{name: a-b, expression: "1"}], resources: {cpu: a-b}}`, "let[0].name", "not an identifier"},
		{`{let: [{name: 1a, expression: "1"}]}`, "let[0].name", "not an identifier"},
		{`{let: [{name: "", expression: "1"}]}`, "let[0].name", "not an identifier"},
		{`{let: [{name: values, expression: "1"}]}`, "let[0].name", "reserved"},
		{`{let: [{name: namespace, expression: "1"}]}`, "let[0].name", "reserved"},
		{`{let: [{name: ` + strings.Repeat("a", 64) + `, expression: "1"}]}`, "let[0].name", "longer than 63"},
		{`{let: [{name: a, expression: "1"}, {name: a, expression: "2"}]}`, "let[1].name", "twice"},
		{`{let: [{name: a, expression: a}], resources: {cpu: a}}`, "let[0].expression", "reads itself"},
		{`{let: [{name: a, expression: b}, {name: b, expression: "1"}]}`, "let[0].expression", "bound later"},
		{`{let: [` + numbered(65, `{name: a%d, expression: "1"}`) + `]}`, "let", "limit is 64"},
		{`{resources: {` + numbered(65, `a%d: "1"`) + `}}`, "resources", "limit is 64"},
		{`{resources: [cpu]}`, "resources", "not a mapping"},
		{`{resources: {"": "1"}}`, "resources[]", "empty key"},
		{`{resources: {cpu: 1}}`, "resources.cpu", "the number 1, not a string"},
		{`{resources: {cpu: ""}}`, "resources.cpu", "Syntax error"},
		{`{resources: {cpu: "values.?a"}}`, "resources.cpu", "unsupported syntax"},
		{`{resources: {cpu: "max(1, 2)"}}`, "resources.cpu", `undeclared reference to "max"`},
		{`{resources: {cpu: "'a'.upperAscii()"}}`, "resources.cpu", "undeclared"},
		{`{resources: {cpu: "sum([1])"}}`, "resources.cpu", `undeclared reference to "sum"`},
		{`{resources: {cpu: "2 * quantity('1')"}}`, "resources.cpu", "no matching overload"},
		{`{resources: {cpu: "quantity(0.5)"}}`, "resources.cpu", "no matching overload"},
		{`{resources: {cpu: "quantity(quantity(1))"}}`, "resources.cpu", "no matching overload"},
		{`{resources: {cpu: "1` + strings.Repeat(" ", maxExpressionLength) + `"}}`, "resources.cpu", "exceeds limit"},
	} {
		program, problems := compiler.Compile(parseYAML(t, test.declaration), Cluster)
		if program != nil || len(problems) != 1 || problems[0].Spot.Path.String() != test.path || !strings.Contains(problems[0].Detail, test.detail) {
			t.Errorf("%.80s: got %+v, want one problem at %q with %q", test.declaration, problems, test.path, test.detail)
		}
	}
}

func TestLargestValidDeclaration(t *testing.T) {
	text := `{let: [` + numbered(64, `{name: a%d, expression: "1"}`) + `], resources: {` + numbered(64, `k%[1]d: a%[1]d`) + `}}`
	outcome := mustCompile(t, NewCompiler(Catalog{}), parseYAML(t, text)).Evaluate(manifest.Value{}, nil)
	wantAmounts(t, outcome, parseYAML(t, "{"+numbered(64, "k%d: 1")+"}"))
}

func TestCompileErrorPointsIntoTheExpression(t *testing.T) {
	_, problems := NewCompiler(Catalog{}).Compile(oneKey("size('é') +\n  count"), Extended)
	want := manifest.Spot{Path: manifest.Path{"resources", "x"}, Offset: 14, Length: 1}
	if diff := cmp.Diff(want, problems[0].Spot); diff != "" {
		t.Errorf("spot (-want +got):\n%s", diff)
	}
}

func TestDeclarationsWithoutExpressionsNeedNoEnvironment(t *testing.T) {
	compiler := NewCompiler(Catalog{})
	compiler.environments[Extended] = func() (*cel.Env, error) {
		t.Fatal("built a CEL environment")
		return nil, nil
	}
	for text, want := range map[string][2]bool{`{}`: {false, true}, `{exempt: false}`: {false, true}, `{exempt: true, let: [], resources: {}}`: {true, false}} {
		program := mustCompile(t, compiler, parseYAML(t, text))
		if got := [2]bool{program.Exempt(), program.Empty()}; got != want {
			t.Errorf("%s: exempt and empty are %v, want %v", text, got, want)
		}
	}
}
