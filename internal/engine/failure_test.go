package engine

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest/document"
)

func TestAFailedEvaluationIsAFindingAndHidesNothingElse(t *testing.T) {
	e := newEngine(t)
	faulty := newModule("policies/quota/faulty.rego", `package audit.rules.quota.faulty

object_findings contains quantity.add(input.kind, 1) if input.kind == "Deployment"
`)
	if err := faulty.readOutline(); err != nil {
		t.Fatal(err)
	}
	e.library.modules = append(e.library.modules, faulty)
	e.library.precompiled = nil
	text := e.rules["quota/exceeded"].Example + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: other}}"
	report, err := e.Audit(t.Context(), Target{Input: document.Read("in.yaml", []byte(text))})
	if err != nil {
		t.Fatal(err)
	}
	fired, complete := map[string]string{}, map[string]bool{}
	for _, f := range report.Findings {
		fired[f.Rule] = string(f.Level) + " " + f.Resource.String()
	}
	for _, row := range report.Reservations {
		complete[row.Namespace] = row.Complete
	}
	want := map[string]string{
		"engine/evaluation-failed": "error Deployment/default/web",
		"quota/exceeded":           "error ResourceQuota/default/compute",
	}
	if diff := cmp.Diff(want, fired) + cmp.Diff(map[string]bool{"default": false, "other": true}, complete); diff != "" {
		t.Error(diff)
	}
}
