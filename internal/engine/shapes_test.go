package engine

import (
	"slices"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shape"
)

// declares reports whether a shape has the steps, of which "" is a variable.
func declares(written manifest.Value, steps []string) bool {
	switch {
	case len(steps) == 0 || written.Str() == string(shape.Any):
		return true
	case written.Kind() == manifest.List:
		return steps[0] == "" && declares(written.Index(0), steps[1:])
	}
	for key, inner := range written.Entries() {
		if name := strings.TrimRight(key, "!+"); (name == steps[0] || name == "*" || steps[0] == "") && declares(inner, steps[1:]) {
			return true
		}
	}
	return false
}

func declaresSomewhere(written manifest.Value, steps []string) bool {
	// A mapping with any keys would have every field.
	found := written.Kind() == manifest.Map && !written.Get("*").IsSet() && declares(written, steps)
	for _, inner := range written.Entries() {
		found = found || declaresSomewhere(inner, steps)
	}
	return found
}

// undeclaredIn returns the references below a spec, metadata or status that no shape has.
func undeclaredIn(t *testing.T, catalog shape.Catalog, m *module) []string {
	t.Helper()
	tree, err := m.parse()
	if err != nil {
		t.Fatal(err)
	}
	var undeclared []string
	ast.WalkRefs(tree, func(ref ast.Ref) bool {
		steps := make([]string, len(ref))
		for i, step := range ref {
			name, _ := step.Value.(ast.String)
			steps[i] = string(name)
		}
		start := slices.IndexFunc(steps, func(step string) bool { return step == "spec" || step == "metadata" || step == "status" })
		declared := start < 0
		for _, written := range catalog {
			declared = declared || declaresSomewhere(written, steps[start:])
		}
		if !declared {
			undeclared = append(undeclared, ref.String())
		}
		return false
	})
	return undeclared
}

func TestWhatThePoliciesReadIsDeclared(t *testing.T) {
	lib := newEngine(t).library
	catalog, err := shape.Load(lib.shapes)
	if err != nil {
		t.Fatal(err)
	}
	// The other areas read whole objects.
	readsViews := []string{"audit.core.pod", "audit.core.quota", "audit.core.sidecar", "audit.phases.quota", "audit.phases.sidecar", "audit.rules.quota", "audit.rules.sidecar"}
	for _, m := range lib.modules {
		if slices.ContainsFunc(readsViews, func(area string) bool { return overlaps(area, m.Name) }) {
			for _, ref := range undeclaredIn(t, catalog, m) {
				t.Errorf("%s reads %s, which rego/shapes does not declare", m.file, ref)
			}
		}
	}
	mistaken := newModule("a.rego", "package a\nx if input.spec.containers[_].command\ny if input.spec.containers[_].name")
	if got := undeclaredIn(t, catalog, mistaken); len(got) != 1 {
		t.Errorf("a field that is not declared gave %v", got)
	}
}
