package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/manifest/document"
)

// Only these modules call the builtins that can build a CEL environment for reservations.
func TestReservationsAreCompiledOnlyWhereNeeded(t *testing.T) {
	const (
		flux = `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: a, labels: {app: a}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {template: {spec: {containers: [{name: a}]}}}}`
		definition = `{apiVersion: cozystack.io/v1alpha1, kind: ApplicationDefinition, metadata: {name: a}, spec: {application: {kind: Redis}}}`
		evaluator  = "rego/core/reservation/application.rego"
	)
	compiled := func(text string) (files []string) {
		r, err := newEngine(t).run(t.Context(), Target{Input: document.Read("in.yaml", []byte(text))}, false)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range r.steps.target.plan.modules {
			files = append(files, m.file)
		}
		return slices.DeleteFunc(files, func(file string) bool { return !strings.Contains(file, "reservation") })
	}
	// These two only look at a release's labels.
	if files := compiled(flux); !slices.Equal(files, []string{"rego/core/reservation/cozystack.rego", "policies/reservation/unlabelled_release.rego"}) {
		t.Errorf("a Flux repository compiles %v", files)
	}
	// A definition is checked even if nothing uses it, but no built-in declaration is.
	if files := compiled(definition); len(files) == 0 || slices.Contains(files, evaluator) || slices.Contains(files, "rego/core/reservation/kinds.rego") {
		t.Errorf("a definition alone compiles %v", files)
	}
	if files := compiled(strings.Replace(flux, "app: a", "apps.cozystack.io/application.kind: Redis", 1)); !slices.Contains(files, evaluator) {
		t.Errorf("a labelled release compiles only %v", files)
	}
}

// The applications are written in reverse order of namespace, which is the order that counts.
func TestTheCostLimitOfAKindFallsOnTheSameApplications(t *testing.T) {
	text := []byte(`{apiVersion: audit.k8s.local/v1alpha1, kind: Reservation, metadata: {name: a}, spec: {group: a.io, kind: A, resources: {
  x: "values.text.contains(values.text) ? 1 : 0"}}}`)
	lengths := []int{2000, 11000, 11001, 11002, 11003, 11004, 11005, 11006, 11007, 11008, 11009, 11010, 2001, 10}
	for i, length := range slices.Backward(lengths) {
		text = fmt.Appendf(text, "\n---\n{apiVersion: a.io/v1, kind: A, metadata: {name: a, namespace: n%02d}, spec: {text: %s}}", i, strings.Repeat("a", length))
	}
	report, err := newEngine(t).Audit(t.Context(), Target{Input: document.Read("in.yaml", text)})
	if err != nil {
		t.Fatal(err)
	}
	var complete []string
	for _, row := range report.Reservations {
		if row.Complete {
			complete = append(complete, row.Namespace)
		}
	}
	if want := []string{"n00", "n13"}; !slices.Equal(complete, want) {
		t.Errorf("evaluated %v, want %v", complete, want)
	}
}
