//go:build unix

package bench

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// BenchmarkParse times the floor for any tool that uses a YAML library, which is to decode every document of 10,000
// objects to nodes and do nothing else, beside our reading of the same files. Both use every core.
func BenchmarkParse(b *testing.B) {
	const objects = 10_000
	dir := fleet(b, objects)
	for _, reader := range []struct {
		name string
		read func(*testing.B, string) int
	}{{"floor", decodeToNodes}, {"walker", walk}} {
		b.Run(reader.name, func(b *testing.B) {
			before := cpuTime(b)
			for b.Loop() {
				if got := reader.read(b, dir); got != objects {
					b.Fatalf("read %d objects, want %d", got, objects)
				}
			}
			b.ReportMetric((cpuTime(b)-before).Seconds()/float64(b.N), "cpu-s/op")
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func walk(b *testing.B, dir string) int {
	b.Helper()
	input, err := walker.Read(b.Context(), []string{dir}, walker.Options{Tree: source.New(source.Options{Root: dir})})
	if err != nil {
		b.Fatal(err)
	}
	return len(input.Objects)
}

func decodeToNodes(b *testing.B, dir string) int {
	b.Helper()
	paths, counts := make(chan string, 64), make([]int, runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for worker := range counts {
		wg.Go(func() {
			for path := range paths {
				text, err := os.ReadFile(path)
				for decoder := yaml.NewDecoder(bytes.NewReader(text)); err == nil; {
					if err = decoder.Decode(new(yaml.Node)); err == nil {
						counts[worker]++
					}
				}
				if !errors.Is(err, io.EOF) {
					b.Error(err)
				}
			}
		})
	}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".yaml" {
			paths <- path
		}
		return err
	})
	close(paths)
	if wg.Wait(); err != nil {
		b.Fatal(err)
	}
	total := 0
	for _, count := range counts {
		total += count
	}
	return total
}
