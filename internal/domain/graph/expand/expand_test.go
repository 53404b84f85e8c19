package expand_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/graph/expand"
	. "github.com/manifest-audit/audit/internal/domain/graph/graphtest" //nolint:revive // The tables are unreadable otherwise.
	"github.com/manifest-audit/audit/internal/manifest"
)

// outline has a line for each object with its data or spec, then for each problem of expansion, then for each gap.
func outline(t *testing.T, text string) (lines, messages []string) {
	t.Helper()
	result := expand.Run(t.Context(), Inventory(t, text), 2)
	for _, o := range result.Objects {
		line := []string{o.Label()}
		for _, v := range []manifest.Value{o.Value.Get("data"), o.Value.Get("spec")} {
			if v.IsSet() {
				line = append(line, strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `"`, "").Replace(v.String()))
			}
		}
		lines = append(lines, strings.Join(line, " "))
	}
	for _, problem := range result.Problems {
		if problem.Always || problem.Code.Invalidates() {
			lines, messages = append(lines, Show(text, problem.Problem)), append(messages, problem.Message)
		}
	}
	for _, gap := range result.Gaps {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("gap %s %s %s", gap.Namespace, gap.Reason, gap.Kind)))
	}
	return lines, messages
}

// check wants each line of the outline to begin as given.
func check(t *testing.T, name, text string, want ...string) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		got, messages := outline(t, text)
		for i := range min(len(got), len(want)) {
			if strings.HasPrefix(got[i], want[i]) {
				got[i] = want[i]
			}
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("(-want +got):\n%.3000s%.2000s", diff, strings.Join(messages, "\n"))
		}
	})
}

const plain = "{id: plain, def: {a: 1}}"

func each(list string) string { return "forEach: [{i: " + Quote(list) + "}]" }

func include(condition string) string { return "includeWhen: [" + Quote(condition) + "]" }

func reads(id, kind, metadata string) string { return Node(id, "ref: "+Object(kind, metadata, "")) }

func deployment(id, replicas string, modifiers ...string) string {
	return Template(id, "apps/v1 Deployment", "spec: {replicas: "+Quote(replicas)+"}", modifiers...)
}

func TestValues(t *testing.T) {
	for source, want := range map[string]string{
		`random.seededString(12, "shop")`:                                                    "nhzf7nuknhzf",
		`random.seededInt(30000, 32768, "shop")`:                                             "32429",
		`"%x".format([hash.fnv64a("shop")])`:                                                 "46dc5e18e28e2409",
		`json.marshal({"b": 1, "a": plain})`:                                                 `{\a\:{\a\:1},\b\:1}`,
		`type(json.unmarshal("1")) == double`:                                                "true",
		`{"a": 1, "b": 1}.merge({"b": 2})`:                                                   "{a:1,b:2}",
		`lists.insertAtIndex([1], 1, 2)`:                                                     "[1,2]",
		`[plural("Ingress"), plural("NetworkPolicy")]`:                                       "[Ingresses,NetworkPolicies]",
		`[timestamp("2030-01-01T01:00:00.5+01:00"), duration("90m"), 1u]`:                    "[2030-01-01T00:00:00Z,1h30m0s,1]",
		`{"d": 1, "b": 1, "c": 1, "a": 1, "e": 1}.map(k, k)`:                                 "[a,b,c,d,e]",
		`{"d": 1, "b": 2}.transformList(k, v, k + string(v))`:                                "[b2,d1]",
		`[3, 1, 2].sortBy(n, -n).map(n, n * 2).filter(n, n > 2).sum()`:                       "10",
		`[quantity("1Gi").isGreaterThan(quantity("1G")), isQuantity("x")]`:                   "[true,false]",
		`[url("https://a.example/b").getHost(), "a1".find("[0-9]")]`:                         "[a.example,1]",
		`[plain.ready(), plain.updated().orValue(false), "b".size(), -(1)]`:                  "[true,true,1,-1]",
		`false && time.now() > timestamp(0)`:                                                 "false",
		`simpleSchema.toOpenAPI({"a": "any"}, []).properties.spec`:                           "{properties:{a:{x-kubernetes-preserve-unknown-fields:true}},type:object}",
		`simpleSchema.toOpenAPI({"spec": {"a": "integer | default=1"}}, []).properties.spec`: "{default:{},properties:{a:{default:1,type:integer}},type:object}",
	} {
		check(t, source, X(plain, Template("a", "example.com/v1 Thing", "spec: "+Quote("${"+source+"}"))), "Thing/shop/a "+want)
	}
	check(t, "printing", X(Config("a", `${2}|${1.5}|${["p", "q"]}|${{"k": 1}}|${null}|$${e}|$$${e}`)), "ConfigMap/shop/a {v:2|1.5|[p q]|map[k:1]|<nil>|${e}|$${e}}")
	check(t, "omit and none", G(plain, Template("a", "example.com/v1 Thing", `spec: {a: '${omit()}', b: ['${omit()}', 1], c: '${optional.none()}', d: '${[1, omit()]}'}`)),
		"Thing/shop/a {b:[1],d:[1]}")
	check(t, "typed by schema", R("spec: {ratio: float, my-key: string}", Config("a", "${string(schema.spec.ratio / 4.0) + schema.spec.my__dash__key}"))+Instance("ratio: 1, my-key: x"),
		"ConfigMap/shop/a {v:0.25x}")
	check(t, "a def keeps its doubles", G(plain, Node("d", `def: {x: '${2.0}', o: '${json.unmarshal("{\"replicas\": 3}")}'}`), Node("e", "def: {o: '${d.o}'}"),
		Config("a", "${string(d.x * 1.25 + e.o.replicas)}"), Template("b", "apps/v1 Deployment", "spec: '${e.o}'")), "ConfigMap/shop/a {v:5.5}", "Deployment/shop/b {replicas:3}")
	check(t, "a quantity is read as the server keeps it", G(Template("p", "v1 Pod", "spec: {overhead: {cpu: 0.5, memory: 1024Mi, pods: 2}}"),
		Config("a", "${p.spec.overhead.pods}"), Template("b", "v1 ConfigMap", "data: '${p.spec.overhead}'")),
		"Pod/shop/p", "ConfigMap/shop/a {v:2}", "ConfigMap/shop/b {cpu:500m,memory:1Gi,pods:2}")
	check(t, "and a null is not kept", G(reads("r", "v1 ConfigMap", "name: r"), Config("a", "${has(r.data) ? r.data.k : 'none'}"))+Input("v1 ConfigMap", "name: r, namespace: shop", "data: null"),
		"ConfigMap/shop/a {v:none}")
	check(t, "schema has no status", R("", Config("a", "${string(json.marshal(schema).contains('ACTIVE'))}"))+Input("kro.run/v1 App", "name: one", "status: {state: ACTIVE}"),
		"ConfigMap/default/a {v:false}")
	check(t, "whole body", X(Node("a", `template: '${{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "a", "namespace": "b"}}}'`)), "Namespace/a")
}

func TestFailures(t *testing.T) {
	for _, text := range []string{"${string(int('x'))}", "${dyn(1)}", "a${dyn(1)}", "${dyn(b'a')}", "${dyn(quantity('1'))}", "${json.marshal(dyn(1).size())}"} {
		check(t, text, G(plain, Config("a", text), deployment("b", "${size(a.data)}")),
			"evaluation-failed", "gap shop failed-expansion ConfigMap", "gap shop failed-expansion Deployment")
	}
	check(t, "key that is no string", G(plain, Node("d", "def: {a: '${{1: 2}}'}")), "evaluation-failed ${{1")
	check(t, "bytes into a Secret", G(plain, Template("s", "v1 Secret", `data: {a: '${b"a"}'}`)), "evaluation-failed", "gap")
	check(t, "dynamic kind", X(Node("k", "def: {v: Service}"), Template("a", "v1 '${k.v}'", "spec: {prots: []}")), "evaluation-failed prots", "gap")
	check(t, "dynamic kind that is none", X(Node("k", "def: {v: Servise}"), Template("a", "v1 '${k.v}'", "")), "evaluation-failed '${k.v}", "gap")
	check(t, "condition", G(plain, Config("a", "x", include("${dyn(1)}"))), "evaluation-failed", "gap")
	check(t, "missing in a Graph", G(Node("d", "def: {l: [a]}"), Config("a", "${d.l[1]}")), "missing-value ${d.l[1]}", "gap")
	check(t, "missing once", R("spec: {a: string}", Config("a", "${schema.spec.a}"), Config("b", "x${schema.spec.a}"))+Instance(""), "missing-value spec", "gap", "gap")
	check(t, "a def of live data may yet change", G(Config("c", "x"), Node("d", "def: {v: '${c.data}'}"), Config("a", "${d.v.later}")),
		"ConfigMap/shop/c", "ConfigMap/shop/a {v:<pending: d.v.later>}", "pending")
	check(t, "a thousand and one", G(plain, Named("a", "a${string(i)}", "v1 Pod", "", each("${lists.range(1001)}"))), "evaluation-failed ${lists", "gap shop failed-expansion Pod")
	check(t, "are pending in X", X(Named("a", "a${i}", "v1 Pod", "", each("${lists.range(1001)}"))), "pending ${lists", "gap shop pending-value Pod")
	check(t, "two instances, one object", R("", Config("a", "x"))+Instance("")+Input("kro.run/v1 App", "name: two, namespace: shop", ""), "ConfigMap/shop/a", "duplicate-object 'a'")
	check(t, "invalid definition", R("", Config("a", "${nope}"))+Instance(""), "undeclared-reference", "gap shop failed-expansion")
	check(t, "another version", R("", Config("a", "x"))+Input("kro.run/v2 App", "name: one", ""), "gap default missing-definition")
	check(t, "a definition of another version", strings.Replace(R("", Config("a", "x")), "v1alpha1", "v1beta1", 1)+Instance(""), "gap shop missing-definition")
	check(t, "a Graph of another version", strings.Replace(G(Config("a", "x")), "v1alpha1", "v1beta1", 1), "gap shop missing-definition")
	check(t, "a definition that a Graph creates", G(Template("r", "kro.run/v1alpha1 ResourceGraphDefinition", "spec: {schema: {apiVersion: v1, kind: App}}"))+Instance(""),
		"ResourceGraphDefinition/r", "gap shop missing-definition")
	check(t, "inside an inline graph", G(plain, Node("g", "graph: {nodes: ["+Config("a", "${string(1 / 0)}")+", "+Config("b", "x")+"]}"),
		Config("c", "${g.a.data.v}"), Config("d", "${g.b.data.v}")), "ConfigMap/shop/b", "ConfigMap/shop/d", "evaluation-failed", "gap", "gap")
}

func TestInstances(t *testing.T) {
	definition := R(`types: {P: {id: 'string | required=true', k: 'integer | default=1'}}, spec: {tier: 'string | enum="a,b"', ids: '[]P | listType=map listMapKey=id', `+
		`by: 'map[string]P', word: 'string | pattern="^a" maxLength=2', even: 'integer | validation="self % 2 == 0" immutable=true', set: '[]integer | uniqueItems=true', `+
		`db: {host: 'string | required=true', port: 'integer | default=5432'}, opt: {x: 'integer | default=7'}}`,
		Template("a", "example.com/v1 Thing", "spec: '${schema.spec}'"))
	check(t, "defaults", definition+Instance("ids: [{id: a}], by: {k: {id: b}}, even: 2, tier: null"), "Thing/shop/a {ids:[{id:a,k:1}],by:{k:{id:b,k:1}},even:2,opt:{x:7}}")
	check(t, "what the deployer fills in", R(`spec: {size: integer, tier: 'string | enum="a"'}`, deployment("a", "${schema.spec.size}"))+Instance("size: '${SIZE}', tier: '${TIER}'"),
		"Deployment/shop/a {replicas:<pending: ", "pending")
	check(t, "no spec", definition+Input("kro.run/v1 App", "name: one", ""), "Thing/default/a {opt:{x:7}}")
	for spec, want := range map[string]string{
		"tier: c": "c", "tier: 1": "1", "teir: a": "teir", "ids: [{}]": "{", "ids: [{id: a}, {id: a}]": "", "word: b": "b", "word: abc": "abc",
		"even: 3": "3", "even: 1.5": "1.5", "set: [1, 1]": "1", "set: [null]": "null", "db: {}": "db",
	} {
		check(t, spec, definition+Instance(spec), "invalid-instance "+want, "gap shop failed-expansion")
	}
}

func TestInclusion(t *testing.T) {
	off := Config("off1", "x", include("${false}"))
	check(t, "soft reader of an excluded node", X(Config("a", "${(off1.?data.v).orValue('none')} ${off1.ready().orValue(false)} ${off1.updated().orValue(true)}"), off),
		"ConfigMap/shop/a {v:none true false}")
	check(t, "soft reader sees a later node", X(Config("a", "${(b.?data.v).orValue('none')}"), Config("b", "x")), "ConfigMap/shop/b", "ConfigMap/shop/a {v:x}")
	check(t, "string condition", X(Config("a", "x", include("${'true'}")), Config("b", "x", include("${'yes'}"))), "ConfigMap/shop/a")
	check(t, "none is false", R("spec: {on1: boolean}", Config("a", "x", include("${schema.spec.?on1}")))+Instance(""))
	check(t, "empty forEach", G(plain, Named("a", "${i}", "v1 Pod", "", each("${[]}")), Config("b", "${string(size(a))}")), "ConfigMap/shop/b {v:0}")
	check(t, "patch", G(Node("a", "patch: "+Object("v1 Pod", "name: a", ""))))
	check(t, "inline", G(plain, Node("g", "graph: {nodes: ["+Config("a", "${string(plain.a)}")+"]}"), Config("b", "${g.a.data.v}")), "ConfigMap/shop/a {v:1}", "ConfigMap/shop/b {v:1}")
}

func TestPending(t *testing.T) {
	service, absent := Template("s", "v1 Service", ""), reads("r", "v1 ConfigMap", "name: r")
	check(t, "per leaf", G(service, Template("a", "v1 ConfigMap", "data: {ip: 'at ${s.spec.clusterIP}', v: x}"), Config("b", "${a.data.v}"), Config("c", "${json.marshal(a.data)}")),
		"Service/shop/s", "ConfigMap/shop/a {ip:at <pending: s.spec.clusterIP>,v:x}", "ConfigMap/shop/b {v:x}", "ConfigMap/shop/c {v:<pending: s.spec.clusterIP>}", "pending", "pending")
	check(t, "has", G(service, Config("a", "${string(has(s.spec))}"), Config("b", "${string(has(s.status))}"), Config("c", "${s.metadata.?uid.orValue('')}")),
		"Service/shop/s", "ConfigMap/shop/a {v:false}", "ConfigMap/shop/b {v:<pending", "ConfigMap/shop/c {v:<pending: s.metadata.uid>}", "pending", "pending")
	check(t, "a written status", G(reads("p", "v1 Pod", "name: p"), Config("a", "${p.status.phase + p.metadata.namespace + p.status.?reason.orValue('!')}"))+
		Input("v1 Pod", "name: p, namespace: shop", "status: {phase: Running}"), "ConfigMap/shop/a {v:Runningshop!}")
	check(t, "includeWhen", G(absent, Config("a", "x", include("${r.data.on == 'y'}")), deployment("b", "${size(a.data)}"), deployment("c", "${size(a.data)}", include("${false}"))),
		"pending ${r.data.on", "gap shop pending-value ConfigMap", "gap shop pending-value Deployment")
	check(t, "namespace", G(absent, Node("a", "template: "+Object("v1 ConfigMap", "name: a, namespace: '${r.data.ns}'", ""))), "pending", "gap shop pending-value")
	check(t, "names stay apart", R("", Named("a", "${schema.metadata.uid}", "v1 Pod", ""))+Instance("")+Input("kro.run/v1 App", "name: two, namespace: shop", ""),
		"Pod/shop/<pending: schema.metadata.uid>", "Pod/shop/<pending: schema.metadata.uid>-2", "pending")
	check(t, "labels stay a mapping", G(absent, Template("a", "apps/v1 Deployment", "spec: {template: {metadata: {labels: '${r.data}'}}}")),
		"Deployment/shop/a {template:{metadata:{labels:{<pending: r.data>:<pending: r.data>}}}}", "pending")
	check(t, "as does a Service's selector", G(absent, Template("a", "v1 Service", "spec: {selector: '${r.data}'}")),
		"Service/shop/a {selector:{<pending: r.data>:<pending: r.data>}}", "pending")
	check(t, "an unset field beside live data", R("spec: {a: string}", Config("b", "x"), Config("c", "${b.data.v + schema.spec.a}"))+Instance(""),
		"ConfigMap/shop/b", "ConfigMap/shop/c {v:<pending: schema.spec.a>}", "pending")
	check(t, "generated name", R("", Config("a", "${schema.metadata.name}"))+Input("kro.run/v1 App", "generateName: a-", ""),
		"ConfigMap/default/a {v:<pending: schema.metadata.name>}", "pending")
	check(t, "into an instance", G(absent, Template("a", "kro.run/v1 App", "spec: {size: '${int(r.data.n)}'}"))+R("spec: {size: 'integer | minimum=1'}", deployment("d", "${schema.spec.size}")),
		"App/shop/a", "Deployment/shop/d {replicas:<pending: r.data.n>}", "pending", "pending")

	pods := Input("v1 Pod", "name: b, namespace: x, labels: {a: b}", "") + Input("v1 Pod", "name: a, namespace: z, labels: {a: b}", "") + Input("v1 Pod", "name: c", "")
	selected := reads("p", "v1 Pod", "selector: {matchExpressions: [{key: a, operator: Exists}]}")
	check(t, "selection in data", G(selected, Config("a", "${p.map(i, i.metadata.name).join()}"))+pods, "ConfigMap/shop/a {v:ba}")
	check(t, "selection in a charge", G(selected, Node("d", "def: {size: '${size(p)}', k: 1}"), deployment("a", "${d.size}"), deployment("b", "${d.k}"))+pods,
		"Deployment/shop/a {replicas:2}", "Deployment/shop/b {replicas:1}", "gap shop partial-selection Deployment")
	check(t, "forEach over a selection", X(Node("p", "watch: {apiVersion: v1, kind: Pod, selector: {a: b}, metadata: {namespace: z}}"), Named("a", "${i.metadata.name}", "v1 Pod", "", each("${p}")))+pods,
		"Pod/shop/a", "gap shop partial-selection Pod")
	beside := func(name string) string {
		return G(selected, Node("a", each("${p}"), "template: "+Object("v1 Pod", "name: "+name+", namespace: '${i.metadata.namespace}'", ""))) + pods
	}
	check(t, "in the items' namespaces", beside("'${i.metadata.name}-2'"),
		"Pod/x/b-2", "Pod/z/a-2", "gap shop partial-selection Pod", "gap x partial-selection Pod", "gap z partial-selection Pod")
	check(t, "unless each can hold only one", beside("one"), "Pod/x/one", "Pod/z/one", "gap shop partial-selection Pod")
}

func TestNesting(t *testing.T) {
	outer := Definition("Outer", "", Named("a", "one", "kro.run/v1 App", "spec: {}")) + Input("kro.run/v1 Outer", "name: o, namespace: shop", "")
	check(t, "a dump holds both", R("", Config("c", "x"))+Instance("")+outer, "App/shop/one", "ConfigMap/shop/c")
	check(t, "invalid at the template", R("spec: {a: 'string | required=true'}")+outer, "App/shop/one", "invalid-instance spec", "gap")
	computed := func(nodes string) string {
		return X(Template("c", "experimental.kro.run/v1alpha1 Graph", "spec: {nodes: "+Quote("${"+nodes+"}")+"}"))
	}
	check(t, "computed nodes", computed(`[{"id": "a", "template": {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "${'p'}"}}}]`), "Graph/shop/c", "Pod/shop/p")
	broken := computed(`[{"id": "a", "def": {"v": "${nope}"}}]`)
	check(t, "computed nodes that do not compile", broken, "Graph/shop/c", "undeclared-reference '${[", "gap shop failed-expansion")
	if expand.Run(t.Context(), Inventory(t, broken), 1).Rows[0].Valid {
		t.Error("a child's errors should make the parent invalid")
	}
}

func TestLimits(t *testing.T) {
	big := `cel.bind(s, random.seededString(100000, "a"), %s)`
	nest := func(step string) string { return "[[1]]" + strings.Repeat(step, 60) }
	for _, source := range []string{
		"size(lists.range(1000).map(a, lists.range(1000).map(b, lists.range(1000))))",
		"cel.bind(l, lists.range(9999), size(l.filter(a, size(l.filter(b, false)) == 0)))",
		`size(random.seededString(9999999999, "a"))`,
		fmt.Sprintf(big, `size(s.replace("", s))`),
		fmt.Sprintf(big, `size(s.split("").join(s))`),
		"size(" + nest(".map(l, l + l)") + "[0])",
		"size(json.marshal(" + nest(".map(l, dyn([l, l]))") + "))",
		"size(lists.range(99999).distinct())",
	} {
		check(t, fmt.Sprintf("%.60s", source), G(plain, deployment("a", "${"+source+"}")), "evaluation-failed ${", "gap", "gap")
	}
	check(t, "huge result", G(plain, Node("d", "def: {a: "+Quote("${"+nest(".map(l, dyn([l, l]))")+"}")+"}")), "evaluation-failed ${")
	check(t, "absurd quantity", G(plain, Node("d", `def: {a: '${quantity("1e999999999").isInteger()}'}`)), "evaluation-failed ${")
	check(t, "recursion", R("", Named("a", "${schema.metadata.name}x", "kro.run/v1 App", ""))+Instance(""), "evaluation-failed App", "gap shop failed-expansion")
	check(t, "fan-out", R("spec: {d: 'integer | default=0'}", Named("a", "${schema.metadata.name}-${string(i)}", "kro.run/v1 App", "spec: {d: '${schema.spec.d + 1}'}",
		each("${lists.range(999)}"), include("${schema.spec.d < 5}")))+Instance(""), "evaluation-failed App", "gap shop failed-expansion")
}

func TestTargetLimitIsTheSameForAnyWorkersAndOrder(t *testing.T) {
	documents := []string{R("", Named("a", "${schema.metadata.name}-${string(i)}", "v1 Pod", "", each("${lists.range(1000)}")))}
	for i := range 30 {
		documents = append(documents, Input("kro.run/v1 App", fmt.Sprintf("name: n%02d", i), ""))
	}
	for _, workers := range []int{1, 4} {
		slices.Reverse(documents)
		result := expand.Run(t.Context(), Inventory(t, strings.Join(documents, "")), workers)
		if len(result.Objects) != 22_000 || len(result.Gaps) != 8 || len(result.Problems) != 1 || result.Problems[0].Object.Name != "n22" {
			t.Errorf("%d workers: %d objects, %d gaps, problems %v", workers, len(result.Objects), len(result.Gaps), result.Problems)
		}
	}
}

func TestSecretsStayOutOfObjectsAndMessages(t *testing.T) {
	const clearText, encoded = "hunter2", "aHVudGVyMg=="
	secret := Input("v1 Secret", "name: s, namespace: shop, labels: {a: b}", "data: {p: "+encoded+", cpu: NTAwbQ==}")
	source := []string{reads("s", "v1 Secret", "name: s"), reads("all", "v1 Secret", "selector: {}"), Node("d", "def: {p: '${string(s.data.p)}'}")}
	for _, node := range []string{
		Config("a", "${d.p}"), Config("a", "${json.marshal(s)}"), Config("a", "${all.map(x, string(x.data.p)).join()}"),
		Named("a", "${i}", "v1 Pod", "", each("${[d.p]}")), deployment("a", "${d.p}"), Config("a", "${string(timestamp(d.p))}"),
		Config("a", "${{'a': 'b'}[d.p]}"), Template("a", "kro.run/v1 App", "spec: {v: '${d.p}'}"), Template("a", "kro.run/v1 App", "spec: {e: '${d.p}'}"),
		Template("a", "example.com/v1 Thing", "spec: '${s}'"), reads("a", "v1 Pod", "name: '${d.p}'") + "," + Config("b", "${a.kind}"),
		Template("a", "v1 ConfigMap", "data: '${{d.p: \"x\"}}'"),
	} {
		lines, messages := outline(t, G(append(source, node)...)+secret+R(`spec: {v: 'string | default=a', e: 'string | enum="a"'}`, Config("c", "${schema.spec.v}")))
		if all := strings.Join(append(lines, messages...), "\n"); all == "" || strings.Contains(all, clearText) || strings.Contains(all, encoded) {
			t.Errorf("%s gives\n%s", node, all)
		}
	}
	check(t, "quantities and names stay", G(append(source, Named("a", "${all[0].metadata.name}", "v1 Pod", "spec: {overhead: {cpu: '${string(s.data.cpu)}'}}"))...)+secret,
		"Pod/shop/s {overhead:{cpu:500m}}")
}

func TestFieldsLeadToTheTemplate(t *testing.T) {
	text := G(plain, Template("p", "v1 Pod", "spec: {containers: ['${omit()}', {name: second}], overhead: '${{\"cpu\": 1}}'}"))
	pod := expand.Run(t.Context(), Inventory(t, text), 1).Objects[0]
	for want, path := range map[string]manifest.Path{"second": {"spec", "containers", 0, "name"}, `'${{"cpu": 1}}'`: {"spec", "overhead", "cpu"}} {
		if got := Show(text, graph.Problem{Place: graph.Place{Object: pod, Spot: manifest.Spot{Path: path}}}); strings.TrimSpace(got) != want {
			t.Errorf("%s is at %q, want %q", path, got, want)
		}
	}
}
