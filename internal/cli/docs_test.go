package cli

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/internal/run/config"
	"github.com/manifest-audit/audit/test/testenv"
)

func page(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryCommandAndFlagIsDocumented(t *testing.T) {
	text := page(t, "cli.md")
	for _, c := range append(commands(), auditCommand()) {
		if c.name != "" && !strings.Contains(text, "| `audit "+c.name) {
			t.Errorf("docs/cli.md has no row for %s", c.path())
		}
		visitShown(c.cobra(streams{}).Flags(), func(f *pflag.Flag) {
			if !strings.Contains(text, "--"+f.Name) {
				t.Errorf("docs/cli.md does not have %s --%s", c.path(), f.Name)
			}
		})
	}
}

func TestDocumentedConfigurationIsValid(t *testing.T) {
	_, rest, _ := strings.Cut(page(t, "configuration.md"), "```yaml\n")
	text, _, _ := strings.Cut(rest, "```")
	cfg, err := config.Parse("example", []byte(text), ".")
	if err != nil {
		t.Fatal(err)
	}
	rules, err := builtinRules()
	if err == nil {
		err = cfg.Check(rules, report.Formats())
	}
	if err != nil {
		t.Error(err)
	}
}

// failingAudit returns the report of a run that must have findings.
func failingAudit(t *testing.T, args ...string) string {
	t.Helper()
	var output strings.Builder
	if code := Run(args, strings.NewReader(""), &output, &output); code != exitFindings {
		t.Errorf("%v: exit code %d", args, code)
	}
	return output.String()
}

func expectShown(t *testing.T, name, text, command, output string) {
	t.Helper()
	if block := "\n$ " + command + "\n" + output + "```\n"; !strings.Contains(text, block) {
		t.Errorf("%s should show:%s", name, block)
	}
}

func TestTheREADMEShowsTheRealExamples(t *testing.T) {
	readme := page(t, "../README.md")
	t.Chdir(testenv.Root(t))
	expectShown(t, "README.md", readme, "audit fixtures/shop", failingAudit(t, "--root", ".", "fixtures/shop"))
	t.Chdir("fixtures/flux")
	expectShown(t, "README.md", readme, "audit", failingAudit(t, "--root", ".", "."))
}

func TestThePageOnSidecarsShowsTheRealExample(t *testing.T) {
	text := page(t, "sidecars.md")
	t.Chdir(testenv.Root(t))
	var stdout, stderr strings.Builder
	if code := Run([]string{"calc", "--against", "fixtures/shop", "cpu/10"}, strings.NewReader(""), &stdout, &stderr); code != exitClean {
		t.Fatalf("exit code %d: %s", code, &stderr)
	}
	expectShown(t, "sidecars.md", text, "audit calc --against fixtures/shop cpu/10", stdout.String())
}

func TestTheREADMEShowsTheRealComment(t *testing.T) {
	readme := page(t, "../README.md")
	scaleUpAfterACommit(t, "flux", "apps/production/web.yaml")
	var quoted strings.Builder
	for line := range strings.Lines(failingAudit(t, "--base", "main", "--suggest", "--format", "markdown", ".")) {
		quoted.WriteString(strings.TrimRight("> "+line, " \n") + "\n")
	}
	if !strings.Contains(readme, "\n\n"+quoted.String()+"\n") {
		t.Errorf("README.md should show:\n%s", &quoted)
	}
}

func TestThePageOnFixesShowsTheRealAdvice(t *testing.T) {
	text := page(t, "fixes.md")
	t.Chdir(testenv.Root(t))
	_, help, _ := strings.Cut(failingAudit(t, "--root", ".", "fixtures/shop"), "= help: ")
	if help, _, _ = strings.Cut(help, "\n"); !strings.Contains(text, "```text\n"+help+"\n```") {
		t.Errorf("fixes.md should show: %s", help)
	}
}

func TestThePageOnPlacementShowsTheRealExample(t *testing.T) {
	text := page(t, "placement.md")
	t.Chdir(filepath.Join(testenv.Root(t), "fixtures", "pools"))
	expectShown(t, "placement.md", text, "audit", failingAudit(t, "--root", "."))
}

func TestThePagesOnDeployersShowTheRealExamples(t *testing.T) {
	for name, example := range map[string]struct{ edited, firstHidden string }{
		"flux":   {"apps/production/web.yaml", "  --> apps/base/namespace.yaml"},
		"argocd": {"values/production.yaml", "   = deployed by"},
	} {
		t.Run(name, func(t *testing.T) {
			text := page(t, name+".md")
			scaleUpAfterACommit(t, name, example.edited)
			expectShown(t, name+".md", text, "audit", failingAudit(t, "."))
			start, _, _ := strings.Cut(failingAudit(t, "--base", "main", "."), example.firstHidden)
			expectShown(t, name+".md", text, "audit --base main", start+"...\n")
		})
	}
}

// scaleUpAfterACommit enters a copy of a fixture, in which a file had fewer replicas at the last commit.
func scaleUpAfterACommit(t *testing.T, name, file string) {
	t.Helper()
	fixture := os.DirFS(filepath.Join(testenv.Root(t), "fixtures", name))
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.CopyFS(".", fixture))
	scaledUp, err := os.ReadFile(file)
	must(err)
	must(os.WriteFile(file, bytes.Replace(scaledUp, []byte("replicaCount: 8"), []byte("replicaCount: 2"), 1), 0o600))
	for _, args := range []string{"init --initial-branch=main", "add --all", "-c user.name=test -c user.email=test@example.com commit --message=first"} {
		must(exec.CommandContext(t.Context(), testenv.Tool(t, "git"), strings.Fields(args)...).Run())
	}
	must(os.WriteFile(file, scaledUp, 0o600))
}

func TestLinksBetweenPagesLeadSomewhere(t *testing.T) {
	root := testenv.Root(t)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	for _, file := range append(pages, filepath.Join(root, "README.md")) {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range link.FindAllStringSubmatch(string(text), -1) {
			target := filepath.Join(filepath.Dir(file), cmp.Or(match[1], filepath.Base(file)))
			if _, err := os.Stat(target); err != nil || match[2] != "" && !hasHeading(target, match[2]) {
				t.Errorf("%s links to %s, which is not there", filepath.Base(file), match[0][1:])
			}
		}
	}
}

// hasHeading reports whether a page has a heading to which GitHub gives this anchor.
func hasHeading(file, anchor string) bool {
	text, _ := os.ReadFile(file)
	punctuation := regexp.MustCompile(`[^\w -]`)
	for line := range strings.Lines(strings.ToLower(string(text))) {
		if line[0] == '#' && strings.ReplaceAll(strings.TrimSpace(punctuation.ReplaceAllString(line, "")), " ", "-") == anchor {
			return true
		}
	}
	return false
}
