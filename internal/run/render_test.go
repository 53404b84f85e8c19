package run

import (
	"bytes"
	"testing"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

func FuzzRenderedYAMLReadsBack(f *testing.F) {
	for _, text := range []string{
		"", "on", "N", "~", "null", "<<", "=", "0755", "1_000", "1e3", "0x1F", "0b1", "12:30:45", "2024-01-02", ".inf", "---", "a: b", "# a",
		"a\nb\n", " a\nb", "\n\na", "a\n\tb", "a\r\nb", "a\n---\nb", "a\u2028b", "\ufeffa", "\x00", "{{ .x }}", "${X}",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = string([]rune(text))
		object, err := manifest.ValueOf(map[string]any{"list": []any{text, 1, 1.5, 1e21, true, nil, []any{}}, "map": map[string]any{text: text}})
		if err != nil {
			t.Fatal(err)
		}
		var out bytes.Buffer
		if err := (&Rendering{targets: []renderedTarget{{objects: []manifest.Value{object}}}}).WriteYAML(&out); err != nil {
			t.Fatal(err)
		}
		if got, err := document.ParseValue("rendered", out.Bytes()); err != nil || !got.Equal(object) {
			t.Fatalf("%s became %s (%v) through:\n%s", object, got, err, &out)
		}
	})
}
