package document

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/manifest"
)

// underlined returns a location's line and the text that it marks.
func underlined(l manifest.Location) string {
	runes := []rune(l.Excerpt)
	if l.EndColumn-1 > len(runes) {
		return fmt.Sprintf("%d:%d with no excerpt", l.Line, l.Column)
	}
	return fmt.Sprintf("%d %s", l.Line, string(runes[l.Column-1:l.EndColumn-1]))
}

func TestLocate(t *testing.T) {
	const text = "# 1\n---\n" + `apiVersion: v1
kind: Pod
base: &base {cpu: !!str 1, é: "a\"b", z: 'it''s'}
list:
- name: a
  empty:
- plain
copy: *base
merged:
  <<: *base
  own: 1
twice: 1
twice: 2 # c
on: |- # c
  text
` + "odd: \"a\u2028b\"\nlast: x\n"
	for _, ending := range []string{"\n", "\r\n"} {
		origin := Read("f", []byte(byteOrderMark+strings.ReplaceAll(text, "\n", ending))).Objects[0].Origin
		for _, c := range []struct {
			spot manifest.Spot
			want string
		}{
			{manifest.Spot{}, "3 apiVersion"},
			{manifest.Spot{Path: manifest.Path{"kind"}}, "4 Pod"},
			{manifest.Spot{Path: manifest.Path{"kind"}, Key: true}, "4 kind"},
			{manifest.Spot{Path: manifest.Path{"base"}}, "5 base"},
			{manifest.Spot{Path: manifest.Path{"base", "cpu"}}, "5 1"},
			{manifest.Spot{Path: manifest.Path{"base", "é"}}, `5 "a\"b"`},
			{manifest.Spot{Path: manifest.Path{"base", "z"}}, "5 'it''s'"},
			{manifest.Spot{Path: manifest.Path{"base", "missing", 3}}, "5 base"},
			{manifest.Spot{Path: manifest.Path{"list", 0}}, "7 name"},
			{manifest.Spot{Path: manifest.Path{"list", 0, "empty"}}, "8 empty"},
			{manifest.Spot{Path: manifest.Path{"list", 1}}, "9 plain"},
			{manifest.Spot{Path: manifest.Path{"list", 2}}, "6 list"},
			{manifest.Spot{Path: manifest.Path{"copy", "cpu"}}, "10 *base"},
			{manifest.Spot{Path: manifest.Path{"merged", "cpu"}}, "12 *base"},
			{manifest.Spot{Path: manifest.Path{"merged", "own"}}, "13 1"},
			{manifest.Spot{Path: manifest.Path{"twice"}}, "15 2"},
			{manifest.Spot{Path: manifest.Path{"true"}}, "16 |-"},
			{manifest.Spot{Path: manifest.Path{"last"}}, "19 x"},
			{manifest.Spot{Path: manifest.Path{"kind"}, Offset: 9, Length: 1}, "4 Pod"},
		} {
			if got := underlined(origin.Locate(c.spot)); got != c.want {
				t.Errorf("%+v: got %q, want %q", c.spot, got, c.want)
			}
		}
	}
}

func TestLocateWithinAScalar(t *testing.T) {
	for text, want := range map[string]int{
		"x: é ${a.HERE}":                        4,
		"x: &a !!str one\n  two\n\n  ${HERE}":   7,
		`x: 'it''s ''HERE'''`:                   4,
		"x: \"\\t\\u00e9\\\"a\\\n  \\ b HERE\"": 5,
		"x: |\n  a\n\n    b\n  # HERE\n":        8,
		"x: >- # HERE\n  a\n  b HERE c\n":       6,
	} {
		o := Read("f", []byte(pod("a")+text)).Objects[0]
		before, _, _ := strings.Cut(o.Value.Get("x").Str(), "HERE")
		spot := manifest.Spot{Path: manifest.Path{"x"}, Offset: utf8.RuneCountInString(before), Length: len("HERE")}
		if got := underlined(o.Origin.Locate(spot)); got != fmt.Sprint(want, " HERE") {
			t.Errorf("%q: got %q, want line %d", text, got, want)
		}
	}
}

func TestLocateInJSON(t *testing.T) {
	const thing = `{"apiVersion": "v1", "kind": "Pod", "x": "\/\ud83d\ude00 HERE"}`
	for text, want := range map[string]string{
		"\n  " + thing: "2 HERE",
		"{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [\n\t" + thing + "\n]}": "2 HERE",
		podJSON("é") + thing: fmt.Sprintf("1:%d with no excerpt", len(podJSON("e"))+strings.Index(thing, "HERE")+1),
	} {
		objects := Read("f", []byte(text)).Objects
		got := objects[len(objects)-1].Origin.Locate(manifest.Spot{Path: manifest.Path{"x"}, Offset: 3, Length: 4})
		if underlined(got) != want {
			t.Errorf("%q: got %q, want %q", text, underlined(got), want)
		}
	}
}

func TestLocateInAFileThatChanged(t *testing.T) {
	disk := []byte(pod("a") + "---\n" + pod("b"))
	in := new(Reader).Read(File{Name: "f", Text: string(disk), Again: bytes.NewReader(disk)})
	copy(disk[len(disk)-4:], "c: d")
	name := manifest.Spot{Path: manifest.Path{"metadata", "name"}}
	if got := underlined(in.Objects[0].Origin.Locate(name)); got != "3 a" {
		t.Errorf("the document that stayed: got %q", got)
	}
	if got := in.Objects[1].Origin.Locate(name); got.Line != 5 || got.Excerpt != "" || got.Note == "" {
		t.Errorf("the document that changed: got %+v", got)
	}
	if _, err := in.Objects[0].Origin.Start().Source.Text(); err == nil {
		t.Error("the changed text was given out as the one that was audited")
	}
}

// everyPlace returns the location of every key and value under path.
func everyPlace(o *manifest.Object, path manifest.Path) []manifest.Location {
	places := []manifest.Location{o.Origin.Locate(manifest.Spot{Path: path}), o.Origin.Locate(manifest.Spot{Path: path, Key: true})}
	for key := range o.Value.At(path).Entries() {
		places = append(places, everyPlace(o, path.With(key))...)
	}
	for i := range o.Value.At(path).Items() {
		places = append(places, everyPlace(o, path.With(i))...)
	}
	text := o.Value.At(path).Str()
	for i := range text {
		places = append(places, o.Origin.Locate(manifest.Spot{Path: path, Offset: i, Length: 1}))
	}
	return places
}

func TestSecretsAreNeverQuoted(t *testing.T) {
	const (
		head       = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\n"
		secretJSON = `{"apiVersion": "v1", "kind": "Secret", "data": {"a": "hunter2"}}`
	)
	for name, text := range map[string]string{
		"block":            head + "data:\n  a: hunter2\n  b: |\n    hunter2\n",
		"kind last":        "apiVersion: v1\ndata: {a: hunter2}\nkind: Secret\n",
		"flow":             "{apiVersion: v1, kind: Secret, stringData: {a: 'x\n  hunter2'}, type: Opaque}",
		"repeated key":     head + "data:\n  a: hunter2\n  a: hunter2\n",
		"joined":           head + "data: {a: hunter2}\n" + pod("a") + "data: {}\n",
		"anchor":           head + "x: &x hunter2\ndata: {a: *x}\n",
		"merge":            head + "x: &x {data: {a: hunter2}}\n<<: *x\n",
		"last applied":     head + "x:\n  " + manifest.LastApplied + ": |\n    {\"data\": {\"a\": \"hunter2\"}}\n",
		"in a template":    pod("a") + "resources:\n- template:\n    kind: Secret\n    data:\n      a: hunter2${x}\n",
		"in a string":      pod("a") + "x: |\n  kind: Secret\n  data:\n    a: hunter2\n",
		"JSON neighbour":   podJSON("a") + secretJSON + podJSON("b"),
		"one-line list":    `{"apiVersion": "v1", "kind": "List", "items": [` + podJSON("a") + "," + secretJSON + "]}",
		"typed list":       "apiVersion: v1\nkind: SecretList\nitems:\n- data: {a: hunter2}\n",
		"typed flow list":  "apiVersion: v1\nkind: SecretList\nitems: [{data: {a: hunter2}}]\n",
		"syntax":           head + "data:\n  a: hunter2: x\n",
		"looks like alias": head + "stringData:\n  a: *hunter2\n",
		"looks like a tag": head + "stringData:\n  a: !!int hunter2\n",
		"looks templated":  head + "stringData:\n  a: {{hunter2}}\n",
		"looks like keys":  head + "stringData:\n  a: {hunter2, hunter2}\n",
		"broken JSON":      podJSON("a") + "\n" + podJSON("b") + "\n" + strings.Replace(secretJSON, `"a":`, `"a"`, 1),
		"separator":        head + "stringData:\n  a: |\n-----hunter2\nhunter2\n",
		"cut in two":       head + "stringData:\n  a: |\n---\nhunter2: hunter2\n",
		"after the end":    pod("a") + "...\n" + secretJSON,
		"no kind":          "data: {a: hunter2}\napiVersion: v1\nmetadata: {}\n",
		"Latin-1":          head + "stringData: {a: hunter2\xe9}\n",
	} {
		in := Read("f", []byte(text))
		var shown []string
		for _, p := range in.Problems {
			shown = append(shown, p.Message, p.Help, p.Subject, p.Location.Excerpt)
			for _, r := range p.Related {
				shown = append(shown, r.Message, r.Location.Excerpt)
			}
		}
		for _, o := range in.Objects {
			for _, l := range everyPlace(o, nil) {
				shown = append(shown, l.Excerpt)
			}
		}
		if all := strings.Join(shown, "\n"); len(shown) == 0 || strings.Contains(all, "hunter2") {
			t.Errorf("%s:\n%s", name, all)
		}
	}
}

func TestTheRestOfASecretIsQuoted(t *testing.T) {
	o := Read("f", []byte("apiVersion: v1\nkind: Secret\ndata:\n  a: b\nmetadata:\n  name: s\n")).Objects[0]
	for want, path := range map[string]manifest.Path{"3 data": {"data"}, "5 metadata": {"metadata"}, "6 s": {"metadata", "name"}} {
		if got := underlined(o.Origin.Locate(manifest.Spot{Path: path})); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// BenchmarkLocate finds 50,000 places in inputs of awkward shapes. None should cost much more than the others.
func BenchmarkLocate(b *testing.B) {
	const n = 50_000
	var keys strings.Builder
	for i := range n {
		fmt.Fprintf(&keys, "é%d: 1, ", i)
	}
	for name, text := range map[string]string{
		"documents":     strings.Repeat(pod("a")+"---\n", n),
		"list":          listHead + strings.Repeat(item("a"), n),
		"list-anchors":  listHead + item("&a a") + strings.Repeat(item("*a"), n),
		"one-line-list": `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Repeat(podJSON("é")+",", n) + "{}]}",
		"one-mapping":   "apiVersion: v1\nkind: Pod\nmetadata: {labels: {" + keys.String() + "}}",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				in := Read("f", []byte(text))
				if len(in.Objects)+len(in.Problems) < n {
					b.Fatalf("only %d objects and %d problems", len(in.Objects), len(in.Problems))
				}
				for _, o := range in.Objects {
					o.Origin.Locate(manifest.Spot{Path: manifest.Path{"metadata", "name"}})
				}
			}
		})
	}
}

func TestALineWithCredentialsInAURLIsNotQuoted(t *testing.T) {
	for url, isQuoted := range map[string]bool{
		"https://bot:hunter2@example.com/a": false, "https://hunter2@example.com": false, "redis://:hunter2@example.com": false,
		"ssh://git@example.com/a": true, "https://example.com:8443/a@v1": true, "oci://example.com/a:1@sha256:0": true,
	} {
		in := Read("a.yaml", []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: b, url: '"+url+"'}\n"))
		if at := manifest.FieldOf(in.Objects[0], "data", "a").Locate(); (at.Excerpt != "") != isQuoted {
			t.Errorf("with %s the excerpt is %q", url, at.Excerpt)
		}
	}
}
