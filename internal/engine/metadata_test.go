package engine

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/builtins"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/policies"
	"github.com/manifest-audit/audit/test/testenv"
)

func TestPackagesFollowPathsAndHaveMetadata(t *testing.T) {
	for _, m := range newEngine(t).library.modules {
		want := strings.NewReplacer("policies/", "audit.rules.", "rego/", "audit.", "/", ".", ".rego", "").Replace(m.file)
		if m.Name != want || m.Description == "" {
			t.Errorf("%s is package %s with the description %q; want %s, and a description", m.file, m.Name, m.Description, want)
		}
	}
}

func TestEveryRuleIsDescribedAndTested(t *testing.T) {
	e := newEngine(t)
	for _, m := range e.library.modules {
		if m.ruleID() == "" {
			continue
		}
		rule := m.rule()
		if rule.Title == "" || rule.Description == "" || rule.Help == "" || rule.Level.Rank() == 0 {
			t.Errorf("%s needs a title, a description, a remedy and a level", rule.ID)
		}
		// A rule with no body is raised by Go, and tested there if it takes more than YAML text to raise it.
		test, err := fs.ReadFile(policies.Files, strings.TrimPrefix(strings.Replace(m.file, ".rego", "_test.rego", 1), "policies/"))
		if err != nil && len(m.Entries) == 0 {
			continue
		}
		if !bytes.Contains(test, []byte(".quiet(")) {
			t.Errorf("%s needs a test beside it with a near miss", rule.ID)
		}
		target, err := SelfContained(document.Read("example.yaml", []byte(rule.Example)))
		if err != nil {
			t.Fatal(err)
		}
		if stated, ok := strings.CutPrefix(rule.Example, "# with --criteria "); ok {
			key, value, _ := strings.Cut(strings.Fields(stated)[0], "=")
			target.Criteria = map[string]string{key: value}
		}
		report, err := e.Audit(t.Context(), target)
		if before, after, _ := strings.Cut(rule.Example, "# after the change"); rule.ReadsBase {
			after, snapshot, _ := strings.Cut(after, "# in the snapshot")
			report, err = e.auditTexts(t.Context(), before, after, snapshot)
		}
		if err != nil {
			t.Fatal(err)
		}
		if len(m.Entries) > 0 && !slices.ContainsFunc(report.Findings, func(f finding.Finding) bool { return f.Rule == rule.ID }) {
			t.Errorf("%s does not fire on its example", rule.ID)
		}
	}
}

// checkGenerated holds a file of the repository to its wanted content, or with -update writes that.
func checkGenerated(t *testing.T, name string, want []byte) {
	t.Helper()
	path := filepath.Join(testenv.Root(t), name)
	if *update {
		if err := os.WriteFile(path, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%s is stale; run `make generate` (%v)", name, err)
	}
}

// prose keeps Markdown from reading <domain> as a tag, or a pipe as the end of a cell.
func prose(text string) string {
	parts := strings.Split(strings.Join(strings.Fields(text), " "), "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.NewReplacer("<", `\<`, "*", `\*`, "$", `\$`).Replace(parts[i])
	}
	return strings.Join(parts, "`")
}

func TestGeneratedRulesPage(t *testing.T) {
	page := []byte("# Rules\n\nWritten by `make generate` from each rule's metadata. `audit explain RULE` prints one entry. " +
		"Levels can be changed in the\n[configuration](configuration.md).\n")
	area := ""
	for _, rule := range newEngine(t).Rules() {
		if next, _, _ := strings.Cut(rule.ID, "/"); next != area {
			area, page = next, fmt.Appendf(page, "\n## %s\n", next)
		}
		page = fmt.Appendf(page, "\n### %s\n\n**%s** (%s). %s\n\nRemedy: %s\n", rule.ID, prose(rule.Title), rule.Level, prose(rule.Description), prose(rule.Help))
		if rule.Example != "" {
			page = fmt.Appendf(page, "\n<details><summary>Example</summary>\n\n```yaml\n%s\n```\n\n</details>\n", strings.TrimSpace(rule.Example))
		}
	}
	checkGenerated(t, "docs/rules.md", page)
}

func TestGeneratedBuiltinsPage(t *testing.T) {
	page := []byte("# Builtins\n\nWritten by `make generate`. These are available beside OPA's own in [your rules](policies.md) and in `audit eval`:\n\n" +
		"```console\n$ audit eval 'quantity.add(\"1Gi\", \"512Mi\")'\n\"1536Mi\"\n```\n\n" +
		"A quantity is a string or a number, and results are strings in Kubernetes' canonical form. Never compare them with `<`:\n" +
		"`\"900m\" > \"2\"` is true in Rego. An argument of the wrong kind is an error. A builtin that reads what a user wrote\n" +
		"returns `error` in its result instead.\n")
	family := ""
	for _, b := range builtins.All() {
		if next, _, _ := strings.Cut(b.Decl.Name, "."); next != family {
			family, page = next, fmt.Appendf(page, "\n## %s\n\n| Builtin | Result |\n|---|---|\n", next)
		}
		var names []string
		for _, arg := range b.Decl.Decl.NamedFuncArgs().Args {
			name, _, _ := strings.Cut(arg.String(), ":")
			names = append(names, name)
		}
		page = fmt.Appendf(page, "| `%s(%s)` | %s |\n", b.Decl.Name, strings.Join(names, ", "), strings.ReplaceAll(prose(b.Decl.Description), "|", `\|`))
	}
	checkGenerated(t, "docs/builtins.md", page)
}
