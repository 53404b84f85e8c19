//go:build unix

package bench

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/manifest-audit/audit/test/testenv"
)

// combined is conftest holding each namespace's requests against its quota, which is a part of what audit does.
func combined(b *testing.B, path string) command {
	b.Helper()
	policy := testenv.Shared(b, "bench", "conftest", "combined")
	return command{
		name: "conftest",
		args: []string{testenv.Tool(b, "conftest"), "test", "--combine", "-p", policy, path},
		check: func(b *testing.B, stdout []byte) {
			if !bytes.Contains(stdout, []byte(" passed, ")) {
				b.Fatalf("conftest did not finish: %s", stdout)
			}
		},
	}
}

func BenchmarkFleet(b *testing.B) {
	for name, objects := range map[string]int{"1": 1, "10000": 10_000} {
		b.Run(name, func(b *testing.B) {
			dir := fleet(b, objects)
			results := compare(b, auditFleet(b, "audit", dir), combined(b, dir))
			reportRatio(b, "times-faster", results[1], results[0])
		})
	}
	b.Run("100000", func(b *testing.B) {
		results := compare(b, auditFleet(b, "large", fleet(b, 100_000)), auditFleet(b, "tenth", fleet(b, 10_000)))
		reportRatio(b, "times-longer", results[0], results[1])
	})
}

// BenchmarkPublicManifests guards against gains that only the generator's manifests would see.
func BenchmarkPublicManifests(b *testing.B) {
	for _, path := range []string{"kube-prometheus/manifests", "argo-cd/manifests", "microservices-demo/release"} {
		b.Run(filepath.Dir(path), func(b *testing.B) {
			dir := testenv.Shared(b, "data", "manifests", path)
			audit := command{name: "audit", args: []string{testenv.Binary(b), dir}, check: func(b *testing.B, stdout []byte) {
				if !bytes.Contains(stdout, []byte("no errors or warnings")) {
					b.Fatalf("not quiet: %s", stdout)
				}
			}}
			results := compare(b, audit, combined(b, dir))
			reportRatio(b, "times-faster", results[1], results[0])
		})
	}
}
