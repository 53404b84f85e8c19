//go:build unix

package bench

import (
	"errors"
	"io/fs"
	"os/exec"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/manifest-audit/audit/internal/builtins"
	"github.com/manifest-audit/audit/internal/domain/mistake"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/source"
	"github.com/manifest-audit/audit/rego"
)

// BenchmarkMistakes holds the processor time of the checks of fields, kinds and names against that of a whole audit of
// the same 10,000 objects. They may take a tenth.
func BenchmarkMistakes(b *testing.B) {
	const rounds, allowedShare = 5, 0.1
	dir := fleet(b, 10_000)
	input, err := walker.Read(b.Context(), []string{dir}, walker.Options{Tree: source.New(source.Options{Root: dir})})
	if err != nil {
		b.Fatal(err)
	}
	planted := document.Read("slip.yaml", []byte("{apiVersion: v1, kind: Pod, metadata: {name: slip}, Spec: {}}"))
	objects := slices.Concat(input.Objects, planted.Objects)

	var checks, audits []time.Duration
	for range rounds {
		checks = append(checks, cpuOfChecks(b, objects))
		audits = append(audits, cpuOfCommand(b, auditFleet(b, "audit", dir)))
	}
	// Only the first round builds the types of the built-in kinds, as every real run does.
	slowest := slices.Max(checks)
	slices.Sort(audits)
	share := slowest.Seconds() / audits[rounds/2].Seconds()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(slowest.Seconds(), "checks-cpu-s")
	b.ReportMetric(audits[rounds/2].Seconds(), "audit-cpu-s")
	b.ReportMetric(100*share, "percent")
	if share > allowedShare {
		b.Errorf("the checks take %.1f%% of the processor time", 100*share)
	}
}

// cpuOfChecks requires that exactly one of the objects has a mistake.
func cpuOfChecks(b *testing.B, objects []*manifest.Object) time.Duration {
	b.Helper()
	shapes, err := fs.Sub(rego.Files, "shapes")
	if err != nil {
		b.Fatal(err)
	}
	inv, _ := inventory.New(objects, "default")
	env := &builtins.Env{Inventory: inv, Shapes: shapes}
	runtime.GC()
	before := cpuTime(b)
	found, err := mistake.Find(mistake.Target{Inventory: inv, Minor: env.KubernetesMinor, Shape: env.Shape}, runtime.GOMAXPROCS(0))
	spent := cpuTime(b) - before
	if err != nil || len(found) != 1 {
		b.Fatalf("found %d mistakes (%v), want the one that was planted", len(found), err)
	}
	return spent
}

func cpuOfCommand(b *testing.B, c command) time.Duration {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), c.args[0], c.args[1:]...)
	cmd.Dir = c.dir
	stdout, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); err != nil && (!failed || exit.ExitCode() != 1) {
		b.Fatalf("%v: %v", c.args, err)
	}
	c.check(b, stdout)
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}
