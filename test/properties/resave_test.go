package properties

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/test/testenv"
)

// A resave is one way in which people, editors and Windows write a file again.
type resave struct {
	name  string
	apply func(string) string
	// harmless says that kubectl reads the same objects, so that the figures must be the same too.
	harmless bool
}

func replacing(pattern, with string) func(string) string {
	return func(text string) string { return regexp.MustCompile(pattern).ReplaceAllString(text, with) }
}

func asUTF16(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return encoded
	}
}

func resaves() []resave {
	return []resave{
		{"CRLF", replacing(`\n`, "\r\n"), true},
		{"byte order mark", replacing(`^`, "\uFEFF"), true},
		{"PowerShell's redirection", asUTF16(unicode.LittleEndian, unicode.UseBOM), true},
		{"UTF-16, big end first", asUTF16(unicode.BigEndian, unicode.UseBOM), true},
		{"no last line break", replacing(`\n+$`, ""), true},
		{"blanks after separators", replacing(`(?m)^---$`, "---  "), true},
		{"separators at both ends", replacing(`(?s)^.*$`, "---\n$0\n---\n"), true},
		{"Latin-1 comment", func(text string) string { return "# caf\xe9\n" + text }, true},
		{"UTF-16 without a mark", asUTF16(unicode.LittleEndian, unicode.IgnoreBOM), false},
		{"CR alone", replacing(`\n`, "\r"), false},
		{"tabs", replacing(`(?m)^  `, "\t"), false},
		{"no-break spaces after colons", replacing(`: `, ":\u00a0"), false},
		{"no-break spaces as indentation", replacing(`(?m)^  `, "\u00a0\u00a0"), false},
		{"curly quotes", replacing(`"([^"\n]*)"`, "“$1”"), false},
		{"dashes for separators", replacing(`(?m)^---$`, "—"), false},
		{"separators left out", replacing(`(?m)^---\n`, ""), false},
		{"Markdown fence", replacing(`(?s)^.*$`, "```yaml\n$0```\n"), false},
		{"shell prompt", replacing(`^`, "$$ cat file.yaml\n"), false},
		{"quoted in a mail", replacing(`(?m)^`, "> "), false},
		{"capital kind", replacing(`(?m)^kind:`, "Kind:"), false},
		{"capital header", replacing(`(?m)^apiVersion:(.*\n)kind:`, "ApiVersion:${1}Kind:"), false},
		{"capital spec", replacing(`(?m)^spec:`, "Spec:"), false},
		{"capital metadata", replacing(`(?m)^metadata:`, "Metadata:"), false},
		{"zero-width space in a key", replacing(`(?m)^spec:`, "\u200bspec:"), false},
	}
}

// figures returns all that a report says but for places and wording.
func figures(r *finding.Report) []any {
	var all []any
	for _, row := range r.Reservations {
		all = append(all, row.Namespace, row.Complete, row.Total, row.Ceiling, row.Peak, len(row.Quotas))
	}
	for _, f := range r.Findings {
		if f.Rule != document.RuleEncoding {
			all = append(all, f.Rule)
		}
	}
	return append(all, len(r.Sidecars), len(r.Constraints), len(r.Graphs), len(r.Pools))
}

// Whatever is done to a file that a walk finds, either the result stays or a new finding is in that file.
func TestNoResavedFixtureIsMisreadInSilence(t *testing.T) {
	testenv.Long(t)
	e := newEngine(t, 0)
	for _, fixture := range []string{"shop", "graph", "reservation/cloudnativepg"} {
		paths, _ := filepath.Glob(filepath.Join(testenv.Root(t), "fixtures", fixture, "*.yaml"))
		if len(paths) == 0 {
			t.Fatalf("%s has no files", fixture)
		}
		clean := auditResaved(t, e, paths, "", nil)
		for _, path := range paths {
			for _, r := range resaves() {
				got := auditResaved(t, e, paths, path, r.apply)
				says := slices.ContainsFunc(got.Findings, func(f finding.Finding) bool {
					isOld := func(old finding.Finding) bool { return old.ID == f.ID }
					return f.Location.File == filepath.Base(path) && f.Level != finding.Note && !slices.ContainsFunc(clean.Findings, isOld)
				})
				if !reflect.DeepEqual(figures(got), figures(clean)) && (r.harmless || !says) {
					t.Errorf("%s/%s, %s:\n got %v\nwant %v", fixture, filepath.Base(path), r.name, figures(got), figures(clean))
				}
			}
		}
	}
}

func auditResaved(t *testing.T, e *engine.Engine, paths []string, changed string, apply func(string) string) *finding.Report {
	t.Helper()
	var input manifest.Input
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		text := string(content)
		if path == changed {
			text = apply(text)
		}
		input.Append(new(document.Reader).Read(document.File{Name: filepath.Base(path), Text: text, Walked: true}))
	}
	report, err := e.Audit(t.Context(), engine.Target{Input: input})
	if err != nil {
		t.Fatal(err)
	}
	return report
}
