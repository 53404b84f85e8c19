package expand_test

import (
	"slices"
	"testing"

	"github.com/manifest-audit/audit/internal/domain/graph/expand"
	. "github.com/manifest-audit/audit/internal/domain/graph/graphtest" //nolint:revive // The seeds are unreadable otherwise.
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

// seeds have every body and modifier between them.
func seeds() []string {
	child := Config("a", "$${time.now() - timestamp(0) > duration('1h')}${plain.a}", include("$${true}")) + "," + Node("e", "forEach: {i: '$${[1]}'}", "def: {}")
	return []string{
		R("types: {T: {a: 'integer | default=1'}}, spec: {l: '[]T | maxItems=2'}, status: {a: '${size(a)}', conditions: []}",
			Named("a", "${string(i.a)}", "v1 Pod", "", each("${schema.spec.l}"), "readyWhen: ['${true}']")) + Instance("l: [{}]"),
		G(plain, reads("r", "v1 Pod", "selector: {matchLabels: {a: b}}"), Node("g", "graph: {nodes: ["+Config("a", "${r[0].kind}", include("${plain.a > 0}"))+"]}"),
			Node("p", "patch: "+Object("v1 Pod", "name: '${g.a.kind}'", ""))),
		X(plain, Node("m", "metric: {name: a, value: 1}"), Node("w", "watch: {apiVersion: v1, kind: Pod, selector: {a: b}}"),
			Config("f", "x", "finalizes: c", "lifecycle: {apply: Force}", "propagateWhen: ['${w.ready()}']"),
			Template("c", "experimental.kro.run/v1alpha1 Graph", "spec: {nodes: ["+child+"]}")),
	}
}

// survive expands the objects, and checks that each problem and gap can be shown.
func survive(t *testing.T, objects []*manifest.Object) {
	t.Helper()
	inv, _ := inventory.New(objects, "default")
	result := expand.Run(t.Context(), inv, 1)
	for _, problem := range result.Problems {
		if problem.Message == "" || inv.ByID(problem.Object.ID) != problem.Object {
			t.Fatalf("%+v is not a problem of an input", problem)
		}
	}
	for _, gap := range result.Gaps {
		if gap.Message == "" || inv.ByID(gap.Object.ID) != gap.Object {
			t.Fatalf("%+v is not a gap of an input", gap)
		}
	}
}

// TestAnyFieldMayBeWrong puts each of a few values in place of each field in turn.
func TestAnyFieldMayBeWrong(t *testing.T) {
	wrong, err := document.ParseValue("wrong.yaml", []byte(`[null, 1, "", [], [1], {}, {a: 1}, "${dyn(1)}", "${dyn({})}", "${", "<pending: a>", "__kro_parent_expr__"]`))
	if err != nil {
		t.Fatal(err)
	}
	for _, seed := range seeds() {
		objects := Inventory(t, seed).Objects()
		for i, o := range objects {
			for _, path := range pathsBelow(o.Value.Get("spec"), manifest.Path{"spec"}) {
				for _, value := range wrong.Items() {
					changed := slices.Clone(objects)
					changed[i] = manifest.NewObject(o.Value.With(path, value), o.Origin)
					survive(t, changed)
				}
			}
		}
	}
}

func pathsBelow(v manifest.Value, path manifest.Path) []manifest.Path {
	paths := []manifest.Path{path}
	for key, field := range v.Entries() {
		paths = append(paths, pathsBelow(field, path.With(key))...)
	}
	for i, item := range v.Items() {
		paths = append(paths, pathsBelow(item, path.With(i))...)
	}
	return paths
}

// FuzzRun looks for panics in the front ends, the compiler and the expansion.
func FuzzRun(f *testing.F) {
	for _, seed := range seeds() {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { survive(t, document.Read("fuzz.yaml", []byte(text)).Objects) })
}
