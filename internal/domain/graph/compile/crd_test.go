package compile_test

import (
	"strings"
	"testing"

	. "github.com/manifest-audit/audit/internal/domain/graph/graphtest" //nolint:revive // The tables are unreadable otherwise.
)

func TestWhatIsCopiedIntoTheCRD(t *testing.T) {
	column := func(fields string) string { return R("additionalPrinterColumns: [{" + fields + "}]") }
	approved := func(text string) string {
		return R("group: a.k8s.io, metadata: {annotations: {api-approved.kubernetes.io: " + Quote(text) + "}}")
	}
	run(t,
		tc("protected group", R("group: a.kubernetes.io"), "invalid-schema a.kubernetes.io"),
		tc("group like it", R("group: a.x-k8s.io")),
		tc("approved", approved("https://example.com/1")),
		tc("unapproved", approved("unapproved, experimental")),
		tc("neither", approved("yes"), "invalid-schema 'yes'"),
		tc("long kind", Definition(strings.Repeat("A", 60), ""), "invalid-schema AAA"),
		tc("longest kind", Definition(strings.Repeat("A", 59), "")),
		tc("short names", R("shortNames: [ok, DL, ok], categories: [all, 1st]"), "invalid-schema DL", "invalid-schema ok", "invalid-schema 1st"),
		tc("a short name to come", R("shortNames: ['${NAME}']")),
		tc("no list", R("shortNames: app"), "invalid-schema app"),
		tc("column", column("name: A, type: date, format: date-time, jsonPath: .a, priority: 1, description: a")),
		tc("bad column", column("name: A, type: int, format: name, jsonPath: spec.a"), "invalid-schema int", "invalid-schema name", "invalid-schema spec.a"),
		tc("column without a name", column("type: string, jsonPath: .a"), "invalid-schema"),
		tc("misspelt key of a column", column("name: A, type: string, JSONPath: .a"), "invalid-schema JSONPath"),
		tc("metadata", R("metadata: {labels: {a: b}, annotations: {Example.com/a: b c}}")),
		tc("bad metadata", R("metadata: {labels: {a: b c}, annotations: {a/b/c: d}}"), "invalid-schema b c", "invalid-schema a/b/c"),
	)
}

func TestNamesOfTwoCRDs(t *testing.T) {
	run(t,
		tc("one short name", R("shortNames: [a]")+Definition("Db", "shortNames: [d, a]"), "invalid-schema a"),
		tc("a short name that is a plural", R("")+Definition("Db", "shortNames: [apps]"), "invalid-schema apps"),
		tc("the kind of a list", R("")+Definition("AppList", ""), "invalid-schema AppList"),
		tc("in two groups", R("shortNames: [a]")+Definition("Db", "group: example.com, shortNames: [a]")),
		tc("one category", R("categories: [a], shortNames: [app]")+Definition("Db", "categories: [a]")),
	)
}

func TestValidationRules(t *testing.T) {
	scan := func(markers string) string {
		return Quote(`[]string | ` + markers + ` validation="self.all(h, h.matches('^[a-z.]+$'))"`)
	}
	const item = `types: {I: {id: 'string | required=true', size: 'integer | immutable=true'}}, `
	host := "types: {H: " + Quote(`string | maxLength=2000 validation="self.matches('^[a-z.]+$')"`) + "}, "
	newer := R(`spec: {a: 'string | validation="isSemver(self)"'}`)
	run(t,
		tc("unbounded list", R("spec: {a: "+scan("minItems=1")+"}"), "invalid-schema '[]string"),
		tc("bounded list", R("spec: {a: "+scan("maxItems=10")+"}")),
		tc("too many rules in all", R("spec: {"+numbered(20, "a%d: "+scan("maxItems=10")+", ")+"}"), "invalid-schema spec"),
		tc("few enough", R("spec: {"+numbered(10, "a%d: "+scan("maxItems=10")+", ")+"}")),
		tc("rule of the items, reported once", R(host+"spec: {a: '[]H', b: 'map[string]H'}"), "invalid-schema 'string"),
		tc("of few items", R(host+"spec: {a: '[]H | maxItems=100'}")),
		tc("immutable in a list", R(item+"spec: {a: '[]I'}"), "invalid-schema 'integer"),
		tc("in a list with keys", R(item+"spec: {a: '[]I | listType=map listMapKey=id', b: 'map[string]I'}")),
		tc("what only kro's CEL has", R(`spec: {a: 'integer | validation="cel.bind(x, self, x > 1)"'}`), "invalid-schema 'integer"),
		tc("a library of this release", newer),
		tc("of a later one", newer+"---\nserverVersion: {gitVersion: v1.31.0}\n", "invalid-schema 'string"),
		tc("a broken field is not the rule's fault", R(`types: {P: {n: int}}, spec: {a: 'P | validation="self.n > 1"'}`), "invalid-schema int"),
		tc("unused types are in no CRD", R(`types: {A: 'integer | default=5 maximum=1', B: 'integer | validation="nope"'}`)),
		tc("but kro reads them", R("types: {A: nope}"), "invalid-schema nope"),
		tc("set of sets", R("types: {L: '[]string | uniqueItems=true'}, spec: {a: '[]L | uniqueItems=true'}"), "invalid-schema '[]L"),
		tc("set of lists", R("spec: {a: '[][]string | uniqueItems=true'}")),
		tc("one key twice", R(item+"spec: {a: '[]I | listType=map listMapKey=id listMapKey=id'}"), "invalid-schema '[]I"),
	)
}

func TestLiteralSelectors(t *testing.T) {
	reader := func(selector string) string {
		return R(fields, Node("a", "externalRef: "+Object("v1 Pod", "selector: {"+selector+"}", "")))
	}
	run(t,
		tc("valid", reader("matchLabels: {a: ''}, matchExpressions: [{key: a, operator: NotIn, values: [b]}, {key: b, operator: Exists}]")),
		tc("operator", reader("matchExpressions: [{key: a, operator: Equals, values: [b]}]"), "invalid-structure Equals"),
		tc("no values", reader("matchExpressions: [{key: a, operator: In}]"), "invalid-structure"),
		tc("label", reader("matchLabels: {a: b c}"), "invalid-structure b c"),
		tc("misspelt key", reader("matchExpressions: [{key: a, operater: Exists}]"), "invalid-structure operater"),
		tc("left until it is rendered", reader("matchExpressions: [{key: a, operator: In, values: '${schema.spec.list}'}]")),
		tc("in a Graph", G(plain, Node("a", "ref: "+Object("v1 Pod", "selector: {matchLabels: {a: b c}}", ""))), "invalid-structure b c"),
	)
}

func TestMapsIntoObjects(t *testing.T) {
	container := func(key, expression string, others ...string) string {
		return R(fields, append(others, Template("p", "v1 Pod", "spec: {containers: [{"+key+": "+Quote("${"+expression+"}")+"}]}"))...)
	}
	run(t,
		tc("map of maps", container("resources", `{"requests": {"cpu": "2"}}`)),
		tc("map of strings", container("resources", `{"requests": "2"}`), "type-mismatch"),
		tc("map of lists", R("", Template("p", "v1 Pod", `spec: {affinity: {nodeAffinity: '${{"preferredDuringSchedulingIgnoredDuringExecution": []}}'}}`))),
		tc("map for a list", container("env", `{"name": "a"}`), "type-mismatch"),
		tc("empty map", container("securityContext", "{}"), "type-mismatch"),
		tc("in a list", container("env", "[{}]"), "type-mismatch"),
		tc("wrapped", container("securityContext", "dyn({})")),
		tc("typed by the other branch", container("resources", `schema.spec.flag ? {"limits": {"cpu": "1"}} : {}`)),
		tc("for a map", R("", Template("c", "v1 ConfigMap", "data: '${{}}'"))),
		tc("keys of an unresolved kind", container("resources", `{u.spec.key: {"cpu": "1"}}`, Template("u", "example.com/v1 Thing", "")), "unknown-kind"),
	)
}
