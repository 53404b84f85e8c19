package report

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/test/testenv"
)

func TestEveryFormatAndJSONFieldIsDocumented(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "report.md"))
	if err != nil {
		t.Fatal(err)
	}
	mentions := func(name, owner string) {
		if !strings.Contains(string(page), "`"+name+"`") {
			t.Errorf("docs/report.md does not mention `%s` of %s", name, owner)
		}
	}
	for _, format := range Formats() {
		mentions(format, "the formats")
	}
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(of reflect.Type) {
		for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice || of.Kind() == reflect.Map {
			of = of.Elem()
		}
		if of.Kind() != reflect.Struct || seen[of] {
			return
		}
		seen[of] = true
		for _, field := range reflect.VisibleFields(of) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
				mentions(name, of.String())
				visit(field.Type)
			}
		}
	}
	visit(reflect.TypeFor[finding.Report]())
}
