package document

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/manifest-audit/audit/internal/manifest"
)

// pod is three lines of YAML, and podJSON one of JSON without a line feed.
func pod(name string) string { return "apiVersion: v1\nkind: Pod\nmetadata: {name: " + name + "}\n" }

func podJSON(name string) string {
	return `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "` + name + `"}}`
}

// item is pod as an entry of a block sequence.
func item(name string) string {
	return "- " + strings.ReplaceAll(strings.TrimSuffix(pod(name), "\n"), "\n", "\n  ") + "\n"
}

const listHead = "apiVersion: v1\nkind: List\nitems:\n"

// outline lists the objects, problems and skips of an input, each with its line. A problem that loses objects has a "!".
func outline(in manifest.Input) string {
	var parts []string
	for _, o := range in.Objects {
		parts = append(parts, fmt.Sprintf("%s@%d", o.Label(), o.Origin.Start().Line))
	}
	for _, p := range in.Problems {
		rule := strings.TrimPrefix(p.Rule, "input/")
		if p.Lost {
			rule += "!"
		}
		parts = append(parts, fmt.Sprintf("%s@%d", rule, p.Location.Line))
	}
	for _, s := range in.Skipped {
		parts = append(parts, fmt.Sprintf("skip@%d", s.Line))
	}
	return strings.Join(parts, " ")
}

type readCase struct{ name, text, want string }

func checkReads(t *testing.T, walked bool, cases []readCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			in := new(Reader).Read(File{Name: "f", Text: c.text, Walked: walked})
			for _, o := range in.Objects {
				in.Problems = append(in.Problems, CheckMetadata(o)...)
			}
			if got := outline(in); got != c.want {
				t.Errorf("got  %s\nwant %s\n%.600v", got, c.want, fmt.Sprint(in.Problems))
			}
		})
	}
}

func TestEncodings(t *testing.T) {
	two := pod("a") + "---\n" + pod("b")
	encoded := func(text string, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	checkReads(t, false, []readCase{
		{"mark", byteOrderMark + two, "Pod/a@1 Pod/b@5"},
		{"mark before a separator", byteOrderMark + "---\n" + pod("a"), "Pod/a@2"},
		{"mark before JSON", byteOrderMark + podJSON("a") + podJSON("b"), "Pod/a@1 Pod/b@1"},
		{"mark after a separator", pod("a") + "---\n" + byteOrderMark + pod("b"), "Pod/a@1 Pod/b@5"},
		{"mark before a later separator", pod("a") + byteOrderMark + "---\n" + pod("b"), "Pod/a@1 Pod/b@5 parse-error!@4"},
		{"UTF-16", encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(pod("é"))), "Pod/é@1"},
		{"UTF-16 twice", encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(two)), "Pod/a@1 Pod/b@5 encoding@1"},
		{"UTF-16 unmarked", encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(two)), "parse-error!@1"},
		{"UTF-32", encoded(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewEncoder().String(two)), "parse-error!@1"},
		{"Latin-1", pod("caf\xe9"), "Pod/caf\uFFFD@1 encoding@3"},
		{"CRLF", strings.ReplaceAll(two, "\n", "\r\n"), "Pod/a@1 Pod/b@5"},
		{"CR", strings.ReplaceAll(two, "\n", "\r"), "Pod/a@1 dropped-content@5"},
		{"CR after a comment", strings.ReplaceAll("--- # c\n"+two, "\n", "\r"), "Pod/a@2 dropped-content@6"},
		{"colour", pod("a") + "---\n# x\n\x1b[36mkind\x1b[0m: Pod\n", "Pod/a@1 parse-error!@6"},
	})
}

func TestDocuments(t *testing.T) {
	checkReads(t, false, []readCase{
		{"empty", "", ""},
		{"empty documents", "---\n---\n# c\n---\nnull\n---\n~\n---\n...\n", ""},
		{"separators", "--- \n" + pod("a") + "--- # c\n# d\n\n" + pod("b") + "---# c\n" + pod("c") + "---", "Pod/a@2 Pod/b@8 Pod/c@12"},
		{"indented separator", pod("a") + "x: |\n  ---\n  y\n", "Pod/a@1"},
		{"four dashes", pod("a") + "----\n" + pod("b"), "Pod/a@1 Pod/b@5 parse-error!@4"},
		{"content on a separator", "---apiVersion: v1\nkind: Pod\nspec: {}\n---\n" + pod("b"), "Pod/b@5 parse-error!@1"},
		{"end marker", pod("a") + "...\n---\n" + pod("b") + "...\n# c\n", "Pod/a@1 Pod/b@6"},
		{"after an end marker", pod("a") + "...\n\n" + pod("b") + "---\n" + pod("c"), "Pod/a@1 Pod/c@10 dropped-content@6"},
		{"no separator", "# c\n" + pod("a") + pod("b"), "Pod/b@2 dropped-content@2"},
		{"directive", "%YAML 1.1\n---\n" + pod("a"), "Pod/a@3 parse-error!@1"},
		{"tab", pod("a") + "spec:\n  a: b\n\tc: d\n", "parse-error!@6"},
		{"stray indentation", pod("a") + "---\n" + pod("b") + "spec:\n  a:\n    b: 1\n   c: 2\n", "Pod/a@1 parse-error!@11"},
		{"item among keys", pod("a") + "spec:\n  a: 1\n  b: 2\n  - c\n", "parse-error!@7"},
		{"no colon", pod("a") + "spec:\n  a: 1\n  b\n\n  c: 2\n", "parse-error!@6"},
		{"open quote", pod("a") + "spec:\n  a: 'x\n  b: 2\n", "parse-error!@5"},
		{"unknown anchor", pod("&a a") + "---\n" + pod("b") + "# *a\nx: a*a\ny: *a\n", "Pod/a@1 parse-error!@10"},
		{"infinity", pod("a") + "x: .inf\n", "parse-error!@4"},
		{"repeated key", pod("a") + "x: &x\n  a: 1\n  a: 2\ny: *x\n", "Pod/a@1 duplicate-key@6"},
		{"repeated merge", pod("a") + "x: &x {a: 1}\ny:\n  <<: *x\n  <<: *x\n", "Pod/a@1 duplicate-key@7"},
		{"merge last", pod("a") + "x: &x {a: 1}\ny:\n  a: 2\n  <<: *x\n", "Pod/a@1 merge-order@7"},
		{"merge last, same value", pod("a") + "x: &x {a: 1}\ny:\n  a: 1\n  <<: *x\n", "Pod/a@1"},
		{"template", "# c\n{{- if .Values.x }}\n" + pod("a") + "{{- end }}\n", "unrendered!@2"},
		{"template first", "{{- if .Values.x }}\n" + pod("a") + "{{- end }}\n", "unrendered!@1"},
		{"template as a value", pod("a") + "x: {{ .x }}\n", "unrendered!@4"},
		{"braces in a string", pod("a") + "x: '{{ .x }}'\ny: ${Y}\n", "Pod/a@1"},
		{"variable in flow style", pod("a") + "x: {cpu: ${X}}\n", "unrendered!@4"},
		{"variable beside a mistake", pod("a") + "x: ${X}\ny: a: b\n", "parse-error!@5"},
		{"Helm preamble", "Pulled: example.com/chart:1\nDigest: sha256:0\n---\n" + pod("a"), "Pod/a@4"},
	})
}

func TestParseErrorsNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		pod("a") + "spec:\n\ta: b\n":               "5 tab",
		pod("a") + "spec:\n  a:\u00a0b\n  c: d\n":  "5 no-break space",
		"```yaml\n" + pod("a"):                     "1 Markdown",
		"// c\n" + podJSON("a"):                    "1 style of comment",
		pod("a") + "<<<<<<< HEAD\na: 1\n=======\n": "4 merge conflict",
		pod("a") + "\x1b[36ma\x1b[0m: 1\n":         "4 colour",
		"// c\n{\n  \"a\": 1\n}":                   "1 style of comment",
		"a: |\n  // c\nb: c: d\n":                  "3 mapping values",
		"%YAML 1.2\n":                              "1 directives",
		"a\x00:\x00":                               "1 UTF-16",
	} {
		line, cause, _ := strings.Cut(want, " ")
		if p := Read("f", []byte(text)).Problems[0]; fmt.Sprint(p.Location.Line) != line || !strings.Contains(p.Message, cause) {
			t.Errorf("%q: got %s: %s, want line %s", text, p.Location, p.Message, want)
		}
	}
}

func TestJSON(t *testing.T) {
	a, b, c := podJSON("a"), podJSON("b"), podJSON("c")
	checkReads(t, false, []readCase{
		{"stream", "\n" + a + b + "\n" + c + "\n", "Pod/a@2 Pod/b@2 Pod/c@3"},
		{"escapes", podJSON(`\/\ud83d\ude00`), "Pod//😀@1"},
		{"after a comment", "# c\n" + a + "\n" + b + "\n", "Pod/a@2 dropped-content@3"},
		{"flow YAML", "{apiVersion: v1, kind: Pod,}\n---\n" + b, "Pod@1 Pod/b@3"},
		{"trailing comma", strings.Replace(a, "}}", "},}", 1), "Pod/a@1"},
		{"then YAML", a + "\n---\n" + pod("b"), "Pod/a@1 Pod/b@3"},
		{"two, then a separator", a + "\n" + b + "\n---\n" + pod("c"), "Pod/a@1 Pod/b@2 Pod/c@4 parse-error!@3"},
		{"broken first line", a[:30] + "\n" + b + "\n" + c, "Pod/b@2 Pod/c@3 parse-error!@1"},
		{"broken third line", a + "\n" + b + "\n" + c[:len(c)-1] + "\n" + a, "Pod/a@1 Pod/b@2 Pod/a@4 parse-error!@3"},
		{"missing comma", "{\n \"kind\": \"Pod\"\n \"a\": 1\n}\n---\n" + pod("b"), "Pod/b@6 parse-error!@3"},
		{"repeated key", "{\"apiVersion\": \"v1\", \"kind\": \"Pod\", \"a\": 1,\n\"a\": 2}", "Pod@1 duplicate-key@2"},
		{"huge number", "{\"apiVersion\": \"v1\", \"kind\": \"Pod\",\n\"a\": 1e999999999}", "parse-error!@2"},
		{"array", "[" + a + "]", "not-a-manifest!@1 skip@1"},
	})
}

func TestObjects(t *testing.T) {
	checkReads(t, false, []readCase{
		{"list", pod("a") + "---\n" + listHead + item("b") + "# c\n\n" + item("c"), "Pod/a@1 Pod/b@8 Pod/c@13"},
		{"kind after the items", "items:\n  - {apiVersion: v1, kind: Pod}\n  - {}\napiVersion: v1\nkind: List\n", "Pod@2 not-a-manifest@3 skip@3"},
		{"flow list", "apiVersion: v1\nkind: List\nitems: [\n" + podJSON("a") + ",\n" + podJSON("b") + "]", "Pod/a@4 Pod/b@5"},
		{"JSON list", "{\"items\": [\n" + podJSON("a") + ",\n" + podJSON("b") + `], "apiVersion": "v1", "kind": "List"}`, "Pod/a@2 Pod/b@3"},
		{"anchor across items", listHead + item("&n a") + item("*n"), "Pod/a@4 Pod/a@7"},
		{"dash in a string", listHead + item("a") + "  x: 'a\n- b'\n", "Pod/a@4"},
		{"items in a string", "apiVersion: v1\nkind: List\nx: '\nitems:\n" + item("a") + "y: z'\n", "not-a-manifest@1 skip@1"},
		{"items twice", listHead + item("a") + "items:\n" + item("b"), "Pod/b@8 duplicate-key@7"},
		{"broken item", listHead + item("a") + "- a: b: c\n", "parse-error!@7"},
		{"typed list", "apiVersion: v1\nkind: PodList\nitems:\n- metadata: {name: a}\n- kind: Pod\n", "Pod/a@4 not-a-manifest!@5 skip@5"},
		{"nested list", listHead + "- apiVersion: v1\n  kind: List\n  items:\n  - " + podJSON("a") + "\n", "Pod/a@7"},
		{"empty lists", listHead + "---\napiVersion: v1\nkind: PodList\nitems: []\n", ""},
		{"items of the wrong shape", listHead + "  a: b\n", "not-a-manifest@1 skip@1"},
		{"named like a list", "apiVersion: x/v1\nkind: AllowList\n", "AllowList@1"},
		{"items of another kind", pod("a") + "items:\n" + item("b"), "Pod/a@1"},
		{"function input", "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n" + item("a"), "Pod/a@4"},
		{"values", "replicas: 1\nreplicas: 2\n", "not-a-manifest@1 skip@1"},
		{"capital", "apiVersion: v1\nKind: Pod\n", "not-a-manifest!@1 skip@1"},
		{"kubectl version", `{"serverVersion": {"gitVersion": "v1.34.0"}}`, "KubectlVersion@1"},
		{"chart", "apiVersion: v2\nname: web\nversion: 1.0\nkubeVersion: '>=1.30'\n", "Chart/web@1"},
		{"measurements", "measurements: []\n", "Measurements@1"},
		{"encrypted", "apiVersion: ENC[AES256_GCM,data:x]\nkind: ENC[AES256_GCM,data:y]\nsops: {}\n", "skip@1"},
		{"metadata", "apiVersion: v1\nkind: Pod\nmetadata:\n  name: 010\n  namespace: no\n  labels: [a]\n  annotations: {a: , b: on}\n",
			"Pod/no/010@1 invalid-metadata@4 invalid-metadata@5 invalid-metadata@6 invalid-metadata@7"},
		{"pod template", "apiVersion: apps/v1\nkind: Deployment\nspec:\n  template: {metadata: {labels: {v: 1}}}\n", "Deployment@1 invalid-metadata@4"},
		{"job template", "apiVersion: keda.sh/v1\nkind: ScaledJob\nspec:\n  jobTargetRef: {template: {metadata: {labels: {v: 1}}}}\n", "ScaledJob@1 invalid-metadata@4"},
		{"template of another kind", "apiVersion: x/v1\nkind: Thing\nspec:\n  template: {metadata: {labels: {v: 1}}}\n", "Thing@1"},
	})
}

func TestWalkedFiles(t *testing.T) {
	checkReads(t, true, []readCase{
		{"values", "replicas: 1\n---\n- a\n", "skip@1 skip@3"},
		{"values beside an object", "replicas: 1\n---\n" + pod("a"), "Pod/a@3 not-a-manifest@1 skip@1"},
		{"only a kind", "kind: pipeline\nsteps: []\n", "skip@1"},
		{"a kind and a spec", "kind: Pod\nspec: {}\n", "not-a-manifest!@1 skip@1"},
		{"a kind that does not count", "kind: ConfigMap\nmetadata: {}\n", "not-a-manifest@1 skip@1"},
		{"a workload that lost its kind", "apiVersion: apps/v1\nspec: {template: {}}\n", "not-a-manifest!@1 skip@1"},
		{"another tool's Cluster", "ApiVersion: kind.x-k8s.io/v1\nKind: Cluster\nSpec: {}\n", "not-a-manifest@1 skip@1"},
		{"misspelt keys", "api_version: v1\nknid: Pod\nMetadata: {}\n", "not-a-manifest!@1 skip@1"},
		{"misspelt keys and no body", "api_version: v1\nknid: Pod\n", "skip@1"},
		{"objects in an array", item("a") + item("b"), "not-a-manifest!@1 skip@1"},
		{"references in an array", "- {apiVersion: v1, kind: Pod, name: a}\n", "skip@1"},
		{"export that was cut off", "apiVersion: v1\nitems:\n" + item("a"), "not-a-manifest!@1 skip@1"},
		{"list with miscased items", "apiVersion: v1\nkind: List\nItems:\n" + item("a"), "not-a-manifest!@1 skip@1"},
		{"typed list with misspelt items", "apiVersion: v1\nkind: PodList\nitem:\n" + item("a"), "not-a-manifest!@1 skip@1"},
		{"broken with miscased keys", "ApiVersion: v1\nKIND: Pod\na: b: c\n", "parse-error!@3"},
		{"list whose items lost their place", listHead + "\u00a0- kind: Pod\n", "not-a-manifest@1 skip@1"},
		{"list after kubectl version", "serverVersion: {major: 1}\n" + listHead + item("a"), "Pod/a@5 dropped-content@1"},
		{"LFS pointer", "version https://git-lfs.github.com/spec/v1\nsize 9\n", "not-audited!@1 skip@0"},
		{"JSON with comments", "{\n  // c: d\n  \"a\": /* e */ 1,\n  \"b\": [1 2]]\n}", "skip@0"},
		{"template of something else", "a: {{ .b }}\n", "skip@0"},
		{"Latin-1 in something else", "a: caf\xe9\n", "skip@1"},
		{"broken manifest", pod("a") + "a: b: c\n", "parse-error!@4"},
		{"manifest in colour", "\x1b[36mapiVersion\x1b[0m: v1\n\x1b[36mkind\x1b[0m: Pod\n", "parse-error!@1"},
	})
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	bomb, merges := "l0: &l0 [x]\n", "l0: &l0 {a: 1}\n"
	for i := range 9 {
		aliases := strings.Repeat(fmt.Sprintf("*l%d,", i), 9)
		bomb += fmt.Sprintf("l%d: &l%[1]d [%s]\n", i+1, aliases)
		merges += fmt.Sprintf("l%d: &l%[1]d {<<: [%s]}\n", i+1, aliases)
	}
	after := "\n---\n" + pod("b")
	big := "  x: " + strings.Repeat("x", maxDocumentSize/2) + "\n"
	checkReads(t, false, []readCase{
		{"deep", pod("a") + "x: " + nested(maxDepth-1), "Pod/a@1"},
		{"too deep", pod("a") + "x: " + nested(maxDepth) + after, "Pod/b@6 parse-error!@4"},
		{"too deep for the parser", pod("a") + "x: " + nested(20*maxDepth) + after, "Pod/b@6 parse-error!@4"},
		{"too deep JSON", `{"a": ` + nested(20*maxDepth) + "}" + after, "Pod/b@3 parse-error!@1"},
		{"alias loop", pod("a") + "x: &x {y: *x}" + after, "Pod/b@6 parse-error!@4"},
		{"alias bomb", pod("a") + bomb + after, "Pod/b@16 parse-error!@8"},
		{"merge bomb", pod("a") + merges + after, "Pod/b@16 parse-error!@8"},
		{"large document", pod("a") + "y:\n" + big + "z:\n" + big + after, "Pod/b@10 parse-error!@1"},
		{"many values", pod("a") + "x: [" + strings.Repeat("xx, ", maxNodes) + "]", "Pod/a@1"},
		{"many values and an anchor", pod("a") + "x: &x [" + strings.Repeat("xx, ", maxNodes) + "]" + after, "Pod/b@6 parse-error!@1"},
		{"large list", listHead + item("a") + big + item("b") + big + "- a: b: c\n", "Pod/a@4 Pod/b@8 parse-error!@12"},
	})
	pieces := split(strings.Repeat("a\n---\n", maxDocuments+9))
	if len(pieces) != 1 || pieces[0].fault == nil || pieces[0].line != 2*maxDocuments+1 {
		t.Errorf("got %d pieces, want one with a fault, at the first document past the limit", len(pieces))
	}
}

func TestPagedList(t *testing.T) {
	for token, want := range map[string]bool{"abc": true, `""`: false} {
		in := Read("f", []byte("apiVersion: v1\nkind: NodeList\nitems:\n- metadata: {name: a}\nmetadata: {continue: "+token+"}\n"))
		if o := in.Objects[0]; o.Paged != want || o.Value.Get("kind").Str() != "Node" {
			t.Errorf("continue %s: paged is %v in %s", token, o.Paged, o.Value)
		}
	}
}

func TestLargeFileKeepsItsOrder(t *testing.T) {
	var documents, items, want []string
	for i := range 3 * batchSize / len(pod("p")) {
		name := fmt.Sprint("p", i)
		documents, items = append(documents, pod(name)), append(items, item(name)+"\n")
		want = append(want, fmt.Sprintf("Pod/%s@%d", name, 4+4*i))
	}
	checkReads(t, false, []readCase{
		{"documents", "\n\n\n" + strings.Join(documents, "---\n"), strings.Join(want, " ")},
		{"items", listHead + strings.Join(items, ""), strings.Join(want, " ")},
	})
}

func TestParseValue(t *testing.T) {
	for text, want := range map[string]string{
		"":                  "null",
		"12":                "12",
		`["\/"]`:            `["/"]`,
		"a: [on, 1.30]":     `{"a":[true,1.3]}`,
		listHead:            `{"apiVersion":"v1","kind":"List","items":null}`,
		"a: 1\n---\nb: 2\n": "f:3: expected one document, but a second starts here",
		"a: 1\nb: c: d\n":   "f:2:1: invalid YAML: mapping values are not allowed in this context",
	} {
		value, err := ParseValue("f", []byte(text))
		got := value.String()
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestSourceComment(t *testing.T) {
	text := "---\n# Source: c/a.yaml\n" + pod("a") + "---\n" + pod("b") + "# Source: no\n---\n# Source: c/l.yaml\n" + listHead + item("c")
	var got []string
	for _, o := range Read("f", []byte(text)).Objects {
		got = append(got, SourceComment(o.Origin))
	}
	if diff := cmp.Diff([]string{"c/a.yaml", "", "c/l.yaml"}, got); diff != "" {
		t.Error(diff)
	}
}

// FuzzRead checks the splitter and all after it: no text causes a panic, every place lies in the file, and cutting a
// list into items changes no object.
func FuzzRead(f *testing.F) {
	for _, text := range []string{
		pod("a") + "--- # c\r\n" + pod("&x b") + "y: {<<: {a: *x}, a: \"\\u00e9\"}\n...\nz\n----\n",
		listHead + item("a") + "# c\n" + item("'b'") + "metadata: {}\n",
		`{"apiVersion": "v1", "kind": "PodList", "items": [{"metadata": {"name": "a"}}, {}]}` + podJSON("b") + "\n---\n",
		"\xff\xfea\x00:\x00", byteOrderMark + "a: \u2028{{ b }} ${c}\r",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		in := Read("f", []byte(text))
		lines := strings.Count(normalize(decode(text).text), "\n") + 1
		check := func(l manifest.Location) {
			if l.Line < 1 || l.Line > lines || l.EndColumn < l.Column {
				t.Fatalf("%q: %+v is outside the file", text, l)
			}
		}
		for _, p := range in.Problems {
			check(p.Location)
		}
		for _, o := range in.Objects {
			check(o.Origin.Start())
			for key := range o.Value.Entries() {
				check(o.Origin.Locate(manifest.Spot{Path: manifest.Path{key}, Offset: 1, Length: 2}))
			}
		}
		src, decoded := new(Reader).open(File{Text: text})
		for _, p := range split(decoded.text) {
			var cut, uncut harvest
			if !src.readList(p, &cut) {
				continue
			}
			uncut.read(&draft{source: src, piece: p}, nil)
			values := cmp.Transformer("value", func(o *manifest.Object) string { return o.Value.String() })
			if diff := cmp.Diff(uncut.Objects, cut.Objects, values); diff != "" {
				t.Fatalf("%q (-whole +by item):\n%s", text, diff)
			}
		}
	})
}
