package report

import (
	"encoding/json"
	"encoding/xml"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/finding"
)

// awkward means something to a terminal, a CI runner, Markdown, HTML and XML.
const awkward = "::error::x\n::warning::y\r ##[error]z \x1b[2J\x00\u009b\u202e\xff </script><img src=x> ]]> \"'&amp; [a](b) | `c` {0}"

// filledWith returns a report with s in each string that input can reach, so that a field added later is covered too.
func filledWith(s string) *finding.Report {
	r := withNodes(reviewed())
	r.Targets = append(r.Targets, "staging")
	var visit func(v reflect.Value)
	visit = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.String:
			if v.Type() == reflect.TypeFor[string]() && v.CanSet() {
				v.SetString(s)
			}
		case reflect.Pointer:
			visit(v.Elem())
		case reflect.Slice:
			for i := range v.Len() {
				visit(v.Index(i))
			}
		case reflect.Struct:
			for _, field := range v.Fields() {
				visit(field)
			}
		case reflect.Map:
			if amounts, ok := v.Interface().(finding.Amounts); ok && amounts != nil {
				amounts["requests."+s] = s
			}
		default:
		}
	}
	visit(reflect.ValueOf(r))
	return r
}

func checkStaysText(t *testing.T, s string) {
	t.Helper()
	r := filledWith(s)
	for _, format := range Formats() {
		text := render(t, format, r, Options{Verbose: true})
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && unsafeRune(r) }) {
			t.Errorf("%s has a control character or is not UTF-8", format)
		}
		lacks(t, text, "##[", "\r")
		commands := 0
		for line := range strings.Lines(text) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") {
				commands++
			}
		}
		if want := map[string]int{"github": len(selectFindings(r, fresh))}[format]; commands != want {
			t.Errorf("%s has %d workflow commands, want %d", format, commands, want)
		}
		switch format {
		case "json", "sarif", "gitlab":
			if !json.Valid([]byte(text)) {
				t.Errorf("%s is not JSON", format)
			}
		case "junit":
			if err := xml.Unmarshal([]byte(text), new(struct{})); err != nil {
				t.Error(err)
			}
			lacks(t, text, "<img")
		case "html":
			lacks(t, text, "<img")
		case "markdown":
			lacks(t, outsideFences(text), "<img")
		}
	}
}

// outsideFences drops the blocks of code, in which Markdown takes a tag as text. It closes one as early as CommonMark may.
func outsideFences(markdown string) string {
	var outside strings.Builder
	fence := 0
	for line := range strings.Lines(markdown) {
		trimmed := strings.TrimSpace(line)
		rest := strings.TrimLeft(trimmed, "`")
		switch ticks := len(trimmed) - len(rest); {
		case fence == 0 && ticks >= 3 && !strings.Contains(rest, "`"):
			fence = ticks
		case fence == 0:
			outside.WriteString(line)
		case ticks >= fence && rest == "":
			fence = 0
		}
	}
	return outside.String()
}

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{awkward, "", "::error::x", " \t::x::", ":", "##", "[", "#", "1e99999", "-1", "8Ei", "\u00a0::x::"} {
		f.Add(seed)
	}
	f.Fuzz(checkStaysText)
}

func TestJSONKeepsAwkwardTextExactly(t *testing.T) {
	want := strings.ToValidUTF8(awkward, "")
	if got := decode[finding.Report](t, render(t, "json", filledWith(want), Options{})).Findings[0].Message; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLongTextIsCut(t *testing.T) {
	r := filledWith(strings.Repeat("x", 100_000))
	for _, format := range []string{"text", "github", "junit", "markdown", "html"} {
		lacks(t, render(t, format, r, Options{Verbose: true}), strings.Repeat("x", maxAnnotationLength))
	}
}

func TestMarkdownEscapes(t *testing.T) {
	for in, want := range map[string]string{
		"shop: requests.cpu 6.2 -> 9.5 of 8 (78% -> 119%)": "shop: requests.cpu 6.2 -> 9.5 of 8 (78% -> 119%)",

		"![a](b) *c* `d` a|b ${e}": "!\\[a\\](b) \\*c\\* \\`d\\` a\\|b \\${e}",
		"<b>&lt;":                  "&lt;b>&amp;lt;",
		"@team #12 :tada: a:3:4":   "@&#8203;team #&#8203;12 :&#8203;tada: a:3:4",
		"https://a.test www.a":     `https\://a.test www\.a`,
		"# title":                  `\# title`,
		"- item\n> quote":          `\- item\\n> quote`,
		"12. item":                 `12\. item`,
	} {
		if got := markdown(in); got != want {
			t.Errorf("markdown(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestMarkdownFitsInAComment(t *testing.T) {
	for _, s := range []string{"a", strings.Repeat("@", 150), strings.Repeat("\x00@", 5000)} {
		r := filledWith(s)
		r.Findings, r.Fixed, r.Changes = slices.Repeat(r.Findings, 500), slices.Repeat(r.Fixed, 50), slices.Repeat(r.Changes, 50)
		r.Reservations, r.Pools = slices.Repeat(r.Reservations, 20), slices.Repeat(r.Pools, 20)
		r.NodePools = slices.Repeat(r.NodePools, 20)
		text := render(t, "markdown", r, Options{})
		if len(text) >= 65_536 {
			t.Errorf("%d bytes", len(text))
		}
		contains(t, text, "more findings", "<sub>Read 41 objects")
	}
}
