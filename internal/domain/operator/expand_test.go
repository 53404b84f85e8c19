package operator

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

const onePod = `'{"spec": {"containers": [{"name": "app"}]}}'`

// declaring returns a Reservation of the kind App with these more fields in its spec.
func declaring(fields string) string {
	return "{apiVersion: audit.k8s.local/v1alpha1, kind: Reservation, metadata: {name: app}, spec: {group: example.com, kind: App, " + fields + "}}"
}

func app(name, spec string) string {
	return "{apiVersion: example.com/v1, kind: App, metadata: {name: " + name + "}, spec: " + spec + "}"
}

func expandWith(t testing.TB, catalog *Catalog, documents ...string) (*inventory.Inventory, []Gap) {
	t.Helper()
	in := document.Read("in.yaml", []byte(strings.Join(documents, "\n---\n")))
	if len(in.Problems) > 0 {
		t.Fatal(in.Problems[0].Message)
	}
	inv, _ := inventory.New(in.Objects, "ns")
	result, err := catalog.Expand(t.Context(), Target{Inventory: inv, Workers: 1})
	if err != nil {
		t.Fatal(err)
	}
	return inv, result.Gaps["ns"]
}

func TestExpressions(t *testing.T) {
	catalog := NewCatalog(fstest.MapFS{})
	others := []string{
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: b, labels: {for: a}}, data: {size: "2"}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: else, labels: {for: a}}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`,
		`{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {password: hunter2222}}`,
		app("a", `{count: 2.0, gone: null, over: {x: null, z: 3}, image: "${IMAGE}"}`),
	}
	for expression, want := range map[string]string{
		`[values.count + 1, values.?gone.orValue(7), metadata.namespace, metadata.labels, status]`:           `[3,7,"ns",{},{}]`,
		`patch({"x": 1, "w": {"a": 1}}, {"x": null, "w": {"b": 2}})`:                                         `{"w":{"a":1,"b":2}}`,
		`patch({"x": 1, "w": 2}, values.over)`:                                                               `{"w":2,"z":3}`,
		`patch([{"name": "a", "v": 1}, {"name": "b"}], [{"name": "c"}, {"name": "a", "w": 2}])`:              `[{"name":"a","v":1,"w":2},{"name":"b"},{"name":"c"}]`,
		`[patch([{"name": "a"}], [1]), patch([{"name": "a"}], []), patch({"a": 1}, 2), patch(1, values.?q)]`: `[[1],[{"name":"a"}],2,1]`,
		`lookup("ConfigMap").map(c, c.metadata.name)`:                                                        `["c","a","b"]`,
		`lookup("/ConfigMap").filter(c, c.metadata.namespace == metadata.namespace).map(c, c.metadata.name)`: `["a","b"]`,
		`lookup("ConfigMap").map(c, has(c.data) && metadata.name == c.metadata.labels["for"], c.data.size)`:  `["2"]`,
		`lookup("ConfigMap").filter(c, c.metadata.labels[?"for"] == values.?none).map(c, c.metadata.name)`:   `["a"]`,
		`["a", "z"].map(n, lookup("ConfigMap").exists(c, c.metadata.name == n))`:                             `[true,false]`,
		`lookup("ConfigMap").all(c, c.metadata.name == metadata.name)`:                                       `false`,
		`lookup("/Secret")[0].stringData.password.contains("hunter")`:                                        `false`,
		`[values.image + ":1", values.image != ""]`:                                                          `["${IMAGE}:1",true]`,
	} {
		inv, gaps := expandWith(t, catalog, append(others, declaring(fmt.Sprintf(`workloads: [{template: '{"result": %s}'}]`, expression)))...)
		parts := inv.Get("example.com/App", "ns", "a").Parts
		if len(parts) != 1 {
			t.Errorf("%s: %v", expression, gaps)
		} else if got := parts[0].Value.Get("spec", "template", "result").String(); got != want {
			t.Errorf("%s is %s, want %s", expression, got, want)
		}
	}
}

func TestInvalidDeclarations(t *testing.T) {
	catalog := NewCatalog(fstest.MapFS{})
	for fields, want := range map[string]string{
		`workloads: [{template: values, replica: "1"}]`:                              `workloads[0].replica: workloads[0] has no field "replica"; did you mean "replicas"?`,
		`workloads: [{template: values, replicas: 1}]`:                               "workloads[0].replicas: the expression is the number 1",
		`workloads: [{replicas: "1"}]`:                                               "workloads[0]: workloads[0] needs template",
		`workloads: [{template: "values +"}]`:                                        "workloads[0].template: the expression does not parse",
		`workloads: [{template: each}]`:                                              `workloads[0].template: undeclared reference to "each"`,
		`workloads: [{template: lookup(values.kind)}]`:                               "workloads[0].template: lookup takes a literal",
		`workloads: [{template: lookup("apps/v1/Deployment")}]`:                      "workloads[0].template: lookup takes a literal",
		`workloads: [{template: lookup("v1/ConfigMap")}]`:                            "workloads[0].template: lookup takes a literal",
		`workloads: [{template: "pach(values, {})"}]`:                                `workloads[0].template: there is no function "pach"; did you mean "patch"?`,
		`workloads: {template: values}`:                                              "workloads: workloads is a mapping",
		`workloads: [], exempt: true`:                                                "workloads: workloads cannot go with exempt",
		`workloads: [], resources: {}`:                                               "workloads: workloads cannot go with resources",
		`workloads: [], scale: spec.replicas`:                                        "scale: scale is the string",
		`workloads: [], let: [{name: status, expression: "1"}]`:                      `let[0].name: binding name "status" is reserved`,
		`workloads: [], let: [{name: a, expression: b}, {name: b, expression: "1"}]`: `let[0].expression: undeclared reference to "b"`,
	} {
		inv, gaps := expandWith(t, catalog, declaring(fields), app("a", "{}"))
		problems := catalog.Compile(inv.ByID(0).Value.Get("spec")).Problems
		if len(problems) != 1 || !strings.HasPrefix(problems[0].Spot.Path.String()+": "+problems[0].Detail, want) {
			t.Errorf("%s: got %v, want %s", fields, problems, want)
		}
		if len(gaps) != 1 || gaps[0].Reason != InvalidDeclaration {
			t.Errorf("%s leaves the gaps %v", fields, gaps)
		}
	}
}

func TestAFailureNamesItsField(t *testing.T) {
	catalog := NewCatalog(fstest.MapFS{})
	declaration := declaring(`workloads: [{name: "'first'", template: ` + onePod + `}, {
  forEach: "values.?pools.orValue([{}])", when: "values.?mode.orValue('') != 'off'", name: "each.?name.orValue('pool')",
  replicas: "values.?shards.orValue(1) * each.?size.orValue(1)", template: "values.?bad.hasValue() ? fail(values.bad) : {}",
  claims: "values.?storage.?size.hasValue() ? [{}] : []"}]`)
	for spec, want := range map[string]string{
		`{shards: "2", other: "2"}`:                    "evaluation-failed spec.shards",
		`{pools: [{name: a}, {name: b, size: -1}]}`:    "evaluation-failed spec.pools[1].size",
		`{pools: three}`:                               "evaluation-failed spec.pools",
		`{storage: 10Gi}`:                              "evaluation-failed spec.storage",
		`{bad: "no such key"}`:                         "evaluation-failed spec",
		`{pools: [{name: first}]}`:                     "evaluation-failed spec.pools[0].name",
		`{shards: "${N}"}`:                             "unresolved-value spec.shards",
		`{shards: "${N}", pools: [{size: "${M}"}]}`:    "unresolved-value spec.shards",
		`{mode: "${MODE}"}`:                            "unresolved-value spec.mode",
		`{shards: "<pending: db.status.shards>"}`:      "pending-value spec.shards",
		`{shards: two, image: "${IMAGE}"}`:             "evaluation-failed spec.shards",
		`{pools: [` + strings.Repeat("{}, ", 3) + `]}`: "evaluation-failed spec",
	} {
		inv, gaps := expandWith(t, catalog, declaration, app("a", spec))
		if len(gaps) != 1 || gaps[0].Reason+" "+gaps[0].At.Path.String() != want || len(inv.ByID(1).Parts) > 0 {
			t.Errorf("%s: got %v and %d parts, want only %s", spec, gaps, len(inv.ByID(1).Parts), want)
		}
	}
}

func TestAFailureIsToldInTheInstancesWords(t *testing.T) {
	catalog := NewCatalog(fstest.MapFS{})
	declaration := declaring(`let: [{name: sized, expression: "has(values.size)"},
  {name: names, expression: "values.?pools.orValue([]).map(p, p.name)"}, {name: all, expression: "[] + values.?extras.orValue([])"}],
  workloads: [{replicas: "values.?count", template: "{'size': values.storage.size}"}]`)
	const sized = "storage: {size: 1}"
	for spec, want := range map[string]string{
		`null`:                     "spec.storage is missing",
		`{other: {}, storage: {}}`: "spec.storage.size is missing",
		`{storage: {sise: 1}}`:     `spec.storage.size is missing; is "sise" meant for it?`,
		`{storage: 1Gi}`:           `spec.storage is the string "1Gi", not a mapping`,
		`{storage: [{size: 1}]}`:   "spec.storage cannot be a list",
		`{storage: "${DISK}"}`:     `spec.storage is "${DISK}", which is not known until it is deployed`,
		`text`:                     `spec is the string "text", not a mapping`,
		`{pools: [{name: a}, {}, {}], ` + sized + `}`: "spec.pools[1].name is missing",
		`{pools: {name: a}, ` + sized + `}`:           "spec.pools cannot be a mapping",
		`{extras: {name: a}, ` + sized + `}`:          "spec.extras cannot be a mapping",
		`{count: {min: 1}, ` + sized + `}`:            "spec.count is a mapping, not " + wantCount,
	} {
		_, gaps := expandWith(t, catalog, declaration, app("a", spec))
		if len(gaps) != 1 || gaps[0].Message != "App/ns/a is not counted: "+want || !strings.HasPrefix(want, gaps[0].At.Path.String()+" ") {
			t.Errorf("%s: got %v, want %s", spec, gaps, want)
		}
	}
}

func TestAPartLeadsToTheFieldThatGaveItsValue(t *testing.T) {
	inv, _ := expandWith(t, NewCatalog(fstest.MapFS{}), declaring(`workloads: [{forEach: values.pools, name: each.name, replicas: each.size * 2,
  template: 'patch({"spec": {"containers": [{"name": "own", "resources": {"limits": {"cpu": "1"}}}]}}, each.pod)',
  claims: '[{"spec": {"resources": {"requests": {"storage": values.disk.size}}}}]'}]`),
		app("a", `{decoy: {cpu: "1", memory: 1Gi, size: 3}, disk: {size: 1Gi}, pools: [
  {name: a, size: 3, pod: {spec: {containers: [{name: app, resources: {limits: {memory: 1Gi}}}]}}},
  {name: b, size: 3, pod: {spec: {containers: [{name: app, resources: {limits: {memory: 1Gi}}}]}}}]}`))
	containers := manifest.Path{"spec", "template", "spec", "containers"}
	for want, paths := range map[string][]manifest.Path{
		"spec.pools[1].size": {{"spec", "replicas"}},
		"spec.pools[1].pod.spec.containers[0].resources.limits.memory": {containers.With(1, "resources", "limits", "memory")},
		"spec.pools[1].pod.spec.containers[0].resources":               {containers.With(1, "resources", "requests")},
		"spec.pools[1].pod.spec.containers[0]":                         {containers.With(1)},
		"spec.disk.size":                                               {{"spec", "volumeClaimTemplates", 0, "spec", "resources", "requests", "storage"}},
		"spec.disk":                                                    {{"spec", "volumeClaimTemplates", 0}},
		"spec":                                                         {containers.With(0, "resources", "limits", "cpu"), containers.With(0), {"kind"}},
	} {
		for _, path := range paths {
			if o, got := inv.ByID(1).Parts[1].Written(manifest.Spot{Path: path}); got.Path.String() != want || o != inv.ByID(1) {
				t.Errorf("%s leads to %s of %s, want %s", path, got.Path, o.Label(), want)
			}
		}
	}
}

// Were either lookup repeated for each instance, the kind would pass its limit.
func TestLookupsCostNoMoreForManyInstances(t *testing.T) {
	const n = 1500
	documents := []string{declaring(`let: [{name: all, expression: 'lookup("example.com/App")'}], workloads: [{template: ` + onePod + `,
  replicas: 'all.filter(a, a.metadata.name == values.peer)[0].spec.size + size(all.filter(a, a.spec.size == 0))'}]`)}
	for i := range n {
		documents = append(documents, app(fmt.Sprint("a", i), fmt.Sprintf("{size: %d, peer: a%d}", i, n-1-i)))
	}
	inv, gaps := expandWith(t, NewCatalog(fstest.MapFS{}), documents...)
	if len(gaps) > 0 {
		t.Fatal(gaps[0].Message)
	}
	for i, o := range inv.OfType("example.com/App") {
		if got, _ := o.Parts[0].Value.Get("spec", "replicas").Int(); got != int64(n-i) {
			t.Fatalf("%s has %d replicas, want %d", o.Name, got, n-i)
		}
	}
}

func TestLimits(t *testing.T) {
	catalog := NewCatalog(fstest.MapFS{})
	declaration := declaring(`workloads: [{forEach: lists.range(values.count), name: string(each), template: ` + onePod + `}]`)
	inv, gaps := expandWith(t, catalog, declaration, app("a", "{count: 1000}"), app("b", "{count: 1001}"))
	if len(inv.ByID(1).Parts) != maxParts || len(gaps) != 1 || !strings.Contains(gaps[0].Message, "more than 1000 parts") {
		t.Errorf("%d parts, and the gaps %v", len(inv.ByID(1).Parts), gaps)
	}

	documents := []string{declaration, app("a100-cheap", "{count: 1}"), app("z-too-late", "{count: 1}")}
	for i := range 200 {
		documents = append(documents, app(fmt.Sprintf("a%03d", i), "{count: 1000000000}"))
	}
	inv, gaps = expandWith(t, catalog, documents...)
	if len(inv.ByID(1).Parts) != 1 || len(gaps) != 201 || !strings.Contains(gaps[200].Message, errKindCost.Error()) {
		t.Errorf("the cheap one has %d parts, and there are %d gaps", len(inv.ByID(1).Parts), len(gaps))
	}
}

func TestLimitsOnWhatIsMade(t *testing.T) {
	catalog := NewCatalog(fstest.MapFS{})
	declaration := declaring(`workloads: [{name: "values.?name", claims: values.claims}]`)
	claims := func(n int) string { return "claims: [" + strings.Repeat("{},", n) + "]" }
	documents := []string{
		declaration, app("a", "{"+claims(maxPieces+1)+"}"), app("b", "{"+claims(1)+", name: "+strings.Repeat("x", maxName+1)+"}"),
	}
	for i := range maxKindPieces/maxPieces + 1 {
		documents = append(documents, app(fmt.Sprintf("c%03d", i), "{"+claims(maxPieces-1)+"}"))
	}
	_, gaps := expandWith(t, catalog, documents...)
	for i, want := range []string{"more than 200 containers and claims", "longer than 512 bytes", "c300 is not counted: " + errKindPieces.Error()} {
		if len(gaps) != 3 || !strings.Contains(gaps[i].Message, want) {
			t.Fatalf("got %v, want one with %q", gaps, want)
		}
	}
}

func TestANameKeepsNoSecret(t *testing.T) {
	declaration := declaring(`workloads: [{forEach: values.users, name: '"db-" + each', template: ` + onePod + `}]`)
	in := document.Read("in.yaml", []byte(declaration+"\n---\n"+app("a", "{users: [hunter2222, hunter3333, guest]}")))
	in.Objects[1].FilledSecrets = []string{"hunter2222", "hunter3333"}
	inv, _ := inventory.New(in.Objects, "ns")
	if _, err := NewCatalog(fstest.MapFS{}).Expand(t.Context(), Target{Inventory: inv, Workers: 1}); err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, part := range inv.ByID(1).Parts {
		names = append(names, part.Name)
	}
	if want := []string{"db-<redacted>#1", "db-<redacted>#2", "db-guest"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}

// countingFiles notes what is opened.
type countingFiles struct {
	fs.FS
	opened *[]string
}

func (c countingFiles) Open(name string) (fs.File, error) {
	*c.opened = append(*c.opened, name)
	return c.FS.Open(name)
}

func TestOnlyTheDeclarationsInUseAreParsed(t *testing.T) {
	var opened []string
	catalog := NewCatalog(countingFiles{fstest.MapFS{
		"operator/declarations/app.yaml":   {Data: []byte("spec:\n  group: example.com\n  kind: App\n  workloads: [{template: " + onePod + "}]\n")},
		"operator/declarations/other.yaml": {Data: []byte("spec:\n  group: example.com\n  kind: Other\n  workloads: [: no YAML\n")},
	}, &opened})
	if expandWith(t, catalog, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}}"); len(opened) > 0 {
		t.Errorf("a Deployment opens %v", opened)
	}
	if inv, _ := expandWith(t, catalog, app("a", "{}")); len(inv.ByID(0).Parts) != 1 {
		t.Error("the built-in declaration gives no part")
	}
	before := slices.Clone(opened)
	if inv, _ := expandWith(t, catalog, app("a", "{}"), declaring("exempt: true")); inv.ByID(0).Declared || !slices.Equal(opened, before) {
		t.Errorf("the user's Reservation does not replace it, or %v were opened again", opened[len(before):])
	}
}

func FuzzExpand(f *testing.F) {
	f.Add(`patch({"a": [{"name": "x"}]}, values)`, `{a: [{name: x, b: null}]}`)
	f.Add(`lookup("example.com/App").filter(a, a.spec.k == values.k && has(a.status)).first()`, `{k: "${K}"}`)
	f.Add(`cel.bind(all, lookup("/Secret"), {"spec": all.map(all, [all].exists(x, x == all))})`, `[]`)
	catalog := NewCatalog(fstest.MapFS{})
	f.Fuzz(func(t *testing.T, expression, spec string) {
		in := document.Read("in.yaml", []byte(declaring("workloads: [{template: x}]")+"\n---\n"+app("a", spec)))
		if len(in.Objects) != 2 {
			return
		}
		in.Objects[0].Value = in.Objects[0].Value.With(manifest.Path{"spec", "workloads", 0, "template"}, manifest.StringValue(expression))
		inv, _ := inventory.New(in.Objects, "ns")
		result, err := catalog.Expand(t.Context(), Target{Inventory: inv, Workers: 1})
		if err != nil || len(result.Gaps) > 0 && len(inv.ByID(1).Parts) > 0 {
			t.Fatalf("error %v, or both parts and the gaps %v", err, result.Gaps)
		}
		for _, part := range inv.ByID(1).Parts {
			if at := part.Origin.Locate(manifest.Spot{Path: manifest.Path{"spec", "template", "spec"}}); at.Line < 3 {
				t.Errorf("a part is at %s, outside its instance", at)
			}
		}
	})
}
