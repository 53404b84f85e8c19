package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/manifest-audit/audit/internal/config"
	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/internal/testenv"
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
		flags, _ := c.flags()
		visitShown(flags, func(f *pflag.Flag) {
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
