package run

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/manifest-audit/audit/internal/parallel/worker"
)

func TestMain(m *testing.M) {
	ServeWorker()
	m.Run()
}

func TestTargetsShareTheirRenders(t *testing.T) {
	var files, targets strings.Builder
	for i := range 4 {
		fmt.Fprintf(&files, "-- c%d/Chart.yaml --\n{apiVersion: v2, name: c%[1]d, version: 1.0.0}\n", i)
		fmt.Fprintf(&files, "-- c%d/templates/a.yaml --\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c%[1]d}}\n# %s\n", i, t.TempDir())
		fmt.Fprintf(&targets, "{name: t%d, charts: [{path: c0}, {path: c1}, {path: c2}, {path: c3}]},", i)
	}
	fmt.Fprintf(&files, "-- .audit.yaml --\n{apiVersion: audit.k8s.local/v1alpha1, kind: Audit, spec: {targets: [%s]}}\n", &targets)
	t.Chdir(t.TempDir())
	if err := txtar.Write(txtar.Parse([]byte(files.String())), "."); err != nil {
		t.Fatal(err)
	}
	job, err := Plan(t.Context(), Request{Root: "."})
	if err != nil {
		t.Fatal(err)
	}
	eng, err := job.NewEngine()
	if err != nil {
		t.Fatal(err)
	}
	before := worker.JobsDone()
	report, err := job.Audit(t.Context(), eng)
	if err != nil {
		t.Fatal(err)
	}
	// A worker looks through each chart once, and renders it once.
	if jobs := worker.JobsDone() - before; jobs != 2*4 || report.Summary.Objects != 16 {
		t.Errorf("%d jobs gave %d objects", jobs, report.Summary.Objects)
	}
}
