package run

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/run/fix"
)

const misspeltPod = "apiVersion: v1\nkind: Pod\nmetadata: {name: NAME}\nspec:\n  containers: [{name: app, imgae: app}]\n"

func TestAFileThatChangedSinceItWasReadIsNotWritten(t *testing.T) {
	for _, changedAfter := range []string{"audit", "verification"} {
		t.Run(changedAfter, func(t *testing.T) {
			t.Chdir(t.TempDir())
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			texts := map[string]string{}
			save := func(name, text string) {
				texts[name] = text
				must(os.WriteFile(name, []byte(text), 0o600))
			}
			save("a.yaml", strings.Replace(misspeltPod, "NAME", "a", 1))
			save("b.yaml", strings.Replace(misspeltPod, "NAME", "b", 1))
			changeAfter := func(step string) {
				if step == changedAfter {
					save("b.yaml", texts["b.yaml"]+"# saved meanwhile\n")
				}
			}

			job, eng, report := auditHere(t)
			changeAfter("audit")
			result, err := job.Fix(t.Context(), eng, report, fix.Workload, finding.Error)
			must(err)
			changeAfter("verification")
			err = job.WriteFixes(t.Context(), result)

			if said := fmt.Sprint(err, result.Refusals); !regexp.MustCompile(`b.yaml(: it)? has changed since it was read`).MatchString(said) {
				t.Errorf("got %s, want a refusal", said)
			}
			// Fixes that were verified together are written together.
			if changedAfter == "audit" {
				texts["a.yaml"] = strings.Replace(texts["a.yaml"], "imgae", "image", 1)
			}
			for name, want := range texts {
				if got, _ := os.ReadFile(name); string(got) != want {
					t.Errorf("%s is now:\n%s", name, got)
				}
			}
		})
	}
}

func TestOnlyTheFirstSumsGetALargestRequest(t *testing.T) {
	t.Chdir(t.TempDir())
	var text strings.Builder
	for i := range 22 {
		fmt.Fprintf(&text, `---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: cpu, namespace: n%d}, spec: {hard: {requests.cpu: 4}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: n%[1]d}
spec:
  replicas: 5
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db, resources: {requests: {cpu: 1}}}]}}
`, i)
	}
	if err := os.WriteFile("all.yaml", []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	_, _, report := auditHere(t)
	if len(report.Findings) != 22 {
		t.Fatalf("%d findings, want 22", len(report.Findings))
	}
	for i, f := range report.Findings {
		request := ", or its requests.cpu to 800m"
		if i >= 20 {
			request = ""
		}
		if want := fmt.Sprintf("lower StatefulSet/n%d/db to 4 replicas%s; or raise requests.cpu to 5", i, request); f.Help != want {
			t.Errorf("got  %s\nwant %s", f.Help, want)
		}
	}
}

func auditHere(t *testing.T) (*Job, *engine.Engine, *finding.Report) {
	t.Helper()
	job, err := Plan(t.Context(), Request{Paths: []string{"."}, Fixes: true})
	if err != nil {
		t.Fatal(err)
	}
	eng, err := job.NewEngine()
	if err != nil {
		t.Fatal(err)
	}
	report, err := job.Audit(t.Context(), eng)
	if err != nil {
		t.Fatal(err)
	}
	return job, eng, report
}
