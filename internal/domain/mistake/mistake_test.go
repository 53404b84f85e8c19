package mistake

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/manifest/shape"
	"github.com/manifest-audit/audit/rego"
)

// example is a text and the mistakes that it has, as summary writes them.
type example struct{ name, text, want string }

func object(apiVersion, kind, rest string) string {
	return fmt.Sprintf("---\n{apiVersion: %q, kind: %q, metadata: {name: a, namespace: shop}, %s}\n", apiVersion, kind, rest)
}

func deployment(pod string) string {
	return object("apps/v1", "Deployment", "spec: {template: {spec: {"+pod+"}}}")
}

func crd(group, kind, versions string) string {
	return fmt.Sprintf("---\n{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %s.%s}, "+
		"spec: {group: %[2]s, names: {kind: %[1]s}, versions: [%[3]s]}}\n", kind, group, versions)
}

// version1 is a version of a CRD whose spec has these properties.
func version1(properties string) string {
	return "{name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {" + properties + "}}}}}}"
}

// find judges a text for Kubernetes 1.minor. flag, unless it is nil, is called for each object first.
func find(t *testing.T, text string, minor int, flag func(*manifest.Object)) []Mistake {
	t.Helper()
	in := document.Read("in.yaml", []byte(text))
	if len(in.Objects) == 0 {
		t.Fatalf("no object in %s: %v", text, in.Problems)
	}
	for _, o := range in.Objects {
		if flag != nil {
			flag(o)
		}
	}
	shapeOf := func(typ string) (*shape.Shape, error) {
		folder, err := fs.Sub(rego.Files, "shapes")
		if err != nil {
			return nil, err
		}
		shapes, err := shape.Load(folder)
		if err != nil {
			return nil, err
		}
		return shapes.Of(typ)
	}
	inv, _ := inventory.New(in.Objects, "default")
	found, err := Find(Target{Inventory: inv, Minor: func() int { return minor }, Shape: shapeOf}, 2)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// summary gives each mistake's rule, its place, after ">" what was meant, and after "!" each namespace that it marks.
func summary(found []Mistake) string {
	var lines []string
	for _, m := range found {
		line := strings.TrimPrefix(m.Rule, "input/") + " " + m.At.Path.String()
		if m.Meant != nil {
			line += " > " + m.Meant.String()
		}
		if _, advice, has := strings.Cut(m.Message, "; write "); has {
			line += " > " + advice
		}
		parts := []string{strings.ReplaceAll(line, "spec.template.spec", "POD")}
		for _, namespace := range m.Marks {
			if namespace == EveryNamespace {
				namespace = "*"
			}
			parts = append(parts, namespace)
		}
		lines = append(lines, strings.Join(parts, " !"))
	}
	return strings.Join(lines, "; ")
}

func checkExamples(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			if diff := cmp.Diff(e.want, summary(find(t, e.text, 34, nil))); diff != "" {
				t.Errorf("%s(-want +got)\n%s", e.text, diff)
			}
		})
	}
}

func TestWhatIsNotJudged(t *testing.T) {
	text := deployment("Containers: []") + object("v1", "Deployment", "spec: {}") + "---\n{apiVersion: v1, kind: Pod, metadata: {namespace: Shop}}"
	if found := find(t, text, 34, nil); len(found) != 4 {
		t.Fatalf("got %s, want four mistakes", summary(found))
	}
	for name, flag := range map[string]func(*manifest.Object){
		"a snapshot":        func(o *manifest.Object) { o.Snapshot = true },
		"local config":      func(o *manifest.Object) { o.LocalConfig = true },
		"what may be patch": func(o *manifest.Object) { o.MayBePatch = true },
		"what kro creates": func(o *manifest.Object) {
			o.Derivation = manifest.Derivation{Parent: &manifest.Object{}, How: manifest.Created}
		},
	} {
		if found := find(t, text, 34, flag); len(found) > 0 {
			t.Errorf("%s is judged: %s", name, summary(found))
		}
	}
	checkExamples(t, []example{
		{"two objects merged", "apiVersion: v1\nkind: ConfigMap\ndata: {}\napiVersion: v1\nkind: Service\nmetadata: {name: a}\n", ""},
		{"a variable for the version", object("apps/${VERSION}", "Deployment", "Spec: {}"), ""},
		{"a template action for the kind", object("v1", "{{ .Kind }}", "spec: {}"), ""},
	})
}

func TestASlipInARemoteObjectIsAnErrorOnlyIfItMarks(t *testing.T) {
	text := deployment("containers: [{imagePullpolicy: Always, resource: {}}]")
	got := summary(find(t, text, 34, func(o *manifest.Object) { o.Remote = true }))
	want := "unknown-field POD.containers[0].imagePullpolicy > POD.containers[0].imagePullPolicy; " +
		"misspelt-field POD.containers[0].resource > POD.containers[0].resources !shop"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWhatCostsNothingMarksNothing(t *testing.T) {
	slip := object("apps/v1", "Deployment", "spec: {Replicas: 2}")
	const want = "misspelt-field spec.Replicas > spec.replicas"
	if got := summary(find(t, slip+deployment(""), 34, nil)); got != want {
		t.Errorf("a replaced copy gives %q", got)
	}
	if got := summary(find(t, slip, 34, func(o *manifest.Object) { o.IdleHook = true })); got != want {
		t.Errorf("a test hook gives %q", got)
	}
}

func TestNoValueOfASecretIsShown(t *testing.T) {
	const marker = "hunter2"
	for _, text := range []string{
		object("v1", "Secret", "stringdata: {password: hunter2}, password: hunter2"),
		object("v1", "Secret", "stringData: null, password: hunter2"),
		object("v1", "secret", "data: {password: hunter2}"),
		object("v1", "Secret", "namespace: hunter2"),
		"{apiVersion: v1, kind: Secret, Metadata: {namespace: hunter2}}",
	} {
		found := find(t, text, 34, nil)
		if len(found) == 0 {
			t.Errorf("no mistake in %s", text)
		}
		for _, m := range found {
			if shown := fmt.Sprint(m.Message, m.Help, m.Hint, m.Marks); strings.Contains(shown, marker) {
				t.Errorf("%s gives %s", text, shown)
			}
		}
	}
}

func TestNames(t *testing.T) {
	in := func(namespace string) string {
		return fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: b, namespace: %q}}\n", namespace)
	}
	examples := []example{
		{"another case", in("shop") + in("Shop"), "invalid-metadata metadata.namespace !Shop !shop"},
		{"a blank", in("shop") + in("shop "), "invalid-metadata metadata.namespace !shop  !shop"},
		{"no row to mark", in("Shop"), "invalid-metadata metadata.namespace !*"},
		{"too long", in(strings.Repeat("a", 64)), "invalid-metadata metadata.namespace !*"},
		{"digits", in("123"), ""},
		{"a variable, which the inventory reports", in("${NAMESPACE}"), ""},
		{"a Namespace", in("shop") + "---\n{apiVersion: v1, kind: Namespace, metadata: {name: Shop}}", "invalid-metadata metadata.name !shop"},
		{"cluster-scoped", "{apiVersion: v1, kind: Node, metadata: {name: a, namespace: A_b}}", ""},
		{"cluster-scoped by its name", "{apiVersion: example.com/v1, kind: ClusterIssuer, metadata: {name: a, namespace: A_b}}", ""},
		{"no name", "{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: ''}}", "invalid-metadata kind > metadata.name"},
		{"generateName", "{apiVersion: v1, kind: Pod, metadata: {generateName: a-}}", ""},
		{"no name of an unknown kind", "{apiVersion: example.com/v1, kind: Pod, spec: {}}", ""},
		{"no name of ours or AICR's", "{apiVersion: audit.k8s.local/v1alpha1, kind: Constraints}\n---\n{apiVersion: aicr.run/v1, kind: RecipeResult}", ""},
		{"a misspelt name", "{apiVersion: v1, kind: Pod, metadata: {Name: a}}", "misspelt-field metadata.Name > metadata.name"},
		{"a misspelt name with no schema", "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {Name: a}}", "invalid-metadata kind > metadata.name !default"},
	}
	for _, placeholder := range []string{"{{ ns }}", "$(ns)", "<ns>", "%ns%", "@ns@", "__ns__", "$NAMESPACE"} {
		examples = append(examples, example{placeholder, in(placeholder), "unresolved-value metadata.namespace !*"})
	}
	checkExamples(t, examples)
}

func TestObjectsThatAreNotUnderstood(t *testing.T) {
	template := func(objects string) string {
		return object("template.openshift.io/v1", "Template", "objects: ["+objects+"]")
	}
	checkExamples(t, []example{
		{"in v1", object("v1", "BuildConfig", "spec: {}"), "not-audited kind !shop"},
		{"in a built-in group", object("apps/v1", "Rollout", "spec: {}"), "not-audited kind !shop"},
		{"in ours", object("audit.k8s.local/v1alpha1", "Budget", "spec: {}"), "not-audited kind !shop"},
		{"with no name", "{apiVersion: v1, kind: Config, metadata: {}}", ""},
		{"in no group", object("v1alpha1", "Machine", "spec: {}"), ""},
		{"with its CRD", crd("storage.k8s.io", "Pool", version1("")) + object("storage.k8s.io/v1", "Pool", "spec: {}"), ""},
		{
			"a Template",
			template("{kind: Job, metadata: {namespace: blog}}, {kind: Pod, metadata: {namespace: '${NS}'}}, {kind: Role, metadata: {namespace: wiki}}"),
			"not-audited kind !blog !shop",
		},
		{"a Template with nothing counted", template("{kind: Route}"), ""},
		{"a hierarchical quota", object("hnc.x-k8s.io/v1alpha2", "HierarchicalResourceQuota", "spec: {}"), "not-audited kind"},
		{"AICR's, with constraints", object("aicr.run/v1", "Validation", "spec: {constraints: []}"), "not-audited kind"},
		{"AICR's, without", object("aicr.run/v1", "ComponentRegistry", "spec: {}"), ""},
	})
}
