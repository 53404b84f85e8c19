package engine

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/builtins"
	"github.com/manifest-audit/audit/internal/engine/policy"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/test/testenv"
)

func link(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Skipf("no symbolic links: %v", err)
	}
}

func TestPolicyReachesNothingOutside(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a schema was fetched") }))
	defer server.Close()
	enter(t, files{"p/sub/own.json": `"own"`, "outside.json": `{"const": "leaked"}`})
	link(t, "../outside.json", "p/link.json")
	outside, _ := filepath.Abs("outside.json")
	outside = filepath.ToSlash(outside)
	for value, want := range map[string]string{
		`parse_config_file("sub/../sub/own.json")`:                                             "policy/main/deny: \"own\"",
		`parse_config_file("../outside.json")`:                                                 "outside the policy directory",
		`parse_config_file("../missing.json")`:                                                 "outside the policy directory",
		`json.match_schema({}, {"$ref": "#"})`:                                                 "refers to itself",
		`parse_config_file("link.json")`:                                                       "outside the policy directory",
		`parse_combined_config_files(["` + outside + `"])`:                                     "outside the policy directory",
		`json.match_schema({}, {"$ref": "file://` + outside + `"})`:                            "a schema cannot refer to a file",
		`json.match_schema({}, json.marshal({"allOf": [{"$ref": "FILE://` + outside + `"}]}))`: "a schema cannot refer to a file",
		`json.verify_schema({"$id": "file://` + outside + `/..", "$ref": "outside.json"})`:     "a schema cannot refer to a file",
		`json.match_schema({}, {"$ref": "` + outside + `"})`:                                   "policy/evaluation-error",
		`json.match_schema({}, {"$ref": "` + server.URL + `/s.json"})`:                         "remote reference loading disabled",
		`json.verify_schema({"$ref": "` + server.URL + `/s.json"})`:                            "remote reference loading disabled",
	} {
		if err := os.WriteFile("p/r.rego", []byte("package main\ndeny contains json.marshal("+value+")"), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(said(auditWith(t, policy.Options{}, onePod)), "\n"); !strings.Contains(got, want) || strings.Contains(got, "leaked") {
			t.Errorf("%s\n got: %s\nwant: %s", value, got, want)
		}
	}
}

func TestLinksStayWithinThePolicyDirectory(t *testing.T) {
	for target, want := range map[string]string{
		"../other/o.rego": "is a link that leads out of p", "../other": "is a link that leads out of p", "gone.rego": "cannot read",
		"r.rego": "<nil>", ".": "<nil>",
	} {
		enter(t, files{"p/r.rego": "package main\ndefault x := \"m\"\ndeny contains x", "other/o.rego": "package other"})
		link(t, target, "p/link.rego")
		if _, err := New(Options{Policies: policy.Options{Paths: []string{"p"}}}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", target, err, want)
		}
	}
}

// New builtins of OPA's that depend on the world outside must be looked at before a policy may call them.
func TestNondeterministicBuiltinsAreKnown(t *testing.T) {
	var got []string
	for _, b := range capabilities().Builtins {
		if b.Nondeterministic {
			got = append(got, b.Name)
		}
	}
	want := []string{
		"io.jwt.decode_verify", "io.jwt.encode_sign", "io.jwt.encode_sign_raw", "json.match_schema", "json.verify_schema",
		"rand.intn", "time.now_ns", "uuid.rfc4122",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

const endless = `if { some a in numbers.range(1, 5000); some b in numbers.range(1, 5000); some c in numbers.range(1, 5000); a + b + c < 0 }`

func manyPods() string {
	var pods []string
	for i := range 50 {
		pods = append(pods, strings.Replace(onePod, "name: a", fmt.Sprint("name: p", i), 1))
	}
	return strings.Join(pods, "---\n")
}

func TestRuleThatTimesOutIsNotRunAgain(t *testing.T) {
	enter(t, files{"p/r.rego": nativeHeader + "object_findings contains 1 " + endless, "p/main.rego": `package main
deny contains "last" if input.metadata.name == "p49"`})
	report := auditWith(t, policy.Options{Timeout: time.Second}, manyPods())
	want := []string{
		"1 policy/limit-exceeded: t/r passed the time limit of 1s on Pod/default/p0; it was not run on anything after that",
		"99 policy/main/deny: last",
	}
	if diff := cmp.Diff(want, said(report)); diff != "" || !report.Reservations[0].Complete {
		t.Errorf("complete: %t\n%s", report.Reservations[0].Complete, diff)
	}
}

func TestTimeoutsAreBounded(t *testing.T) {
	tree := files{}
	for i := range 20 {
		tree[fmt.Sprintf("p/%d.rego", i)] = fmt.Sprintf("package main\ndeny_%d contains 1 %s", i, endless)
	}
	enter(t, tree)
	got := said(auditWith(t, policy.Options{Timeout: time.Millisecond}, manyPods()))
	if len(got) != policy.MaxStops || !strings.Contains(strings.Join(got, "\n"), "no rule of yours was run after that") {
		t.Errorf("got %q", got)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	enter(t, files{"p/r.rego": `package main
deny contains "x" if {
	block := sprintf("%0999999d", [1])
	count([concat("", [block, format_int(i, 10)]) | some i in numbers.range(1, 1500)]) < 0
}`})
	want := []string{"1 policy/limit-exceeded: policy/main/deny passed the memory limit of 256 MiB on Pod/default/a; it was not run on anything after that"}
	if diff := cmp.Diff(want, said(auditWith(t, policy.Options{Timeout: time.Minute}, onePod))); diff != "" {
		t.Error(diff)
	}
}

func TestErrorsQuoteNoSecret(t *testing.T) {
	enter(t, files{"p/r.rego": `package main
deny contains "x" if to_number(base64.decode(input.data.pin))
warn contains "x" if { input.kind == "Pod"; to_number(base64.decode(inventory.get("Secret", "default", "s").data.password)) }
deny_conflict := [input.data.pin]
deny_conflict := [input.data.password]
violation contains "x" if { input.kind == "Pod"; to_number("public") }`})
	got := said(auditWith(t, policy.Options{}, onePod+"---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {pin: eHE=, password: aHVudGVyMg==}}"))
	if all := strings.Join(got, "\n"); len(got) != 4 || strings.Contains(all, "eHE=") || strings.Contains(all, "xq") || strings.Contains(all, "hunter2") || !strings.Contains(all, "public") {
		t.Errorf("got %q", got)
	}
}

// The engine would report a panic as a failed rule, but a builtin should know its own arguments better.
func TestBuiltinsSurviveAnyArgument(t *testing.T) {
	testenv.Long(t)
	var values []*ast.Term
	for _, text := range []string{
		`null`, `true`, `0`, `1`, `3`, `-1`, `0.5`, `1e400`, `9223372036854775807`, `-9223372036854775808`, `""`, `"1"`, `"all"`, `"Pod"`, `"shop"`,
		`"yaml"`, `"1e999999999"`, `"(("`, `"a.b.c"`, `[]`, `[null]`, `[[]]`, `[[], []]`, `[[1]]`, `[[1, {}]]`, `[{}]`, `[-1, "a"]`, `[[null, null]]`, `set()`, `{}`,
		`{"cpu": null}`, `{"cpu": "-1"}`, `{1: 2}`, `{"object": null}`, `{"object": 0}`, `{"object": 3, "path": [-1]}`, `{"object": 99, "path": ["spec"]}`,
		`{"_audit": {"id": -1}}`, `{"builtin": "x"}`, `{"text": "{}"}`, `[{"role": "x", "requests": null}]`, `{"matchExpressions": [{}]}`,
	} {
		values = append(values, ast.MustParseTerm(text))
	}
	r, err := newEngine(t).run(t.Context(), Target{Input: document.Read("in.yaml", []byte(strings.ReplaceAll(variedTarget, "--- ", "---\n")+"---"+twoKubelets))}, false)
	if err != nil {
		t.Fatal(err)
	}
	ctx := topdown.BuiltinContext{Context: r.env.Attach(t.Context())}
	random := rand.New(rand.NewPCG(1, 2))
	for _, b := range builtins.All() {
		args := make([]*ast.Term, b.Decl.Decl.Arity())
		func() {
			defer func() {
				if cause := recover(); cause != nil {
					t.Errorf("%s%v: %v", b.Decl.Name, args, cause)
				}
			}()
			for range 1 + 1000*len(args)*len(args) {
				for i := range args {
					args[i] = values[random.IntN(len(values))]
				}
				_ = b.Func(ctx, args, func(*ast.Term) error { return nil }) // An error is a right answer.
			}
		}()
	}
}

func FuzzPolicy(f *testing.F) {
	f.Add("package main\ndeny[x] { x := input.kind }\nexception[[\"\"]] { true }")
	f.Add("# METADATA\n# custom: {level: note, kinds: [Pod]}\n" + nativeHeader + `object_findings contains {"at": {"object": 0, "offset": -1, "length": 9}, "message": "m"}`)
	f.Add("package main\nwarn contains {\"msg\": \"m\", \"_loc\": {\"file\": \"f\"}}\ntest_a[k] if { some k in [1] }\ntest_b if true else := false\ntest_b := 1")
	e, path := newEngine(f), filepath.Join(f.TempDir(), "r.rego")
	f.Fuzz(func(t *testing.T, text string) {
		err := os.WriteFile(path, []byte(text), 0o644)
		if err != nil {
			t.Fatal(err)
		}
		opts := policy.Options{Paths: []string{path}, AllNamespaces: true, Timeout: 100 * time.Millisecond}
		if e.user, err = e.loadPolicies(opts, policy.Host{Tests: true}); err != nil {
			return
		}
		for _, test := range e.user.Tests {
			e.runTest(t.Context(), test, false, nil)
		}
		report, err := e.Audit(t.Context(), Target{Input: document.Read("in.yaml", []byte(onePod))})
		if err != nil || !report.Reservations[0].Complete {
			t.Fatalf("a policy that loads broke the audit: %v", err)
		}
	})
}
