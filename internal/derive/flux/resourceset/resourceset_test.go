package resourceset

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel/worker"
)

func TestMain(m *testing.M) {
	worker.Serve(Task())
	m.Run()
}

// header takes the first four lines of a file.
const header = "apiVersion: fluxcd.controlplane.io/v1\nkind: ResourceSet\nmetadata: {name: apps, namespace: ops}\nspec:"

// expand follows a set with the given spec, which other documents may follow.
func expand(t *testing.T, spec string) derive.Result {
	t.Helper()
	in := document.Read("set.yaml", []byte(header+spec))
	if len(in.Problems) > 0 {
		t.Fatal(in.Problems)
	}
	outcome, err := derive.Run(t.Context(), []derive.Deriver{&Deriver{IsWhole: true}}, derive.Start{Objects: in.Objects})
	if err != nil {
		t.Fatal(err)
	}
	return outcome.Results[0]
}

func provider(name, labels, spec string) string {
	return fmt.Sprintf("\n---\n{apiVersion: fluxcd.controlplane.io/v1, kind: ResourceSetInputProvider, metadata: {name: %s, namespace: ops, labels: {%s}}, spec: {%s}}", name, labels, spec)
}

// configMap is a resourcesTemplate of one ConfigMap.
func configMap(name, data string) string {
	return fmt.Sprintf("\n  resourcesTemplate: |\n    apiVersion: v1\n    kind: ConfigMap\n    metadata:\n      name: %s\n    data:\n      a: %s", name, data)
}

func TestWhatASetGives(t *testing.T) {
	for name, test := range map[string]struct{ spec, want string }{
		"no inputs": {configMap("once", "b"), `once {"a":"b"}`},
		"inline, then providers by name, each once": {`
  inputs: [{name: inline}]
  inputsFrom: [{name: z}, {selector: {matchExpressions: [{key: tier, operator: Exists}]}}]` +
			configMap("<< inputs.name >>", "<< inputs.provider.kind >>/<< inputs.provider.name >>") +
			provider("z", "tier: a", "type: Static, defaultValues: {name: last}") +
			provider("m", "tier: b", "type: Static, defaultValues: {name: middle}") +
			provider("other", "", "type: GitHubBranch"),
			`inline {"a":"ResourceSet/apps"}; middle {"a":"ResourceSetInputProvider/m"}; last {"a":"ResourceSetInputProvider/z"}`},
		"a selector that matches nothing": {"\n  inputsFrom: [{selector: {matchLabels: {a: b}}}]" + configMap("<< inputs.name >>", "b"), ""},
		"a provider with no values":       {"\n  inputsFrom: [{name: p}]" + configMap("<< inputs.provider.name >>", "b") + provider("p", "", "type: Static"), `p {"a":"b"}`},
		"whole numbers stay whole":        {"\n  inputs: [{size: 10000000}]" + configMap("<< if eq inputs.size 10000000 >>x<< end >>", "v<< inputs.size >>"), `x {"a":"v10000000"}`},
		"functions": {"\n  inputs: [{branch: Fix/Crème Brûlée, m: {z: 1, b: 2}}]" + configMap("<< slugify inputs.branch >>", `<< keys inputs.m | join "" >>
      << toYaml inputs.m | nindent 2 >>`), `fix-creme-brulee {"a":"bz","b":2,"z":1}`},
		"the first of an identity, unless it is disabled": {`
  inputs: [{mode: disabled, v: a}, {mode: enabled, v: b}, {mode: enabled, v: c}]
  resources:
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: x, annotations: {fluxcd.controlplane.io/reconcile: << inputs.mode >>}}, data: {a: << inputs.v >>}}` +
			configMap("x", "later"), `x {"a":"b"}`},
		"steps, lists and empty documents": {`
  steps:
    - {name: one, resources: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {}}]}
    - name: two
      resourcesTemplate: |
        ---
        # nothing
        ---
        {apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {}}]}
        ---
        {apiVersion: v1, kind: ConfigMap, data: {}}`, "a {}; b {}"},
	} {
		t.Run(name, func(t *testing.T) {
			result := expand(t, test.spec)
			var got []string
			for _, o := range result.Objects {
				got = append(got, o.Name+" "+o.Value.Get("data").String())
			}
			if diff := cmp.Diff(test.want, strings.Join(got, "; ")); diff != "" || len(result.Problems)+len(result.Gaps) > 0 {
				t.Errorf("%s%+v", diff, result.Gaps)
			}
		})
	}
}

func TestEachInputHasItsOwnIDAndEachObjectItsOwner(t *testing.T) {
	result := expand(t, "\n  commonMetadata: {labels: {team: a}}\n  inputs: [{}, {}, {id: mine}]"+configMap("x<< inputs.id >>", "b"))
	if len(result.Objects) != 3 || result.Objects[2].Name != "xmine" {
		t.Fatalf("%+v", result)
	}
	const want = `{"team":"a","resourceset.fluxcd.controlplane.io/name":"apps","resourceset.fluxcd.controlplane.io/namespace":"ops"}`
	if got := result.Objects[0].Value.Get("metadata", "labels").String(); got != want {
		t.Error(got)
	}
}

func TestWhyASetGivesNothing(t *testing.T) {
	const failed, notFollowed = manifest.RuleBuildFailed, toolkit.RuleNotFollowed
	for name, test := range map[string]struct{ spec, rule, want string }{
		"a missing key":    {"\n  inputs: [{a: b}, {}]" + configMap("x", "<< inputs.a >>"), failed, `set.yaml:12: at <inputs>: map has no entry for key "a", for spec.inputs[1]`},
		"in a resource":    {"\n  resources:\n    - kind: ConfigMap\n      data:\n        a: << nope >>", failed, `set.yaml:8: function "nope" not defined`},
		"the environment":  {configMap("x", `<< env "HOME" >>`), failed, `function "env" not defined`},
		"no YAML":          {"\n  inputs: [{a: 'b: c'}]" + configMap("x", "<< inputs.a >>"), failed, "set.yaml:12: what it gives cannot be read"},
		"no kind":          {"\n  resourcesTemplate: 'a: b'", failed, "set.yaml:5: it gives a document with no kind"},
		"a wrong type":     {"\n  inputs: {a: b}", failed, "set.yaml:5: spec.inputs is a mapping, not a list"},
		"steps and more":   {"\n  steps: [{name: a}]" + configMap("x", "b"), failed, "steps beside resources"},
		"an empty step":    {"\n  steps: [{name: a}]", failed, `the step "a" has neither`},
		"two steps":        {"\n  steps: [{name: a, resources: &r [{apiVersion: v1, kind: Pod, metadata: {name: x}}]}, {name: b, resources: *r}]", failed, `"a" and "b" both give Pod/x`},
		"a huge list":      {configMap("x", "<< until 1000000000 | len >>"), failed, "more than"},
		"endless text":     {configMap("x", `<< range 1000000000 >><< repeat 100000 "x" >><< end >>`), failed, "more than 64 MiB"},
		"recursion":        {configMap("x", `<< define "a" >><< template "a" >><< end >><< template "a" >>`), failed, "maximum template depth"},
		"too many objects": {"\n  resourcesTemplate: |\n    <<- range 10001 >>\n    ---\n    {apiVersion: v1, kind: Pod, metadata: {name: p<< . >>}}\n    <<- end >>", failed, "more than 10000 objects"},
		"a bad copyFrom":   {"\n  resources: [{apiVersion: v1, kind: Secret, metadata: {name: x, annotations: {fluxcd.controlplane.io/copyFrom: x}}}]", failed, "is not NAMESPACE/NAME"},
		"a bad selector":   {"\n  inputsFrom: [{selector: {matchExpressions: [{key: a, operator: Is}]}}]", toolkit.RuleInvalidObject, `"Is" is not a valid`},
		"a live provider":  {"\n  inputsFrom: [{name: p}]" + provider("p", "", "type: GitHubBranch"), notFollowed, `whose type is "GitHubBranch"`},
		"no provider":      {"\n  inputsFrom: [{name: p}]", notFollowed, "ResourceSetInputProvider/ops/p is not in the target"},
		"permutations":     {"\n  inputStrategy: {name: Permute}", notFollowed, `"Permute"`},
		"an unknown input": {"\n  inputs: [{doc: '${DOC}'}]" + configMap("x", "<< mustFromJson inputs.doc >>"), notFollowed, "spec.inputs[0].doc is not known"},
	} {
		t.Run(name, func(t *testing.T) {
			result := expand(t, test.spec)
			if len(result.Problems) != 1 || len(result.Gaps) != 1 || len(result.Objects) > 0 {
				t.Fatalf("%+v", result)
			}
			p := result.Problems[0]
			if p.Rule != test.rule || !strings.Contains(p.Message, test.want) || p.Digest == "" || p.Rule == failed && p.Location.Line != 3 {
				t.Errorf("%s at %s: %s", p.Rule, p.Location, p.Message)
			}
		})
	}
}

func TestAnUnknownInputThatIsNotPassedOnLeavesAGap(t *testing.T) {
	for use, want := range map[string]int{"<< inputs.size | int >>": 1, "<< inputs.size >>": 0, "<< inputs.size | b64enc >>": 0, "b": 0} {
		result := expand(t, "\n  inputs: [{size: '${N}'}]"+configMap("x", use))
		if len(result.Gaps) != want || len(result.Objects) != 1 {
			t.Errorf("%s: %+v", use, result)
		}
	}
}

func TestTheNamespacesThatASetCouldName(t *testing.T) {
	for templates, want := range map[string]string{
		`resourcesTemplate: "metadata:\n  namespace: pr-<< inputs.id | quote >> # why\nspec: {targetNamespace: 'shop', x: y}"`: `pr-.*|shop`,
		`resourcesTemplate: 'namespace: a-<< if inputs.x >>b<< else >>c<< end >>-d'`:                                           `a-.*-d`,
		`resourcesTemplate: '{"namespace": "${TEAM}-web", "storageNamespace": "x"}'`:                                           `.*-web`,
		`steps: [{name: a, resources: [{metadata: {namespace: << inputs.team >>-web}}]}]`:                                      `.*-web`,
		`resources: [{kind: Namespace}]`: `.*`,
	} {
		result := expand(t, "\n  inputsFrom: [{name: absent}]\n  "+templates)
		if got := result.Gaps[0].Pattern.String(); got != "^(?:"+want+")$" {
			t.Errorf("%s: %s", templates, got)
		}
	}
}

func TestAFieldIsLocatedInItsTemplate(t *testing.T) {
	result := expand(t, `
  inputs: [{names: [a, b], size: {cpu: 1, memory: 2}}]
  resources:
    - kind: Pod
      apiVersion: v1
      metadata: {name: p}
      spec:
        size: << toJson inputs.size >>
  resourcesTemplate: |
    <<- range inputs.names >>
    ---
    apiVersion: v1 # é
    kind: Pod
    metadata:
      name: << . >>
    spec:
      <<- if false >>
      unused: 1
      <<- end >>
      size:
        <<- toYaml inputs.size | nindent 4 >>
      last: 1
    <<- end >>
    ---
    {apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {password: hunter2}}`)
	for _, test := range []struct {
		object int
		path   manifest.Path
		line   int
	}{
		{0, manifest.Path{"spec", "size", "memory"}, 11}, {0, manifest.Path{"kind"}, 7},
		{1, manifest.Path{"metadata", "name"}, 18}, {2, manifest.Path{"metadata", "name"}, 18},
		{2, manifest.Path{"spec", "size", "memory"}, 24}, {2, manifest.Path{"spec", "last"}, 25}, {3, manifest.Path{"kind"}, 28},
	} {
		at := result.Objects[test.object].Origin.Locate(manifest.Spot{Path: test.path})
		if at.Line != test.line || strings.Contains(at.Excerpt, "hunter2") {
			t.Errorf("%s of object %d is at %s: %s", test.path, test.object, at, at.Excerpt)
		}
	}
}

func TestCopies(t *testing.T) {
	result := expand(t, `
  inputs: [{kind: ConfigMap, from: sizes}, {kind: Secret, from: login}, {kind: ConfigMap, from: absent}]
  resources:
    - {apiVersion: v1, kind: << inputs.kind >>, metadata: {name: << inputs.from >>, namespace: shop, annotations: {fluxcd.controlplane.io/copyFrom: ops/<< inputs.from >>}}, data: {own: eA==}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: sizes, namespace: ops}, data: {cpu: 1m}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: ops}, stringData: {user: me}}`)
	var got []string
	for _, o := range result.Objects {
		data := toolkit.DataOf(o)
		got = append(got, fmt.Sprint(o.Name, " unseen:", data.IsUnseen))
		for _, s := range data.Settings {
			got = append(got, fmt.Sprint(s.Key, "=", s.Text, " line ", s.At.Locate().Line))
		}
	}
	want := []string{"sizes unseen:false", "cpu=1m line 9", "login unseen:false", "own=x line 7", "user=me line 11", "absent unseen:true"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
