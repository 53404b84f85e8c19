package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

// Each archive in testdata/conftest adds policies to the manifests of manifests.txtar. The last line of its comment
// holds conftest's flags.
func TestConftestAgrees(t *testing.T) {
	archives, err := filepath.Glob(filepath.Join("testdata", "conftest", "policy_*.txtar"))
	if err != nil || len(archives) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			dir := t.TempDir()
			unpack(t, filepath.Join("testdata", "conftest", "manifests.txtar"), dir)
			lines := strings.Split(strings.TrimSpace(unpack(t, name, dir)), "\n")
			t.Chdir(dir)
			compareWithConftest(t, strings.Fields(lines[len(lines)-1]), "apps")
		})
	}
}

func TestConftestAgreesOnAFleet(t *testing.T) {
	policies, generator := testenv.Shared(t, "bench", "conftest"), testenv.Shared(t, "tools", "gen-fleet")
	t.Chdir(t.TempDir())
	if out, err := exec.CommandContext(t.Context(), testenv.Tool(t, "python3"), generator, "fleet", "1500").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	compareWithConftest(t, []string{"-p", filepath.Join(policies, "per-object")}, "fleet")
	compareWithConftest(t, []string{"-p", filepath.Join(policies, "combined"), "--combine"}, "fleet")
}

func unpack(t *testing.T, name, dir string) (comment string) {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err == nil {
		err = txtar.Write(archive, dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(archive.Comment)
}

// message is what both programs say of a finding. File is empty with --combine.
type message struct {
	Rule, File, Text string
	Level            finding.Level
}

func compareWithConftest(t *testing.T, flags []string, path string) {
	t.Helper()
	want, got := conftestMessages(t, flags, path), auditMessages(t, flags, path)
	if len(want) == 0 {
		t.Fatalf("conftest %v found nothing to compare", flags)
	}
	for _, messages := range [][]message{want, got} {
		for i := range messages {
			if slices.Contains(flags, "--combine") {
				messages[i].File = ""
			}
		}
		slices.SortFunc(messages, func(a, b message) int { return strings.Compare(a.Rule+a.File+a.Text, b.Rule+b.File+b.Text) })
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%v: -conftest +audit\n%s", flags, diff)
	}
}

func conftestMessages(t *testing.T, flags []string, path string) []message {
	t.Helper()
	conftest := exec.CommandContext(t.Context(), testenv.Tool(t, "conftest"), slices.Concat([]string{"test", "-o", "json", "--no-fail"}, flags, []string{path})...)
	conftest.Stderr = os.Stderr
	out, err := conftest.Output()
	type result struct {
		Msg      string
		Metadata struct{ Query string }
	}
	var files []struct {
		Filename           string
		Failures, Warnings []result
	}
	if err != nil || json.Unmarshal(out, &files) != nil {
		t.Fatalf("conftest: %v\n%s", err, out)
	}
	var messages []message
	for _, file := range files {
		for level, results := range map[finding.Level][]result{finding.Error: file.Failures, finding.Warning: file.Warnings} {
			for _, r := range results {
				query := strings.TrimPrefix(r.Metadata.Query, "data.")
				dot := strings.LastIndex(query, ".")
				messages = append(messages, message{"policy/" + query[:dot] + "/" + query[dot+1:], filepath.ToSlash(file.Filename), r.Msg, level})
			}
		}
	}
	return messages
}

func auditMessages(t *testing.T, flags []string, path string) []message {
	t.Helper()
	args := []string{"--format", "json", "--fail-on", "never", path}
	for _, flag := range flags {
		if flag != "--rego-version=v0" {
			args = append(args, strings.Replace(flag, "--namespace", "--policy-namespace", 1))
		}
	}
	var stdout, stderr bytes.Buffer
	var report finding.Report
	if code := Run(args, strings.NewReader(""), &stdout, &stderr); code != 0 || json.Unmarshal(stdout.Bytes(), &report) != nil {
		t.Fatalf("audit %v: exit code %d\n%s", args, code, &stderr)
	}
	var messages []message
	for _, f := range report.Findings {
		// The two warnings are where audit speaks and conftest does not.
		if strings.HasPrefix(f.Rule, "policy/") && f.Rule != "policy/ignored-result" && f.Rule != "policy/evaluation-error" {
			messages = append(messages, message{f.Rule, f.Location.File, f.Message, f.Level})
		}
	}
	return messages
}
