package conformance

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/cli"
	"github.com/manifest-audit/audit/internal/run"
	"github.com/manifest-audit/audit/test/testenv"
)

func TestMain(m *testing.M) {
	run.ServeWorker()
	m.Run()
}

func TestCases(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testdata(t), "*", "*.want.json"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("%d cases: %v", len(paths), err)
	}
	for _, path := range paths {
		stem := strings.TrimSuffix(path, ".want.json")
		area := filepath.Base(filepath.Dir(path))
		t.Run(area+"/"+filepath.Base(stem), func(t *testing.T) { runCase(t, area, stem) })
	}
}

func testdata(t *testing.T) string {
	t.Helper()
	return filepath.Join(testenv.Root(t), "test", "conformance", "testdata")
}

func runCase(t *testing.T, area, stem string) {
	var want expectation
	decode(t, read(t, stem+".want.json"), &want)
	var more []string
	for _, path := range want.With {
		more = append(more, testenv.Shared(t, strings.Split(path, "/")...))
	}
	args, flags := want.Args, []string{"--format", "json"}
	if isDir(stem) {
		t.Chdir(checkout(t, stem, want.Remote))
	} else {
		t.Chdir(filepath.Dir(stem))
		args = append(args, filepath.Base(stem)+".yaml")
	}
	if isDir(stem + ".base") {
		flags = append(flags, "--base", "main")
	}
	var got report
	code := audit(t, &got, slices.Concat(flags, args, more))
	problems := slices.Concat(want.checkFindings(area, got), want.checkTables(area, got), want.checkExit(code, got))
	if want.Rendered != nil {
		var list struct{ Items []row }
		audit(t, &list, slices.Concat([]string{"render", "--format", "json"}, args, more))
		problems = append(problems, want.checkRendered(list.Items)...)
	}
	for _, problem := range problems {
		t.Error(problem)
	}
}

// audit runs a command line that must end with exit code 0 or 1, and decodes its output.
func audit(t *testing.T, output any, args []string) int {
	t.Helper()
	var stdout, stderr bytes.Buffer
	code := cli.Run(args, strings.NewReader(""), &stdout, &stderr)
	if code > 1 {
		t.Fatalf("exit %d: %s", code, &stderr)
	}
	decode(t, stdout.Bytes(), output)
	return code
}

// checkout returns a git work tree that holds a case, on top of a commit of its base if it has one.
func checkout(t *testing.T, stem, remote string) string {
	t.Helper()
	root, program := t.TempDir(), testenv.Tool(t, "git")
	git := func(args ...string) {
		identity := []string{"-C", root, "-c", "user.name=case", "-c", "user.email=case@example.com", "-c", "commit.gpgSign=false"}
		if out, err := exec.CommandContext(t.Context(), program, append(identity, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
	}
	git("init", "-qb", "main")
	if remote != "" {
		git("remote", "add", "origin", remote)
	}
	hasBase := isDir(stem + ".base")
	if hasBase {
		must(t, os.CopyFS(root, os.DirFS(stem+".base")))
		git("add", ".")
		git("commit", "-qm", "Base")
		git("rm", "-qr", ".")
	}
	must(t, os.CopyFS(root, os.DirFS(stem)))
	if hasBase {
		git("add", ".")
	}
	return root
}

func TestExpressionTables(t *testing.T) {
	for name, builtin := range map[string]string{
		"sidecar/expressions.jsonl":    `quantity.calc(c.expr, object.get(c, "vars", {}))`,
		"constraint/expressions.jsonl": "constraint.match(c.expr, c.actual)",
		"constraint/ranges.jsonl":      "constraint.in_range(c.expr, c.actual)",
	} {
		t.Run(name, func(t *testing.T) {
			text := bytes.TrimSpace(read(t, filepath.Join(testdata(t), name)))
			list := slices.Concat([]byte("["), bytes.ReplaceAll(text, []byte("\n"), []byte(",")), []byte("]"))
			input := filepath.Join(t.TempDir(), "input.json")
			must(t, os.WriteFile(input, list, 0o600))
			var lines, results []row
			decode(t, list, &lines)
			audit(t, &results, []string{"eval", "--input", input, "[" + builtin + " | some c in input]"})
			if len(results) != len(lines) {
				t.Fatalf("%d results for %d expressions", len(results), len(lines))
			}
			for i, line := range lines {
				if !expressionHolds(line, results[i]) {
					t.Errorf("%v gave %v", line, results[i])
				}
			}
		})
	}
}

func TestTheCopiesAreCurrent(t *testing.T) {
	shared, ours := testenv.Shared(t, "cases"), testdata(t)
	areas, err := os.ReadDir(ours)
	must(t, err)
	for _, area := range areas {
		must(t, fs.WalkDir(os.DirFS(shared), area.Name(), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !bytes.Equal(read(t, filepath.Join(shared, name)), read(t, filepath.Join(ours, name))) {
				t.Errorf("%s differs from the shared case", name)
			}
			return err
		}))
	}
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return text
}

func decode(t *testing.T, text []byte, into any) {
	t.Helper()
	must(t, json.Unmarshal(text, into))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
