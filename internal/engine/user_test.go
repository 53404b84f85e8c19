package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/engine/policy"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/test/testenv"
)

// files maps paths to their text.
type files map[string]string

// enter writes the files to a new working directory.
func enter(t *testing.T, tree files) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range tree {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// auditWith audits text with the policies in ./p.
func auditWith(t *testing.T, opts policy.Options, text string) *finding.Report {
	t.Helper()
	opts.Paths = []string{"p"}
	e, err := New(Options{Policies: opts})
	if err != nil {
		t.Fatal(err)
	}
	report, err := e.Audit(t.Context(), Target{Input: document.Read("in.yaml", []byte(text))})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// said returns "line rule: message" for the findings of, and about, the user's rules.
func said(report *finding.Report) []string {
	var lines []string
	for _, f := range report.Findings {
		if strings.HasPrefix(f.Rule, "policy/") || strings.HasPrefix(f.Rule, "t/") {
			lines = append(lines, fmt.Sprintf("%d %s: %s", f.Location.Line, f.Rule, f.Message))
		}
	}
	return lines
}

const (
	nativeHeader = "package audit.rules.t.r\n"
	onePod       = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}]}}\n"
)

const variedTarget = `{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: prod}}}
--- {apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: shop}, spec: {hard: {cpu: 1}}}
--- {apiVersion: apps.kruise.io/v1alpha1, kind: SidecarSet, metadata: {name: mesh}, spec: {selector: {matchLabels: {app: web}}, containers: [{name: proxy, image: envoy, resources: {requests: {cpu: 100m}}}]}}
--- {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop}, spec: {replicas: 2, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: web, resources: {requests: {cpu: 1}}}]}}}}
--- {apiVersion: example.com/v1, kind: Lookalike, metadata: {name: x, namespace: odd}, spec: {template: {spec: {containers: [{name: c, image: i}]}}}}
--- {apiVersion: v1, kind: Pod, metadata: {name: hook, namespace: idle, annotations: {helm.sh/hook: test}}, spec: {containers: [{name: curl, image: curl}]}}
--- {apiVersion: batch/v1, kind: Job, metadata: {name: broken, namespace: odd}, spec: {template: {spec: {containers: 7}}}}
--- {apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {k: v}}
`

func TestLibrary(t *testing.T) {
	const imports = "import data.audit.lib.namespace\nimport data.audit.lib.place\nimport data.audit.lib.pod\n" +
		"import data.audit.lib.quota\nimport data.audit.lib.snapshots\nimport data.audit.lib.target\n"
	cases := []struct {
		phase, at, value string
		// want has "line value" for each input on which the value is defined.
		want []string
	}{
		{"object", "[]", `[input.metadata.namespace, input.data]`, []string{`8 ["default",{"k":"v"}]`}},
		{"object", "pod.at", `[[c.name, c.injected, pod.written(c).image] | some c in pod.containers]`,
			[]string{`4 [["proxy",true,"envoy"],["app",false,"web"]]`, `6 [["curl",false,"curl"]]`}},
		{"object", `place.below(pod.sidecars[0].at, ["image"])`, `[pod.sidecars[0].requests, pod.sidecars[0].sidecar_set]`, []string{`3 [{"cpu":"100m"},"mesh"]`}},
		{"object", "[]", `[pod.requests, pod.limits, pod.replicas, count(pod.spec.containers)]`,
			[]string{`4 [{"cpu":"1100m"},{},{"ceiling":2,"peak":3,"total":2},1]`, `6 [{},{},{"ceiling":1,"peak":1,"total":1},1]`}},
		{"object", "[]", `pod.sidecars == []`, []string{`4 false`, `6 true`}},
		{"namespace", "namespace.at", `[namespace.name, namespace.labels, namespace.complete, namespace.has_workloads, count(namespace.quotas), count(quota.usage), count(namespace.contributors)]`,
			[]string{`1 ["shop",{"tier":"prod"},true,true,1,1,1]`, `5 ["odd",{},false,true,0,0,0]`, `6 ["idle",{},true,true,0,0,1]`, `8 ["default",{},true,false,0,0,0]`}},
		{"namespace", "namespace.workloads[0].at", `[m["requests.cpu"] | some m in [namespace.total, namespace.peak, namespace.sidecars, namespace.workloads[0].sidecars]]`,
			[]string{`4 ["2200m","3300m","200m","200m"]`, "6 []"}},
		{"namespace", "quota.usage[0].at", `object.remove(quota.usage[0], ["at"])`,
			[]string{`2 {"ceiling":"2200m","hard":"1","key":"requests.cpu","peak":"3300m","quota":"q","total":"2200m"}`}},
		{"target", "target.namespaces.shop.at", `[object.keys(target.namespaces), target.complete, target.total["requests.cpu"], target.sidecars["requests.cpu"]]`,
			[]string{`1 [["default","idle","odd","shop"],false,"2200m","200m"]`}},
		{"target", `place.of(inventory.get("ConfigMap", "default", "c"), ["data"])`, `snapshots.unmet("OS.release.ID", "cos")`,
			[]string{`8 ["there is no snapshot to read OS.release.ID from"]`}},
	}
	tree, want := files{}, map[string][]string{}
	for i, c := range cases {
		tree[fmt.Sprintf("p/%d.rego", i)] = fmt.Sprintf("package audit.rules.t.r%d\n%s%s_findings contains {\"at\": %s, \"message\": json.marshal(%s)}", i, imports, c.phase, c.at, c.value)
		want[fmt.Sprint("t/r", i)] = c.want
	}
	enter(t, tree)
	got := map[string][]string{}
	for _, line := range said(auditWith(t, policy.Options{}, strings.ReplaceAll(variedTarget, "--- ", "---\n"))) {
		var number int
		var rule string
		if _, err := fmt.Sscan(line, &number, &rule); err != nil {
			t.Fatal(err)
		}
		_, message, _ := strings.Cut(line, ": ")
		rule = strings.TrimSuffix(rule, ":")
		got[rule] = append(got[rule], fmt.Sprint((number+1)/2, " ", message))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLibraryKnowsOfUnreadInput(t *testing.T) {
	enter(t, files{"p/r.rego": nativeHeader + `
namespace_findings contains {"at": data.audit.lib.namespace.at, "message": $"namespace {data.audit.lib.namespace.complete}"}
target_findings contains {"at": data.audit.lib.target.namespaces["default"].at, "message": $"target {data.audit.lib.target.complete}"}`})
	got := said(auditWith(t, policy.Options{}, onePod+"---\napiVersion: v1\nkind: Pod\nspec: [\n"))
	if diff := cmp.Diff([]string{"1 t/r: namespace false", "1 t/r: target false"}, got); diff != "" {
		t.Error(diff)
	}
}

// A copy of a built-in rule is a user's rule like any other, though it uses more than the stable library.
func TestCopyOfABuiltInRule(t *testing.T) {
	for _, id := range []string{"quota/exceeded", "sidecar/request-exceeds-limit", "sidecar/selector-matches-nothing"} {
		t.Run(id, func(t *testing.T) {
			name := strings.ReplaceAll(id, "-", "_")
			text, err := os.ReadFile(filepath.Join(testenv.Root(t), "policies", name+".rego"))
			if err != nil {
				t.Fatal(err)
			}
			enter(t, files{"p/r.rego": strings.Replace(string(text), "package audit.rules."+strings.ReplaceAll(name, "/", "."), nativeHeader, 1)})
			messages := map[string][]string{}
			for _, f := range auditWith(t, policy.Options{}, newEngine(t).rules[id].Example).Findings {
				messages[f.Rule] = append(messages[f.Rule], f.Location.String()+f.Message)
			}
			if diff := cmp.Diff(messages[id], messages["t/r"]); diff != "" || len(messages[id]) == 0 {
				t.Errorf("%d findings\n%s", len(messages[id]), diff)
			}
		})
	}
}

func TestBadPolicies(t *testing.T) {
	const (
		deny = "package main\ndeny contains \"x\"\n"
		body = `object_findings contains {"at": [], "message": "m"}`
	)
	meta := func(custom string) string { return "# METADATA\n# custom: " + custom + "\n" + nativeHeader }
	for _, c := range []struct{ rego, data, want string }{
		{rego: "", want: "p/r.rego:1: "},
		{rego: "package main\n\ndeny contains x if {\n\tx := \n}", want: "p/r.rego:5: rego_parse_error"},
		{rego: "package main\ndeny[x] { x := 1 }\n\nwarn[x] { x := ] }", want: "p/r.rego:4: rego_parse_error"},
		{rego: "package main\ndeny contains x", want: "p/r.rego:2: rego_unsafe_var_error"},
		{rego: deny + `warn contains quantity.calc(1, {})`, want: "p/r.rego:3: rego_type_error: quantity.calc"},
		{rego: deny + `warn contains data.audit.lib.place.of(1)`, want: "p/r.rego:3: rego_type_error"},
		{rego: deny + `warn(x) := x`, want: "p/r.rego:3: rego_type_error: warn is a function"},
		{rego: deny + `warn[x] if x := "m"`, want: "p/r.rego:3: rule is using 'if' keyword without 'contains' keyword"},
		{rego: deny + `warn contains http.send({}).body`, want: "p/r.rego:3: http.send is not available"},
		{rego: deny + `warn contains net.lookup_ip_addr("localhost")`, want: "p/r.rego:3: net.lookup_ip_addr is not available"},
		{rego: deny + `warn contains opa.runtime().env.HOME`, want: "p/r.rego:3: opa.runtime is not available"},
		{rego: deny + "f(x) := x\nwarn contains x if x := f({}) with f as http.send", want: "p/r.rego:4: "},
		{rego: deny + `warn contains data.audit.lib.pod.requests.cpu`, want: "p/r.rego:3: warn uses data.audit.lib.pod, which is defined only in object_findings"},
		{rego: nativeHeader + body + " if data.audit.lib.pods.containers", want: "p/r.rego:2: data.audit.lib.pods.containers is not defined"},
		{rego: nativeHeader + "import data.audit.lib.pod\n" + body + " if pod.contaners", want: `p/r.rego:3: data.audit.lib.pod.contaners is not defined; did you mean "containers"?`},
		{rego: nativeHeader + body + " if helper\nhelper := data.audit.lib.namespace.total", want: "p/r.rego:2: object_findings uses data.audit.lib.namespace"},
		{rego: nativeHeader + `object_findings[x] if x := 1`, want: "p/r.rego:2: object_findings must be a set"},
		{rego: meta("{level: eror}") + body, want: `p/r.rego:1: custom.level cannot be "eror"; did you mean "error"?`},
		{rego: meta("{kinds: [Deployment]}") + body, want: `p/r.rego:1: custom.kinds has "Deployment", which is no type`},
		{rego: meta("{needs: [apps/v1/Deployment]}") + body, want: `p/r.rego:1: custom.needs has "apps/v1/Deployment"`},
		{rego: meta("{kinds: Pod}") + body, want: `p/r.rego:1: custom.kinds must be a list`},
		{rego: meta("{level: error}") + `object_finding contains 1`, want: "p/r.rego:3: audit.rules.t.r has a rule's metadata, but none of"},
		{rego: "package audit.rules.quota.exceeded\n" + body, want: "p/r.rego:1: audit.rules.quota.exceeded is built in"},
		{rego: "package audit.rules.quota[\"exceeded-at-peak\"]\n" + body, want: "p/r.rego:1: the rule id quota/exceeded-at-peak belongs to"},
		{rego: "package audit.lib.mine\nx := 1", want: "p/r.rego:1: audit.lib is built in"},
		{rego: "package audit.phases.mine\nx := 1", want: "p/r.rego:1: audit.phases is built in"},
		{rego: "package audit\ncore.pod.own.x := 1", want: "p/r.rego:1: audit.core is built in"},
		{rego: "package main\ndenyAll contains 1", want: "no rule in p would run"},
		{rego: deny + strings.Repeat("#", policy.MaxFileSize), want: "cannot read p/r.rego: it is larger than 1 MiB"},
		{rego: deny, data: "audit: {lib: 1}", want: "d/a.yaml:1: data.audit is audit's own"},
		{rego: deny, data: "k: {x: 2}", want: "d/b.json:1: merge error: another file sets data.k.x too"},
		{rego: deny, data: "[1]", want: "d/a.yaml:1: a file at the top of the data must be a mapping"},
		{rego: deny, data: "a: 1\nb: [", want: "d/a.yaml:"},
		{rego: deny, data: "main: {deny: []}", want: "p/r.rego:2: rego_compile_error: conflicting rule for data path main/deny"},
	} {
		enter(t, files{"p/r.rego": c.rego, "d/a.yaml": c.data, "d/b.json": `{"k": {"x": 1}}`})
		_, err := New(Options{Policies: policy.Options{Paths: []string{"p"}, Data: []string{"d"}}})
		if err == nil || !strings.HasPrefix(filepath.ToSlash(err.Error()), c.want) {
			t.Errorf("%.200s\n got: %v\nwant: %s", c.rego, err, c.want)
		}
	}
}

func TestEveryPolicyPathIsUsed(t *testing.T) {
	enter(t, files{
		"p/r.rego": "package main\ndeny contains data.lib.x", "lib/l.rego": "package lib\nx := \"m\"",
		"idle/i.rego": "package idle\ndeny contains \"m\"", "none/README": "",
	})
	for other, want := range map[string]string{
		"lib": "<nil>", "p/r.rego": "<nil>", "idle": "no rule in idle would run", "none": "none holds no .rego file", "none/README": "none/README holds no",
	} {
		_, err := New(Options{Policies: policy.Options{Paths: []string{"p", "lib", other}}})
		if !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", other, err, want)
		}
	}
}

func TestFailureTouchesNothingElse(t *testing.T) {
	for body, want := range map[string]string{
		`contains 1 if to_number(input.kind)`:             "p/bad.rego:2: to_number: ",
		`contains {"message": "m"}`:                       `a finding is malformed: it needs "at" and "message"`,
		`contains "m"`:                                    "a finding is malformed: expected object, got string",
		`contains {"at": {"object": 99}, "message": "m"}`: "there is no object with id 99",
		`contains {"at": [], "message": "m", "related": [{"location": {"object": 9}}]}`: "there is no object with id 9",
		`:= true`: "object_findings is not a set",
		"contains x\nx := 1 if input.kind\nx := 2 if input.kind": "produced conflicting values",
	} {
		enter(t, files{
			"p/bad.rego":  "package acme.bad_rule\nobject_findings " + body,
			"p/good.rego": nativeHeader + `object_findings contains {"at": ["spec", "containers", -1, 5], "message": "fine"}`,
		})
		report := auditWith(t, policy.Options{}, onePod)
		got := strings.Join(said(report), "\n")
		if !strings.Contains(got, "1 policy/evaluation-failed: policy/acme/bad-rule could not be evaluated for Pod/default/a: ") ||
			!strings.Contains(got, want) || !strings.Contains(got, "t/r: fine") || !report.Reservations[0].Complete {
			t.Errorf("%s\n got: %s\nwant: %s\ncomplete: %t", body, got, want, report.Reservations[0].Complete)
		}
	}
}

func TestWalkThroughOfTheManual(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "policies.md"))
	if err != nil {
		t.Fatal(err)
	}
	tree := files{}
	for _, part := range strings.Split(string(page), "Write `")[1:] {
		name, _, _ := strings.Cut(part, "`")
		_, part, _ = strings.Cut(part, "```rego\n")
		tree[name], _, _ = strings.Cut(part, "```\n")
	}
	enter(t, tree)
	report, err := Test(t.Context(), TestOptions{Policies: policy.Options{Paths: []string{"policy"}}, Coverage: true})
	if err != nil {
		t.Fatal(err)
	}
	if len(report.Tests) != 2 || report.Tests[0].Status != policy.Passed || report.Tests[1].Status != policy.Passed ||
		len(report.Coverage) != 1 || len(report.Coverage[0].Missed) > 0 {
		t.Errorf("%+v", report)
	}
}
