package compile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/manifest-audit/audit/internal/domain/graph/compile"
	. "github.com/manifest-audit/audit/internal/domain/graph/graphtest" //nolint:revive // The tables are unreadable otherwise.
)

// A test is an input and its problems, each as its code and the beginning of the text that is underlined.
type test struct {
	name, text string
	want       []string
}

func tc(name, text string, want ...string) test { return test{name, text, want} }

func run(t *testing.T, tests ...test) {
	t.Helper()
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var got, messages []string
			for _, d := range compile.New(Inventory(t, test.text)).Definitions {
				for _, problem := range d.List {
					problem.Object = d.Object
					shown := Show(test.text, problem)
					if i := len(got); i < len(test.want) && strings.HasPrefix(shown, test.want[i]) {
						shown = test.want[i]
					}
					got, messages = append(got, shown), append(messages, problem.Message)
				}
			}
			if diff := cmp.Diff(test.want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("(-want +got):\n%s%.2000s", diff, strings.Join(messages, "\n"))
			}
		})
	}
}

const (
	fields = `spec: {name: string, n: integer, ratio: float, flag: boolean, list: "[]string", free: object, my-key: string}`
	plain  = "{id: plain, def: {a: 1}}"
)

func each(name, list string) string { return fmt.Sprintf("forEach: [{%s: %s}]", name, Quote(list)) }

func when(key, condition string) string { return key + ": [" + Quote(condition) + "]" }

func TestStructure(t *testing.T) {
	byName := Object("v1 ConfigMap", "name: c", "")
	run(t,
		tc("no body", R("", "{id: a}"), "invalid-structure"),
		tc("two bodies", R("", Config("a", "x", "externalRef: "+byName)), "invalid-structure template"),
		tc("no id", G("{def: {a: 1}}"), "invalid-structure"),
		tc("no name", R("", Node("a", "template: {apiVersion: v1, kind: Service, metadata: {}}")), "invalid-structure metadata"),
		tc("no metadata", R("", Node("a", "template: {apiVersion: v1, kind: Service}")), "invalid-structure template"),
		tc("no kind", R("", Node("a", "template: {apiVersion: v1, metadata: {name: a}}"), Config("b", "${a.x}")), "invalid-structure template"),
		tc("metadata as an expression", R(fields, Node("a", "template: {apiVersion: v1, kind: Service, metadata: '${schema.metadata}'}")), "invalid-structure '${"),
		tc("name and selector", R("", Node("a", "externalRef: "+Object("v1 Pod", "name: a, selector: {}", ""))), "invalid-structure metadata"),
		tc("flat selector", R("", Node("a", "externalRef: "+Object("v1 Pod", "selector: {app: x}", ""))), "invalid-structure app"),
		tc("computed selector", R("", Node("a", "externalRef: "+Object("v1 Pod", `selector: '${{"matchLabels": {"a": "b"}}}'`, "")))),
		tc("forEach on externalRef", R(fields, Node("a", each("i", "${schema.spec.list}"), "externalRef: "+byName)), "invalid-structure forEach"),
		tc("forEach as a map", G(plain, Named("a", "${i}", "v1 Service", "", `forEach: {i: '${["a"]}'}`)), "invalid-structure forEach"),
		tc("eleven dimensions", R("", Named("a", "${a0+a1+a2+a3+a4+a5+a6+a7+a8+a9+b0}", "v1 Service", "", "forEach: ["+numbered(10, `{a%d: '${["x"]}'},`)+`{b0: '${["x"]}'}]`)), "invalid-structure forEach"),
		tc("two X iterators", X(Node("a", "def: {}", `forEach: {i: '${[1]}', j: '${[1]}'}`)), "invalid-structure forEach"),
		tc("watch in G", G(plain, Node("a", "watch: "+byName), Config("b", "${a[0].x}")), "invalid-structure watch"),
		tc("unknown X key", X(Config("a", "x", "includWhen: []")), "ignored-key includWhen"),
		tc("empty G", G(), "invalid-structure nodes"),
		tc("129 X nodes", X(numbered(129, "{id: n%d, def: {}},")), "invalid-structure nodes"),
		tc("33 conditions", X(Config("a", "x", "includeWhen: ["+strings.Repeat("'${true}',", 33)+"]")), "invalid-structure includeWhen"),
		tc("X ref with more", X(Node("a", "ref: "+Object("v1 Pod", "name: a", "spec: {}"))), "invalid-structure spec"),
		tc("X ref with a selector", X(Node("a", "ref: "+Object("v1 Pod", "selector: {}", ""))), "invalid-structure selector"),
		tc("named watch", X(Node("a", "watch: "+byName)), "invalid-structure name"),
		tc("watches", X(Node("a", "watch: {apiVersion: v1, kind: Pod}"), Node("b", "watch: {apiVersion: v1, kind: Pod, selector: {a: b}}"))),
		tc("misspelt selector of a watch", X(Node("a", "watch: {apiVersion: v1, kind: Pod, selecter: {a: b}}")), "ignored-key selecter"),
		tc("labels of a watch", X(Node("a", "watch: "+Object("v1 Pod", "namespace: x, labels: {a: b}", ""))), "ignored-key labels"),
		tc("misspelt kind of a watch", X(Node("a", "watch: {apiVersion: v1, knid: Pod}")), "invalid-structure knid"),
		tc("kind in an X def", X(Node("a", "def: {kind: x}")), "invalid-structure kind"),
		tc("kind in a G def", G(Node("a", "def: {kind: x}"))),
		tc("metric", X(plain, Node("m", "metric: {name: up_total, value: '${plain.a}', labels: {a: b}}"))),
		tc("bad metric", X(Node("m", "metric: {name: up-total, type: counter}")), "invalid-structure up-total", "invalid-structure metric", "invalid-structure counter"),
		tc("finalizing def", X(Config("a", "x"), Node("b", "def: {}", "finalizes: a")), "invalid-structure a"),
		tc("finalizing nothing", X(Config("a", "x", "finalizes: nope")), "invalid-structure nope"),
		tc("patch of status and spec", G(Node("a", "patch: "+Object("v1 Service", "name: a", "spec: {}, status: {}"))), "invalid-structure spec"),
		tc("patch with a null subresource", G(Node("a", "patch: "+Object("v1 Service", "name: a", "subresource: null")))),
		tc("patch with a body", G(Node("a", "patch: "+Object("v1 Service", "name: a", "subresource: status, body: {status: {nope: 1}}"))),
			"version-dependent body", "version-dependent subresource", "unknown-field nope"),
		tc("reading a patch", G(Node("a", "patch: "+byName), Config("b", "${a.metadata.name}")), "undeclared-reference a"),
		tc("modifier on graph", G(Node("a", "graph: {nodes: ["+plain+"]}", when("includeWhen", "${true}"))), "invalid-structure includeWhen"),
		tc("namespace on a Namespace", R("", Node("a", "template: "+Object("v1 Namespace", "name: a, namespace: b", ""))), "invalid-structure namespace"),
		tc("cluster scope", R("scope: Cluster", Config("a", "${schema.metadata.namespace}"), Node("b", "externalRef: "+Object("v1 Pod", "selector: {}", ""))),
			"invalid-structure metadata", "unknown-field namespace"),
		tc("kro's labels", R("", Node("a", "template: "+Object("v1 Service", "name: a, labels: {kro.run/x: b}", ""))), "invalid-structure kro.run/x"),
		tc("computed kind in R", R(fields, Template("a", "v1 '${schema.spec.name}'", "")), "invalid-structure '${"),
		tc("computed CRD", R(fields, Template("a", "apiextensions.k8s.io/v1 CustomResourceDefinition", "spec: {group: '${schema.spec.name}'}")), "invalid-structure '${"),
		tc("iterator in the namespace", G(plain, Node("a", each("i", `${["a"]}`), "template: "+Object("v1 Service", "name: a, namespace: '${i}'", "")))),
		tc("one iterator unused", R("", Named("a", "${i}", "v1 Service", "", `forEach: [{i: '${["a"]}'}, {j: '${["a"]}'}]`)), "iterator-not-in-name '${i}"),
		tc("literal status", R("status: {a: x, b: '${1}', c: {d: '${schema.kind}'}}"), "invalid-structure x", "invalid-structure '${1}"),
		tc("status conditions", R(`status: {conditions: ['${1}', {type: x}, '${[runtime.newCondition({type: "A", status: "True"})]}']}`), "type-mismatch '${1}", "invalid-structure"),
	)
}

func TestAMisspeltKeyIsOneFinding(t *testing.T) {
	reader := Config("b", "${a.data.v}")
	run(t,
		tc("apiVersion", R("", Node("a", "template: {apiversion: v1, kind: ConfigMap, metadata: {name: a}}"), reader), "invalid-structure apiversion"),
		tc("metadata", R("", Node("a", "template: {apiVersion: v1, kind: ConfigMap, metdata: {name: a}}"), reader), "invalid-structure metdata"),
		tc("data is not metadata", R("", Node("a", "template: {apiVersion: v1, kind: ConfigMap, data: {}}")), "invalid-structure template"),
		tc("name", R("", Node("a", "template: "+Object("v1 ConfigMap", "nmae: a", "")), reader), "unknown-field nmae"),                       //nolint:misspell // The mistake under test.
		tc("name of a reference", R("", Node("a", "externalRef: "+Object("v1 ConfigMap", "nmae: a", "")), reader), "invalid-structure nmae"), //nolint:misspell // The mistake under test.
		tc("selector", R("", Node("a", "externalRef: "+Object("v1 Pod", "selctor: {}", ""))), "invalid-structure selctor"),
		tc("forEach", R("", Named("a", "${i}", "v1 Pod", "", `foreach: [{i: '${["x"]}'}]`), Config("b", "${a[0].kind}")), "invalid-structure foreach"),
		tc("which X does not read", X(Named("a", "${i}", "v1 Pod", "", `foreach: [{i: '${["x"]}'}]`)), "ignored-key foreach", "undeclared-reference i"),
		tc("resources", strings.Replace(R("status: {v: '${a.data.v}'}", Config("a", "x")), "resources:", "resource:", 1), "invalid-structure resource"),
		tc("spec and types", R("type: {T: string}, sepc: {v: T}", Config("a", "${schema.spec.v}")), "invalid-schema type", "invalid-schema sepc"),
	)
}

func numbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func TestNames(t *testing.T) {
	run(t,
		tc("malformed, and read", R("", Config("my-db", "x"), Config("b", "${my-db.data.v}")), "invalid-id my-db"),
		tc("reserved, and read", R("", Config("namespace", "x"), Config("b", "${namespace.data.v}")), "invalid-id namespace"),
		tc("reserved in R only", G(Config("schema", "x"), Config("Root", "${schema.data.v}"))),
		tc("repeated", R("", Config("a", "x"), Template("a", "v1 Service", ""), Config("b", "${a.spec.type}")), "invalid-id a"),
		tc("reserved in any case", X(Config("Self", "x")), "invalid-id Self"),
		tc("iterator is an id", R("", Config("a", "x"), Named("b", "${a}", "v1 Service", "", each("a", `${["x"]}`))), "invalid-id a"),
		tc("iterator shadows in G", G(Config("a", "x"), Named("b", "${a}", "v1 Service", "", each("a", `${["x"]}`)))),
		tc("ids that are CEL's names", R("", Config("list", "x"), Config("json", "x"), Config("b", "${list.data.v + json.data.v + json.marshal(1)}"))),
	)
}

func TestSimpleSchema(t *testing.T) {
	var tests []test
	for _, leaf := range []string{
		"int", "any", "[]nope", "map[int]string", "string | nope=1", "string | required=true | default=a", "string | required=true, default=a",
		"string | required", "string | required=true ", "boolean | default=True", "[]string | default=[a]", `string | default=a"b"c`,
		`string | default="`, `float | enum="1,2"`, `string | enum="a,,b"`, "integer | minLength=1", "string | pattern=(", "string | minItems=1",
		"[]object | listMapKey=a", "[]string | listType=map", "integer | default=50 maximum=20", `string | enum="a,b" default=c`,
		`integer | validation="self >"`, `integer | validation="self.size() > 1"`, `integer | default=1 validation="self > 1"`, "[]integer | default={}",
	} {
		tests = append(tests, tc(leaf, R("spec: {a: "+Quote(leaf)+"}", Config("c", "${string(schema.spec.a)}")), "invalid-schema '"))
	}
	run(t, append(tests,
		tc("valid", R(`types: {P: {id: 'string | required=true'}}, spec: {a: '[]P | listType=map listMapKey=id', b: 'string | minimum=1 immutable=true', `+
			`c: 'map[string][]float | default={"a": [1]}', d: 'string | validation="self.startsWith(''a'')" description="a b"'}`)),
		tc("every fault", R("spec: {a: int, b: {c: 1}}"), "invalid-schema int", "invalid-schema 1"),
		tc("cyclic types", R("types: {A: {b: B}, B: '[]A'}, spec: {a: A}"), "invalid-schema '[]A"),
		tc("header", R("group: Bad, scope: cluster, sepc: {}"), "invalid-schema sepc", "invalid-schema Bad", "invalid-schema cluster"),
		tc("exponential types", R("types: {"+doubling(40)+"}, spec: {a: T40}"), "invalid-schema T16", "invalid-schema T33"),
	)...)
}

func TestMessagesSayWhatToWrite(t *testing.T) {
	leaf := func(text string) string { return R("spec: {a: " + Quote(text) + "}") }
	for _, test := range []struct{ text, want string }{
		{leaf("string | requried=true"), `did you mean "required"?`}, //nolint:misspell // The mistake under test.
		{leaf("integer | max=3"), `did you mean "maximum"?`},
		{leaf(`string | description="a \" b" default=two words`), `"words" is not a marker; put a value that has spaces in double quotes`},
		{leaf("string | required=true, default=a"), "separated by spaces"},
		{leaf("string | required=true | default=a"), "separated by spaces"},
		{leaf("string | required"), "required needs a value"},
		{leaf("string | required=yes"), "required must be true or false"},
		{leaf(`[]string | default=["a", "b"] minLength=1`), "minLength"},
		{leaf("string[]"), "[]string"},
		{R(fields, Config("a", "${spec.name}")), `did you mean "schema.spec"?`},
		{R(fields, Config("a", "${schema.name}")), `did you mean "schema.spec.name"?`},
		{R("", Template("a", "kro.run/v1 Db", "")) + Definition("Db", "spec: {a: int}"), "the definition of kro.run/v1 Db is invalid"},
	} {
		problems := compile.New(Inventory(t, test.text)).Definitions[0].List
		if len(problems) != 1 || !strings.Contains(problems[0].Message, test.want) {
			t.Errorf("want one problem that says %q, got %+v for\n%s", test.want, problems, test.text)
		}
	}
}

func doubling(n int) string {
	types := []string{"T0: string"}
	for i := range n {
		types = append(types, fmt.Sprintf("T%d: {a: T%d, b: T%[2]d}", i+1, i))
	}
	return strings.Join(types, ", ")
}

func TestExpressions(t *testing.T) {
	r := func(text string) string { return R(fields, Config("a", text)) }
	x := func(text string) string { return X(plain, Config("a", text)) }
	run(t,
		tc("independent mistakes", r("${nope + schema.spec.naem + nope}-${1 +}"), "undeclared-reference nope", "unknown-field naem", "invalid-expression }"),
		tc("offsets count code points", r("é€ ${'é' + schema.spec.naem}"), "unknown-field naem"),
		tc("under has", r("${has(schema.spec.naem) ? 'a' : 'b'}"), "unknown-field naem"),
		tc("optional", r("${schema.?spec.?naem.orValue('')}"), "unknown-field naem"),
		tc("no status in schema", r("${schema.status.state}"), "unknown-field status"),
		tc("escapes", r("${schema.spec.my__dash__key + schema.metadata.namespace + schema.spec.free.any}")),
		tc("index on a struct", r(`${schema.spec["my-key"]}`), "type-mismatch ["),
		tc("selection on a scalar", r("${schema.spec.name.x}"), "type-mismatch"),
		tc("mixed comparison", r("${string(1 < 1.5)}"), "type-mismatch <"),
		tc("no sets", r("${sets.contains([1], [1])}"), "invalid-expression contains"),
		tc("no math", r("${math.greatest(1, 2)}"), "invalid-expression greatest"),
		tc("no max of two", r("${string(max(1, 2))}"), "type-mismatch max"),
		tc("misspelt macro", r("${schema.spec.list.fliter(s, s != '')[0]}"), "invalid-expression fliter"),
		tc("type names in R", r("${string(type(1) == int)}"), "undeclared-reference int"),
		tc("type names in X", x("${type(1) == int}!")),
		tc("empty", r("${}"), "invalid-expression"),
		tc("brace in single quotes", r("${'}'}"), "invalid-expression"),
		tc("brace in single quotes in X", x("${'}'}")),
		tc("nested", r("${a + ${b}}"), "invalid-expression ${"),
		tc("no escape in R", r("$${HOME}"), "undeclared-reference HOME"),
		tc("escape in X", x("$${HOME} $$${a b}")),
		tc("unclosed", r("${schema.spec.name"), "unterminated-expression ${", "version-dependent ${"),
		tc("key", R(fields, Template("a", "v1 ConfigMap", "data: {'${schema.spec.name}': x}")), "ignored-key '${"),
		tc("optional in text", r("a${schema.spec.?name}"), "type-mismatch ${schema"),
		tc("anything in X text", x("a${plain.a}${[1]}")),
		tc("omit", R("", Named("a", "${omit()}", "v1 Service", "", when("includeWhen", "${omit() == 1}"))), "invalid-expression omit", "invalid-expression omit"),
		tc("omit in a namespace", R("", Node("a", "template: "+Object("v1 Pod", "name: a, namespace: '${omit()}'", ""))), "feature-gate omit"),
		tc("that nothing else gives", R("scope: Cluster", Node("a", "template: "+Object("v1 Pod", "name: a, namespace: '${omit()}'", ""))), "invalid-expression omit"),
		tc("omit in X", x("${omit()}"), "invalid-expression omit"),
		tc("deepMerge in X", x("${{}.deepMerge({})}"), "invalid-expression deepMerge"),
		tc("plural in R", r("${plural('a')}"), "invalid-expression plural"),
		tc("runtime in a body", r("${runtime.condition(schema, 'Ready').type}"), "invalid-expression condition"),
		tc("dependencies of another", X(plain, Config("a", "x", when("propagateWhen", "${plain.dependencies().size() > 0}"))), "invalid-expression plain"),
		tc("too many terms", r("${"+strings.Repeat("[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]==[]&&", 200)+"true}"), "invalid-expression"),
		tc("too many expressions", X(Node("e", "def: {l: ["+numbered(8000, "'${%d}',")+"]}")), "invalid-structure"),
		tc("exponential type", r("${string([1]"+strings.Repeat(".map(x, {x: x})", 40)+".size())}"), "invalid-expression"),
		tc("gates", x("${time.now() - timestamp(0) > duration('1h') || time.now() - timestamp(0) <= duration('2h')}!"), "time-gate >", "unsolvable-time <"),
	)
}

func TestConditions(t *testing.T) {
	unknown := Template("u", "example.com/v1 Thing", "")
	loop := func(modifier string) string {
		return Named("a", "${i}", "v1 Service", "", each("i", `${["x"]}`), modifier)
	}
	run(t,
		tc("bare text", X(Config("a", "x", when("includeWhen", "true"))), "invalid-expression"),
		tc("trailing space", R(fields, Config("a", "x", when("includeWhen", "${schema.spec.flag} "))), "invalid-expression"),
		tc("optional bool", R(fields, Config("a", "x", when("includeWhen", "${schema.spec.?flag}")))),
		tc("dyn in R", R(fields, Config("a", "x", when("includeWhen", "${schema.spec.free.on}"))), "type-mismatch"),
		tc("dyn of an unresolved kind", R("", unknown, Named("a", "${i}", "v1 Service", "", when("includeWhen", "${u.on}"), each("i", "${u.items}"))), "unknown-kind Thing"),
		tc("and through another definition's status",
			Definition("Db", "spec: {o: object}, status: {up: '${u.status.up}', free: '${schema.spec.o.x}'}", unknown)+
				R("", Template("d", "kro.run/v1 Db", "", when("readyWhen", "${d.status.up}")), Config("a", "x", when("includeWhen", "${d.status.up}")),
					Config("b", "x", when("includeWhen", "${d.status.free}"))),
			"unknown-kind Thing", "type-mismatch '${d.status.free"),
		tc("dyn of a repeated id", R("", Config("a", "x"), Template("a", "v1 Secret", ""), Config("b", "x", when("includeWhen", "${a.immutable}"))), "invalid-id a"),
		tc("string in X", X(Config("a", "x", when("includeWhen", "${'true'}")))),
		tc("string in G", G(plain, Config("a", "x", when("includeWhen", "${'true'}"))), "type-mismatch"),
		tc("forEach over a map", R("", Named("a", "${i}", "v1 Service", "", each("i", "${schema.metadata.labels}"))), "type-mismatch"),
		tc("iterator in includeWhen", R("", loop(when("includeWhen", "${i == ''}"))), "undeclared-reference i"),
		tc("dimension reads another", R("", Named("a", "${i + j}", "v1 Service", "", `forEach: [{i: '${["x"]}'}, {j: '${[i]}'}]`)), "undeclared-reference i"),
		tc("each", R("", loop(when("readyWhen", "${each.spec.type == ''}")))),
		tc("own id for each", R("", loop(when("readyWhen", "${a.size() > 0}"))), "undeclared-reference a"),
		tc("schema in readyWhen", R(fields, Config("a", "x", when("readyWhen", "${schema.spec.flag}"))), "undeclared-reference schema"),
		tc("own id is one item in X", X(loop(when("readyWhen", "${a.spec.tpye == ''}"))), "unknown-field tpye"),
		tc("no each in X", X(loop(when("readyWhen", "${each.x}"))), "undeclared-reference each"),
		tc("propagateWhen reads itself", X(Config("a", "x", when("propagateWhen", "${a.ready()}"))), "undeclared-reference a"),
		tc("unless under forEach", X(loop(when("propagateWhen", "${a.ready()}")))),
	)
}

func TestFit(t *testing.T) {
	pod := func(spec string) string { return Template("p", "v1 Pod", "spec: {"+spec+"}") }
	secret := func(text string) string { return Template("s", "v1 Secret", "data: {k: "+Quote(text)+"}") }
	run(t,
		tc("literals", R("", pod("priority: '2', hostname: 8080, nodeName: null, overhead: {cpu: 1.5}, volumes: {}")), "type-mismatch '2'", "type-mismatch 8080", "type-mismatch volumes"),
		tc("interpolated into an int", R(fields, pod("priority: '${schema.spec.name}0'")), "type-mismatch '${"),
		tc("scalars", R(fields, pod("priority: '${1u}', hostname: '${null}', nodeName: '${timestamp(0)}', subdomain: '${schema.spec.?name}'")), "type-mismatch '${1u", "type-mismatch '${null", "type-mismatch '${time"),
		tc("scalar into a struct", R(fields, pod("securityContext: '${1}'")), "type-mismatch"),
		tc("map into an EnvVar", R("", pod(`containers: [{env: ['${{"name": "a", "value": "b"}}']}]`))),
		tc("map into a SecurityContext", R("", pod(`securityContext: '${{"runAsUser": 1}}'`)), "type-mismatch"),
		tc("dyn cures it", R("", pod(`securityContext: '${{"runAsUser": dyn(1)}}'`))),
		tc("struct with a foreign field", R("spec: {c: {runAsUser: integer, nope: string}}", pod("securityContext: '${schema.spec.c}'")), "type-mismatch"),
		tc("struct into a map", R("spec: {c: {a: string}, d: {a: integer}}", pod("nodeSelector: '${schema.spec.c}'"), Template("b", "v1 ConfigMap", "data: '${schema.spec.d}'")), "type-mismatch '${schema.spec.d"),
		tc("string into bytes", R("", secret("${base64.encode(b'a')}")), "type-mismatch"),
		tc("string into bytes in X", X(secret("${base64.encode(b'a')}"))),
		tc("X checks four types", X(pod("containers: [{name: '${1}'}], hostname: '${[1]}'")), "type-mismatch '${1}"),
		tc("below preserve-unknown-fields", R("", Template("a", "example.com/v1 Thing", "spec: {size: big, more: 1}"), Config("b", "${a.spec.more}"), Config("c", "${a.spec.size}"))+
			Input("apiextensions.k8s.io/v1 CustomResourceDefinition", "name: things", "spec: {group: example.com, names: {kind: Thing}, versions: [{name: v1, schema: {openAPIV3Schema: "+
				"{type: object, properties: {spec: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {size: {type: integer}}}}}}}]}"),
			"type-mismatch '${a.spec.size"),
		tc("removed version", R("", Template("a", "batch/v1beta1 CronJob", "nope: 1"), Config("b", "${a.x}")), "no-such-kind CronJob"),
		tc("unknown kind once", R("", Template("a", "example.com/v1 Thing", ""), Template("b", "example.com/v1 Thing", "")), "unknown-kind"),
		tc("kind of another definition",
			R("", Template("a", "kro.run/v1 Db", "spec: {sise: 1}"), Config("b", "${a.status.port}"), Config("c", "${a.status.state}"))+
				Definition("Db", "spec: {size: 'integer | maximum=0', name: 'string | required=true'}, status: {port: '${schema.spec.size}'}"),
			"unknown-field sise", "type-mismatch '${a.status.port"),
		tc("definitions in a loop", R("", Template("a", "kro.run/v1 Db", "nope: 1"))+Definition("Db", "", Template("a", "kro.run/v1 App", "nope: 1"))),
		tc("an invalid definition in a loop", R("spec: {a: int}", Template("a", "kro.run/v1 Db", ""))+Definition("Db", "", Template("a", "kro.run/v1 App", "")), "invalid-schema"),
		tc("beside a loop", Definition("Top", "", Template("a", "kro.run/v1 Db", "outside: 1"))+
			R("", Template("a", "kro.run/v1 Db", ""), Template("b", "kro.run/v1 Leaf", "inside: 1"))+Definition("Db", "", Template("a", "kro.run/v1 App", ""))+Definition("Leaf", ""),
			"unknown-field outside", "unknown-field inside"),
	)
}

func TestDefs(t *testing.T) {
	source := Config("c", "1")
	run(t,
		tc("G computes dyn", G(source, Node("d", "def: {a: '${c.data.v}', b: 'x${c.data.v}', l: [1, x]}"), Node("e", "def: {a: '${d.a * d.b * d.l[0].x}'}"))),
		tc("X interpolates a string", X(source, Node("d", "def: {b: 'x${c.data.v}'}"), Node("e", "def: {a: '${d.b * 2}'}")), "type-mismatch *"),
		tc("X takes the first item", X(Node("d", "def: {l: [1, x]}"), Node("e", "def: {a: '${d.l[0] + \"x\"}'}")), "type-mismatch +"),
		tc("one round of refinement", X(source, Node("d", "def: {a: '${c.data.v}'}"), Node("e", "def: {a: '${d.a}'}"), Node("f", "def: {a: '${e.a * 2}'}"))),
		tc("iterators start as dyn", X(Node("d", "def: {l: [a]}"), Node("e", each("i", "${d.l}"), "def: {a: 'x${i * 2}'}"))),
		tc("and are refined with the defs", X(Node("d", "def: {l: '${[\"a\"]}'}"), Node("e", each("i", "${d.l}"), "def: {a: 'x${i * 2}'}")), "type-mismatch *"),
		tc("an item is of its list", R("types: {T: {a: string}}, spec: {l: '[]T'}", Named("a", "${string(i in schema.spec.l)}", "v1 Service", "", each("i", "${schema.spec.l}")))),
	)
}

func TestCycles(t *testing.T) {
	def := func(id, text string) string { return Node(id, "def: {v: "+Quote(text)+"}") }
	run(t,
		tc("itself", R("", Config("a", "${a.data.v}")), "cycle a"),
		tc("once for each loop", X(def("a", "${b.v}"), def("b", "${c.v}${a.v}"), def("c", "${a.v}"), def("d", "${e.v}${a.v}"), def("e", "${d.v}")), "cycle b", "cycle e"),
		tc("shadowed", G(plain, def("a", "${[1].map(b, b)}"), def("b", "${a.v}"))),
		tc("soft", X(def("a", "${(b.?v).orValue(1)}"), def("b", "${a.v}"))),
		tc("soft but first", X(def("a", "${b.?v.orValue(1)}"), def("b", "${a.v}")), "cycle b"),
		tc("never soft in G", G(plain, def("a", "${(b.?v).orValue(1)}"), def("b", "${a.v}")), "cycle b"),
		tc("through readyWhen", X(Config("a", "x", when("readyWhen", "${b.ready()}")), def("b", "${a.data}")), "cycle b"),
		tc("through a capture", G(plain, def("a", "${g.b.v}"), Node("g", "graph: {nodes: ["+def("b", "${a.v}")+"]}")), "cycle g"),
	)
}

func TestChildren(t *testing.T) {
	child := func(group string, nodes ...string) string {
		return "template: " + Object(group+"/v1alpha1 Graph", "name: '${i}'", "spec: {nodes: ["+strings.Join(nodes, ", ")+"]}")
	}
	const x = "experimental.kro.run"
	items, size := each("i", `${["a"]}`), Node("p", "def: {size: '${i}'}")
	once := func(nodes ...string) string {
		return Node("c", strings.ReplaceAll(child(x, nodes...), "${i}", "${plain.a}x"))
	}
	run(t,
		tc("at the parent's columns", X(Node("c", items, child(x, Config("a", "é${i}-$${nope}")))), "undeclared-reference nope"),
		tc("two levels", X(Node("c", items, child(x, Node("d", strings.ReplaceAll(child(x, Config("a", "$$${nope}")), "${i}", "d"))))), "undeclared-reference nope"),
		tc("in G", G(plain, Node("c", items, child("kro.run", plain, Config("a", `${"${plain.b}"}`)))), "unknown-field b"),
		tc("placeholders fit anything", X(Node("c", items, child(x, Template("a", "v1 Pod", "spec: {priority: '${i}', volumes: '${i}'}"))))),
		tc("a string under forEach", X(Node("c", items, child(x, size, Node("q", "def: {a: '$${p.size * 2}'}")))), "type-mismatch *"),
		tc("which still fits its field", X(Node("c", items, child(x, size, Template("a", "v1 Pod", "spec: {priority: '$${p.size}'}"))))),
		tc("dyn without forEach", X(plain, once(Node("p", "def: {size: '${plain.a}'}"), Node("q", "def: {a: '$${p.size * 2}'}")))),
		tc("computed id", X(Node("c", items, child(x, Node("'${i}'", "def: {a: '$${nope}'}"))))),
		tc("another kind", X(Template("a", "v1 ConfigMap", "data: {a: '$${nope}'}"))),
		tc("inline shadows", G(plain, Node("g", "graph: {nodes: ["+Node("plain", "def: {b: 1}")+", "+Node("q", "def: {a: '${plain.a}'}")+"]}")), "unknown-field a"),
		tc("captures are dyn", G(plain, Node("g", "graph: {nodes: ["+Node("q", "def: {a: '${plain.nope}'}")+"]}"))),
	)
}

func TestUnsettled(t *testing.T) {
	run(t,
		tc("quoted deferral", G(plain, Config("a", "${'${e}'}")), "version-dependent ${''${e"),
		tc("dynamic ref", G(plain, Node("a", "ref: "+Object("v1 '${string(plain.a)}'", "name: a", ""))), "version-dependent", "dynamic-kind"),
		tc("forEach on patch", G(plain, Node("a", each("i", "${[1]}"), "patch: "+Object("v1 Pod", "name: a", ""))), "version-dependent forEach"),
		tc("no plain node", G(Config("a", "${'x'}")), "version-dependent nodes"),
		tc("macro on a forEach", X(Named("a", "${i}", "v1 Pod", "", each("i", `${["x"]}`)), Node("b", "def: {v: '${a.map(p, p)}', w: '${size(a)}'}")), "version-dependent a"),
		tc("field of a whole def", X(Node("a", `def: '${{"v": 1}}'`), Node("b", "def: {v: '${a.v}'}")), "version-dependent a"),
		tc("computed finalizer", X(Config("a", "x"), Named("b", "${a.metadata.name}-b", "v1 Pod", "", "finalizes: a")), "version-dependent '${"),
	)
}

func TestRow(t *testing.T) {
	row := compile.New(Inventory(t, X(
		Node("late", "def: {a: '${d.status.conditions[0].type}', b: '${size([d])}', c: '${(soft.?x).orValue([])}'}", when("readyWhen", "${d.ready()}")),
		Template("d", "apps/v1 Deployment", ""),
		Node("soft", `def: {x: '${[1].map(late, hash.md5("a"))}'}`),
	))).Definitions[0].Row()
	got := fmt.Sprint(row.Valid, row.Order, row.Dependencies, row.Edges)
	const want = "true [d late soft] map[d:[] late:[d soft] soft:[]] [{late d false [ __ready status.conditions]} {late soft true [x]}]"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
