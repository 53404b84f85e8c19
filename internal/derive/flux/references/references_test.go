package references

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/artifact"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// stub deploys nothing. It stops where the derivers do at a source that is not there, and leaves the gap that spec.gap names.
type stub struct{}

func (stub) Types() []string {
	return []string{toolkit.Kustomization, toolkit.HelmRelease, toolkit.ResourceSet}
}

func (stub) Derive(_ context.Context, owner *manifest.Object, seen *derive.Lookup) (derive.Result, error) {
	if at, asked := sourceOf(owner); at.IsSet() && asked != "here" {
		if ref := toolkit.SourceReference(at); ref.Type == toolkit.HelmChart || seen.Get(ref.Type, ref.Namespace, ref.Name) == nil {
			return toolkit.Stopped(toolkit.NotFollowed(at.Field("name"), "no source"), owner, ""), nil
		}
	}
	result := derive.Result{Destination: toolkit.Destination(owner)}
	if reason := owner.Value.Get("spec", "gap").Str(); reason != "" {
		result.Gaps = []manifest.Gap{{Reason: reason}}
	}
	return result, nil
}

// start reads one object from each line of the form "Kind namespace/name spec".
func start(tb testing.TB, lines ...string) derive.Start {
	tb.Helper()
	groups := map[string]string{
		"Kustomization": toolkit.KustomizeGroup + "/", "HelmRelease": toolkit.HelmGroup + "/", "ConfigMap": "", "Secret": "",
		"ResourceSet": toolkit.OperatorGroup + "/", "FluxInstance": toolkit.OperatorGroup + "/", "ResourceGraphDefinition": "kro.run/",
	}
	var text strings.Builder
	for _, line := range lines {
		parts := strings.SplitN(line+" ", " ", 3)
		namespace, name, _ := strings.Cut(parts[1], "/")
		group, isListed := groups[parts[0]]
		if !isListed {
			group = toolkit.SourceGroup + "/"
		}
		fmt.Fprintf(&text, "{apiVersion: %sv1, kind: %s, metadata: {name: %q, namespace: %s}, spec: {%s}}\n---\n", group, parts[0], name, namespace, parts[2])
	}
	in := document.Read("a.yaml", []byte("---\n"+text.String()))
	if len(in.Objects) != len(lines) {
		tb.Fatal(in.Problems)
	}
	return derive.Start{Objects: in.Objects}
}

// check returns each problem after the number of the object that it is in.
func check(tb testing.TB, start derive.Start, isWhole bool) []string {
	tb.Helper()
	outcome, err := derive.Run(tb.Context(), []derive.Deriver{stub{}}, start)
	if err != nil {
		tb.Fatal(err)
	}
	root := tb.TempDir()
	if err := os.Mkdir(filepath.Join(root, "here"), 0o755); err != nil {
		tb.Fatal(err)
	}
	tree := source.New(source.Options{Root: root})
	Check(outcome, &artifact.Sources{Tree: tree, Root: tree.RealPath(root)}, isWhole)
	var got []string
	for _, result := range outcome.Results {
		for _, p := range result.Problems {
			got = append(got, fmt.Sprintf("%d %s: %s", p.Location.Line/2, strings.TrimPrefix(p.Rule, "flux/"), p.Message))
		}
	}
	slices.Sort(got)
	return got
}

const (
	waitsForDB = "Kustomization a/web dependsOn: [{name: db}]"
	dbIsLost   = "1 missing-reference: Kustomization/a/web depends on Kustomization/a/db, which is not in the target"
)

func TestWhatIsMissing(t *testing.T) {
	for name, test := range map[string]struct{ objects, want []string }{
		"there":             {[]string{waitsForDB, "Kustomization a/db"}, nil},
		"another namespace": {[]string{waitsForDB, "Kustomization b/db"}, []string{dbIsLost + `; the namespace "b" has one of that name`}},
		"another kind":      {[]string{waitsForDB, "HelmRelease a/db"}, []string{dbIsLost + "; the object of that name is of the kind HelmRelease"}},
		"a slip":            {[]string{waitsForDB, "Kustomization a/dbs"}, []string{dbIsLost + `; did you mean "dbs"?`}},
		"bootstrap":         {[]string{"Kustomization flux-system/web dependsOn: [{name: flux-system}]"}, nil},
		"an unknown name":   {[]string{"Kustomization a/web dependsOn: [{name: '${DB}'}]"}, nil},
		"an unknown object": {[]string{waitsForDB, "Kustomization a/${NAME}"}, nil},
		"an assumed source": {[]string{"Kustomization a/web sourceRef: {kind: GitRepository, name: assumed}, path: here, gap: not-fetched"}, nil},
		"one source for two": {
			[]string{"Kustomization a/x sourceRef: {kind: Bucket, name: s}", "Kustomization a/y sourceRef: {kind: Bucket, name: s}"},
			[]string{
				"1 missing-reference: Kustomization/a/x has the source Bucket/a/s, which is not in the target",
				"2 missing-reference: Kustomization/a/y has the source Bucket/a/s, which is not in the target",
			},
		},
		"each may hold the other's source": {
			[]string{"Kustomization a/x sourceRef: {kind: Bucket, name: s}", "Kustomization a/y sourceRef: {kind: Bucket, name: t}"},
			[]string{"1 not-followed: Kustomization/a/x is not followed: no source", "2 not-followed: Kustomization/a/y is not followed: no source"},
		},
		"the source of a source": {
			[]string{"HelmRelease a/x chartRef: {kind: HelmChart, name: c, namespace: b}", "HelmChart b/c sourceRef: {kind: HelmRepository, name: s}", "OCIRepository b/s"},
			[]string{"2 missing-reference: HelmChart/b/c has the source HelmRepository/b/s, which is not in the target; the object of that name is of the kind OCIRepository"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, check(t, start(t, test.objects...), true)); diff != "" {
				t.Error(diff)
			}
			for _, got := range check(t, start(t, test.objects...), false) {
				if !strings.Contains(got, "not-followed") {
					t.Errorf("in a partial target: %s", got)
				}
			}
		})
	}
}

func TestWhatMayHoldAMissingObject(t *testing.T) {
	for other, mayHold := range map[string]bool{
		"Kustomization b/x gap: not-fetched":                                                     true,
		"Kustomization b/x gap: generated-secrets":                                               false,
		"Kustomization b/x gap: not-fetched, kubeConfig: {secretRef: {name: far}}":               false,
		"ResourceSet b/x gap: not-followed":                                                      true,
		"HelmRelease b/x gap: not-fetched, values: {db: {}}":                                     false,
		"HelmRelease b/x gap: not-fetched, chart: {spec: {chart: flux2-sync}}":                   false,
		"HelmRelease b/db gap: not-fetched, chart: {spec: {chart: flux2-sync}}":                  true,
		"HelmRelease b/db chart: {spec: {chart: flux2-sync}}":                                    false,
		"HelmRelease b/x gap: not-fetched, values: {raw: [kustomize.toolkit.fluxcd.io/v1, db]}":  true,
		"FluxInstance a/flux sync: {name: db}":                                                   true,
		"ResourceGraphDefinition b/x resources: [kustomize.toolkit.fluxcd.io/v1, Kustomization]": true,
		"ResourceGraphDefinition b/x resources: [helm.toolkit.fluxcd.io/v2, HelmRelease]":        false,
	} {
		if got := check(t, start(t, waitsForDB, other), true); (len(got) == 0) != mayHold {
			t.Errorf("with %s: %q", other, got)
		}
	}
	dump := start(t, waitsForDB, "Kustomization b/dump")
	dump.Skips = func(o *manifest.Object) bool { return o.Name == "dump" }
	if got := check(t, dump, true); got != nil {
		t.Errorf("with one that is not followed: %q", got)
	}
}

func TestGeneratedNames(t *testing.T) {
	got := check(t, start(t,
		"HelmRelease a/x valuesFrom: [{kind: ConfigMap, name: values}, {kind: Secret, name: values}, {kind: ConfigMap, name: both}, {kind: ConfigMap, name: web}]",
		"Kustomization a/x postBuild: {substituteFrom: [{kind: Secret, name: vars, optional: true}]}",
		"HelmRelease b/x valuesFrom: [{kind: ConfigMap, name: values}]",
		"ConfigMap a/values-5t9bh2kc47", "Secret a/vars-5t9bh2kc47", "ConfigMap a/both", "ConfigMap a/both-5t9bh2kc47", "ConfigMap a/web-production",
	), false)
	want := []string{
		`1 missing-reference: HelmRelease/a/x reads ConfigMap/a/values, which is not in the target; kustomize has named it "values-5t9bh2kc47"`,
		`2 missing-reference: Kustomization/a/x reads Secret/a/vars, which is not in the target; kustomize has named it "vars-5t9bh2kc47"`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLoops(t *testing.T) {
	got := check(t, start(t,
		"Kustomization a/entry dependsOn: [{name: z, namespace: b}]",
		"Kustomization b/z dependsOn: [{name: m, namespace: a}]",
		"Kustomization a/m dependsOn: [{name: z, namespace: b}, {name: o}, {name: o}]",
		"Kustomization a/o dependsOn: [{name: m}]",
		"HelmRelease a/self dependsOn: [{name: self}]",
		"HelmRelease a/m dependsOn: [{name: o, readyExpr: 'true'}]",
		"HelmRelease a/o dependsOn: [{name: m}]",
	), false)
	want := []string{
		"3 dependency-cycle: Kustomization/a/m depends on itself, and never becomes ready: m -> b/z -> m",
		"3 dependency-cycle: Kustomization/a/m depends on itself, and never becomes ready: m -> o -> m",
		"5 dependency-cycle: HelmRelease/a/self depends on itself, and never becomes ready",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// ring returns owners that each wait for the next, for the first, and for one that is missing.
func ring(tb testing.TB, size int) derive.Start {
	tb.Helper()
	lines := make([]string, size)
	for i := range lines {
		lines[i] = fmt.Sprintf("Kustomization a/k%04d dependsOn: [{name: k%04d}, {name: k%04d}, {name: lost%d}]", i, (i+1)%size, min(i, 1)^1, i)
	}
	return start(tb, lines...)
}

func TestALongLoopIsOneShortFinding(t *testing.T) {
	got := check(t, ring(t, 5000), false)
	if len(got) != 1 || !strings.HasSuffix(got[0], "k0007 -> 4992 more -> k0000") {
		t.Errorf("%d findings: %.500q", len(got), got[:min(len(got), 3)])
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, size := range []int{1250, 5000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			owners := ring(b, size)
			for b.Loop() {
				check(b, owners, true)
			}
		})
	}
}
