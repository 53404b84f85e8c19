package document

import (
	"bytes"
	"encoding/json"
	"flag"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/internal/manifest"
)

func TestMain(m *testing.M) {
	// Properties are seeded, unless the command line says otherwise.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// exact decodes JSON with its numbers kept as text.
func exact(t rapid.TB, text []byte) any {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return value
}

// checkAgainstKubectl fails unless a YAML document has the value that kubectl's converter gives it, or both refuse it.
func checkAgainstKubectl(t rapid.TB, text string) {
	t.Helper()
	p := whole(text, yamlDocument)
	got, problems := (&draft{source: &source{reader: new(Reader)}, piece: p}).value()
	want, err := sigsyaml.YAMLToJSON([]byte(normalize(text)))
	refused := got.Kind() == manifest.Absent && len(problems) > 0
	switch {
	case err != nil && !refused:
		t.Fatalf("%q\nwe read %s\nkubectl says %v", text, got, err)
	case err == nil && refused:
		t.Fatalf("%q\nwe say %s\nkubectl reads %s", text, problems[0].Message, want)
	case err == nil:
		if diff := cmp.Diff(exact(t, want), exact(t, []byte(got.String()))); diff != "" {
			t.Fatalf("%q (-kubectl +ours):\n%s", text, diff)
		}
	}
}

const scalars = `y Y yes Yes YES on On ON n N no No NO off Off OFF true True TRUE tRue yEs false ~ null Null NULL nULL
	0 -0 0644 0o644 089 0x1F 0X_1f 0b101 -0b101 0b-1 1_000 +1 1.0 1. 1.10 .5 -.5 ._5 1e3 129e6 1234e56 1e21 1e-7 1e999 1_0.5
	9007199254740993 9223372036854775807 9223372036854775808 18446744073709551616 -9223372036854775809
	12:30:45 100m 1Gi 1E = 2024-01-02 2024-01-02T03:04:05Z 1.2.3 + . 0x 0x1p3 Inf nan a-b é`

func TestScalarsAreKubectls(t *testing.T) {
	for _, text := range append(strings.Fields(scalars), ".inf", "-.Inf", ".NAN", "aGk=", "/w==", "''") {
		for _, tag := range []string{"", "!!str ", "!!int ", "!!float ", "!!bool ", "!!null ", "!!binary ", "!!timestamp ", "!Ref ", "! "} {
			checkAgainstKubectl(t, "a: "+tag+text)
			checkAgainstKubectl(t, tag+text+": a")
			checkAgainstKubectl(t, "a: "+tag+`"`+text+`"`)
		}
	}
}

func TestSamplesAreKubectls(t *testing.T) {
	const anchors = "r: &r {cpu: 1, mem: 2}\ns: &s {cpu: 9, z: 1}\nl: &l [1]\nk: &k key\nx: "
	for _, text := range []string{
		"*r", "{<<: *r, cpu: 3}", "{cpu: 3, <<: *r}", "{<<: [*r, *s]}", "{<<: *r, <<: *s}", `{"<<": x}`, "{<<: {a: 1}}",
		"{<<: *l}", "{<<: [1]}", "{<<: }", "{*k : 1}", "{*r : 1}", "*missing", "&x {y: *x}", "&x {<<: *x}", "!vault {a: 1}",
		"{a: {b: 1}, a: {c: 2}}", "|\n  no final line feed",
	} {
		checkAgainstKubectl(t, anchors+text)
	}
	for _, text := range ordinary() {
		checkAgainstKubectl(t, text)
	}
}

// yamlWriter writes a random document in all the styles that YAML has.
type yamlWriter struct {
	t *rapid.T
	// anchors are the names of the mappings that can be merged.
	anchors []string
}

func (w *yamlWriter) pick(options ...string) string {
	return rapid.SampledFrom(options).Draw(w.t, "choice")
}

func (w *yamlWriter) word() string { return w.pick(strings.Fields(scalars)...) }

func (w *yamlWriter) count() int { return rapid.IntRange(1, 4).Draw(w.t, "count") }

// key never returns two spellings of one key, between which kubectl would choose at random.
func (w *yamlWriter) key() string {
	return w.pick("a", "b", "c", "d", "e/f.g", "h i", `"j"`, "'k: l'", "on", "n", "80", "1.10", "010")
}

func (w *yamlWriter) scalar(indent string) string {
	next := func() string { return w.pick(" ", " ", "\n"+indent, "\n\n"+indent, " \n"+indent+" ") }
	switch w.pick("plain", "plain", "words", "single", "double", "tagged") {
	case "words":
		return w.word() + next() + w.pick("x", "- y", "a#b", "'")
	case "single":
		return "'" + w.word() + next() + w.pick("", "''", `\`, "# c", "a: b") + "'"
	case "double":
		return `"` + w.word() + w.pick("", "\\\n"+indent) + next() + w.pick("", `\"`, `\n`, `\u00e9`, `\ `, "\t") + `"`
	case "tagged":
		return w.pick("!!str ", "!Ref ") + w.word()
	}
	return w.word()
}

func (w *yamlWriter) flow(indent string, depth int) string {
	shape := w.pick("scalar", "list", "mapping")
	if depth == 0 || shape == "scalar" {
		return w.scalar(indent)
	}
	parts := make([]string, w.count()-1)
	for i := range parts {
		if parts[i] = w.flow(indent, depth-1); shape == "mapping" {
			parts[i] = w.key() + ": " + parts[i]
		}
	}
	body := strings.Join(parts, w.pick(", ", ",", ",\n"+indent, ", # c\n"+indent))
	if shape == "mapping" {
		return "{" + body + "}"
	}
	return "[" + body + "]"
}

// block returns what follows a key's colon or an item's dash, up to the end of its last line.
func (w *yamlWriter) block(outer string, depth int) string {
	indent, end := outer+w.pick(" ", "  ", "    "), w.pick("\n", "\n", " # c\n", "\n\n", "\n# c\n")
	text := ""
	switch shape := w.pick("flow", "flow", "empty", "text", "mapping", "mapping", "list", "anchor", "alias"); {
	case shape == "empty":
		return end
	case shape == "text":
		for range w.count() {
			text += w.pick(indent+"x y\n", indent+"# z\n", indent+" deeper\n", "\n", indent+"\n")
		}
		return " " + w.pick("|", ">", "|-", ">-", "|+", ">+", "|1") + w.pick("\n", " # c\n") + text
	case shape == "alias" && len(w.anchors) > 0:
		return " *" + w.pick(w.anchors...) + end
	case shape == "anchor" && depth > 0:
		name := "m" + strings.Repeat("x", w.count())
		defer func() { w.anchors = append(w.anchors, name) }()
		return " &" + name + end + w.mapping(indent, depth-1)
	case shape == "mapping" && depth > 0:
		return end + w.mapping(indent, depth-1)
	case shape == "list" && depth > 0:
		for range w.count() {
			if w.pick("compact", "plain") == "compact" {
				text += indent + "- " + strings.TrimLeft(w.mapping(indent+"  ", depth-1), " ")
			} else {
				text += indent + "-" + w.block(indent, depth-1)
			}
		}
		return end + text
	}
	return " " + w.flow(indent, 2) + end
}

func (w *yamlWriter) mapping(indent string, depth int) string {
	var text strings.Builder
	for range w.count() {
		if len(w.anchors) > 0 && w.pick("merge", "key", "key") == "merge" {
			first, second := "*"+w.pick(w.anchors...), "*"+w.pick(w.anchors...)
			text.WriteString(indent + "<<: " + w.pick(first, "["+first+", "+second+"]") + "\n")
		}
		text.WriteString(indent + w.key() + ":" + w.block(indent, depth))
	}
	return text.String()
}

func TestValuesAreKubectls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkAgainstKubectl(t, (&yamlWriter{t: t}).mapping("", 3))
	})
}

func FuzzScalar(f *testing.F) {
	for text := range strings.FieldsSeq(scalars) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Trim(text, "+-._:~=0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
			checkAgainstKubectl(t, "a: "+text)
			checkAgainstKubectl(t, "a:\n  "+text+": b")
		}
	})
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"a": [1, -2.50, 1e3, true, null, {}], "b": "\/\ud83d\ude00", "b": {"<<": "yes"}}`)
	f.Add("[\n\t{\"a\": 9007199254740993}\r\n]")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || len(text) > maxDepth {
			return
		}
		var want, got any
		err := json.Unmarshal([]byte(text), &want)
		value, problems := (&draft{source: &source{reader: new(Reader)}, piece: whole(text, jsonValue)}).value()
		if refused := value.Kind() == manifest.Absent && len(problems) > 0; refused != (err != nil) {
			t.Fatalf("%q: we read %s with %v, encoding/json says %v", text, value, problems, err)
		}
		if err == nil && (json.Unmarshal([]byte(value.String()), &got) != nil || !cmp.Equal(want, got)) {
			t.Fatalf("%q: we read %s", text, value)
		}
	})
}
