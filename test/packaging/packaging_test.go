//go:build unix

package packaging

import (
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/test/testenv"
)

// run runs a program in dir with more environment, and returns its output if it exits with the code.
func run(t *testing.T, code int, dir string, env []string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, append(append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull), env...)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || cmd.ProcessState.ExitCode() != code {
		t.Fatalf("%v: %v, want exit code %d\n%s", args, err, code, out)
	}
	return string(out)
}

func read(t *testing.T, elem ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(elem...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func decode(t *testing.T, text string, into any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), into); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// shop copies the example namespace into dir, with web at this many replicas. Eleven exceed its quota.
func shop(t *testing.T, dir string, replicas int) {
	t.Helper()
	from := filepath.Join(testenv.Root(t), "internal", "cli", "testdata", "shop")
	for _, name := range []string{"db.yaml", "mesh.yaml", "quota.yaml", "web.yaml"} {
		write(t, filepath.Join(dir, name), strings.Replace(read(t, from, name), "replicas: 4", fmt.Sprint("replicas: ", replicas), 1))
	}
}

// withBinary is the environment of a machine on which audit is installed.
func withBinary(t *testing.T) []string {
	t.Helper()
	return []string{"PATH=" + filepath.Dir(testenv.Binary(t)) + ":" + os.Getenv("PATH")}
}

func TestArchiveWorksElsewhere(t *testing.T) {
	dist, elsewhere := t.TempDir(), t.TempDir()
	run(t, 0, testenv.Root(t), nil, testenv.Tool(t, "make"), "dist", "PLATFORMS=host", "VERSION=v1.2.3", "DIST="+dist)
	name := fmt.Sprintf("audit_1.2.3_%s_%s", runtime.GOOS, runtime.GOARCH)
	archive := name + ".tar.gz"
	if got, want := read(t, dist, "checksums.txt"), fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, dist, archive))), archive); got != want {
		t.Errorf("checksums are %q, want %q", got, want)
	}
	run(t, 0, elsewhere, nil, "tar", "-xzf", filepath.Join(dist, archive))
	binary, bare := filepath.Join(elsewhere, name, "audit"), []string{"PATH=", "HOME=" + elsewhere}
	expect(t, run(t, 0, elsewhere, bare, binary, "version"), "audit 1.2.3 ")
	shop(t, filepath.Join(elsewhere, "shop"), 11)
	expect(t, run(t, 1, elsewhere, bare, binary, "shop"), "error[quota/exceeded]", "shop/quota.yaml:6")
	if runtime.GOOS != "linux" {
		return
	}
	file, err := elf.Open(binary)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	for _, section := range []string{".interp", ".symtab", ".debug_info"} {
		if file.Section(section) != nil {
			t.Errorf("the binary has %s, so it is not static and stripped", section)
		}
	}
}
