package cli

import (
	"cmp"
	"os"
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

func TestTheREADMEShowsTheRealExample(t *testing.T) {
	readme := page(t, "../README.md")
	t.Chdir(testenv.Root(t))
	const file = "fixtures/shop/web.yaml"
	input, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	if code := Run([]string{"--root", ".", "fixtures/shop"}, strings.NewReader(""), &output, &output); code != exitFindings {
		t.Errorf("exit code %d", code)
	}
	for _, block := range []string{"# " + file + "\n" + string(input), "$ audit fixtures/shop\n" + output.String()} {
		if !strings.Contains(readme, "\n"+block+"```\n") {
			t.Errorf("README.md should show:\n%s", block)
		}
	}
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
