package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/test/testenv"
)

// copyOfRepository makes a copy of one of the public repositories the working directory.
func copyOfRepository(t *testing.T, name string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(testenv.Shared(t, "data", "manifests", name))); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

func runHere(t *testing.T, wantCode int, args ...string) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if code := Run(args, strings.NewReader(""), &stdout, &stderr); code != wantCode {
		t.Fatalf("audit %v: exit code %d, want %d\n%s%s", args, code, wantCode, &stdout, &stderr)
	}
	return stdout.Bytes()
}

func reportOn(t *testing.T, wantCode int, args ...string) finding.Report {
	t.Helper()
	var r finding.Report
	if err := json.Unmarshal(runHere(t, wantCode, append(args, "--format", "json")...), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestOverlaysGiveTheTablesOfTheirRenderedFiles(t *testing.T) {
	t.Chdir(testenv.Shared(t, "data", "manifests"))
	const demo = "microservices-demo/kustomize/tests/"
	for rendered, dir := range map[string]string{
		"podinfo-dev":                           "podinfo/deploy/overlays/dev",
		"podinfo-staging":                       "podinfo/deploy/overlays/staging",
		"podinfo-production":                    "podinfo/deploy/overlays/production",
		"flux-example-apps-staging":             "flux-example/apps/staging",
		"flux-example-apps-production":          "flux-example/apps/production",
		"microservices-demo-memorystore":        demo + "memorystore-with-all-components",
		"microservices-demo-service-mesh-istio": demo + "service-mesh-istio-with-all-components",
		"microservices-demo-spanner":            demo + "spanner-with-all-components",
	} {
		want, got := reportOn(t, exitClean, "rendered/"+rendered+".yaml"), reportOn(t, exitClean, dir)
		if len(want.Reservations) == 0 || got.Summary.Objects != want.Summary.Objects {
			t.Errorf("%s: %d objects, want %d in %d rows", dir, got.Summary.Objects, want.Summary.Objects, len(want.Reservations))
		}
		if diff := cmp.Diff(want.Tables, got.Tables, cmpopts.IgnoreTypes(manifest.Location{})); diff != "" {
			t.Errorf("%s (-rendered +built)\n%s", dir, diff)
		}
	}
}

func TestInitKeepsRealEnvironmentsApart(t *testing.T) {
	// Each target is given with the rendered file whose namespaces it must have, just as they are there.
	for name, targets := range map[string]map[string]string{
		"podinfo": {
			"dev": "podinfo-dev", "staging": "podinfo-staging", "production": "podinfo-production", "default": "",
		},
		"flux-example": {"staging": "flux-example-apps-staging", "production": "flux-example-apps-production"},
		// Its release is what its kustomization builds, and its other builds are tests.
		"microservices-demo": {"default": ""},
		"kube-prometheus":    {"default": ""},
	} {
		t.Run(name, func(t *testing.T) {
			rendered := testenv.Shared(t, "data", "manifests", "rendered")
			copyOfRepository(t, name)
			runHere(t, exitClean, "init")
			got := reportOn(t, exitClean)
			if len(got.Targets) != len(targets) || slices.ContainsFunc(got.Findings, func(f finding.Finding) bool { return strings.HasPrefix(f.Rule, "input/") }) {
				t.Fatalf("targets %v, findings %+v", got.Targets, got.Findings)
			}
			for target, file := range targets {
				if !slices.Contains(got.Targets, target) {
					t.Errorf("no target %q among %v", target, got.Targets)
				}
				if file == "" {
					continue
				}
				for _, want := range reportOn(t, exitClean, filepath.Join(rendered, file+".yaml")).Reservations {
					if !slices.ContainsFunc(got.Reservations, func(row finding.Reservation) bool {
						return row.Target == target && row.Namespace == want.Namespace && cmp.Equal(row.Total, want.Total)
					}) {
						t.Errorf("%s lacks the row %s with %v", target, want.Namespace, want.Total)
					}
				}
			}
		})
	}
}

func TestAQuotaAddedToARealOverlay(t *testing.T) {
	copyOfRepository(t, "podinfo")
	const dir = "deploy/overlays/production/"
	text, err := os.ReadFile(dir + "kustomization.yaml")
	for name, text := range map[string]string{
		"kustomization.yaml": strings.Replace(string(text), "resources:\n", "resources:\n  - quota.yaml\n", 1),
		"quota.yaml":         "apiVersion: v1\nkind: ResourceQuota\nmetadata:\n  name: few\nspec:\n  hard:\n    pods: 2\n",
	} {
		if err == nil {
			err = os.WriteFile(dir+name, []byte(text), 0o600)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	findings := reportOn(t, exitFindings, dir).Findings
	i := slices.IndexFunc(findings, func(f finding.Finding) bool { return f.Rule == "quota/exceeded" })
	if i < 0 || findings[i].Location.String() != dir+"quota.yaml:7:11" || len(findings[i].Overrun.Shares) < 3 {
		t.Fatalf("got %+v", findings)
	}
	for _, share := range findings[i].Overrun.Shares {
		if !strings.HasPrefix(share.Location.File, "deploy/bases/") {
			t.Errorf("%s is at %s", share.Resource, share.Location)
		}
	}
}
