package plural

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gobuffalo/flect"
)

var update = flag.Bool("update", false, "rewrite table.txt from flect's source") //nolint:gochecknoglobals // A test flag.

// TestSameAsFlect tries every word and ending of the table, alone and in compounds.
func TestSameAsFlect(t *testing.T) {
	if *update {
		writeTable(t)
		return
	}
	for word := range strings.FieldsSeq(tableText + " Ingress NetworkPolicy Endpoints Gateway é 3 -") {
		title := strings.ToUpper(word[:1]) + word[1:]
		for _, form := range []string{word, strings.ToLower(word), title, strings.ToUpper(word)} {
			for _, prefix := range []string{"", "x", "Web", "DNS", "my-", "a.b", "a+"} {
				if name := strings.ToValidUTF8(prefix+form, ""); Of(name) != flect.Pluralize(name) {
					t.Errorf("the plural of %q is %q, want %q", name, Of(name), flect.Pluralize(name))
				}
			}
		}
	}
}

func writeTable(t *testing.T) {
	t.Helper()
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/gobuffalo/flect").Output()
	if err != nil {
		t.Fatal(err)
	}
	find := func(file, pattern string) [][]string {
		source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), file))
		if err != nil {
			t.Fatal(err)
		}
		return regexp.MustCompile(`(?m)^\t`+pattern).FindAllStringSubmatch(string(source), -1)
	}
	var lines, endings []string
	for _, m := range find("plural_rules.go", `\{singular: "(\w+)"(?:, plural: "(\w+)")?(?:, alternative: "(\w+)")?(.*)\}`) {
		singular, plural, alternative, flags := m[1], m[2], m[3], m[4]
		if plural == "" {
			plural = singular
		}
		lines = append(lines, fmt.Sprintln("word", singular, plural))
		for word := range strings.FieldsSeq(plural + " " + alternative) {
			if !strings.Contains(flags, "unidirectional") {
				lines = append(lines, fmt.Sprintln("plural", word))
			}
		}
		if !strings.Contains(flags, "exact") {
			endings = append(endings, fmt.Sprintln("ending", singular, plural))
		}
	}
	slices.Reverse(endings)
	for _, m := range find("plural_rules.go", `\{"(\w+)", "(\w+)"\}`) {
		endings = append(endings, fmt.Sprintln("ending", m[1], m[2]))
	}
	for _, m := range find("acronyms.go", `"([^" ]+)": +true`) {
		lines = append(lines, fmt.Sprintln("acronym", m[1]))
	}
	if err := os.WriteFile("table.txt", []byte(strings.Join(append(lines, endings...), "")), 0o600); err != nil {
		t.Fatal(err)
	}
}
