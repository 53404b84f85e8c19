package engine

import (
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/document"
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
		e := newEngine(t)
		if _, err := e.Audit(t.Context(), Target{Input: document.Read("in.yaml", []byte(text))}); err != nil {
			t.Fatal(err)
		}
		for key := range e.plans.Range {
			files = append(files, strings.Fields(key.(string))...)
		}
		return slices.DeleteFunc(files, func(file string) bool { return !strings.Contains(file, "reservation") })
	}
	if files := compiled(flux); len(files) > 0 {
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
