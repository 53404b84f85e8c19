package document

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/test/testenv"
)

// ordinary is YAML as people and generators write it. The scanner has to take all of it.
func ordinary() []string {
	return []string{
		"a: 1\nb:\n  c: x y\n  d:\ne: ~\n",
		"# head\n\na: b # tail\n  # indented\nc: d#e\n",
		"a:\n- b: 1\n  c: [1, 'x', \"y\", {d: e}]\n-\n- - x\n  - y\nf:\n    -   g: 1\n        h: 2\n",
		"a: {b: [], c: {}, \"d\":1,\n  e: [\n    1, # one\n    2,\n  ]}\n",
		"a: |\n  x\n\n   y\n  # z\n\nb: |+\n  x\n\nc: |-\n\n  x\nd: |2 # c\n    x\ne: |\nf: |\n  a\tb\n  \tc\n",
		"a: >\n  x\n  y\n\n  z\n    w\n  v\nb: >-\n  x\n  y",
		"a: one\n  two\n\n  - three\nb:\n  four\n  five\n",
		"a: \"x\\n\\\"\\u00e9\\\n  \\ y\n\n  z \n  w\"\nb: 'it''s\n  here'\n'c d': \"\"\n",
		"on: yes\n80: 0755\n1.10: 1.10\nq: [1e3, 0x1F, 1_000, .5, 100m, 2024-01-02, -1, --flag, 12:30]\n",
		"url: http://a:80/b?c=d#e\nname: café ☕\r\nexpr: ${a.b[0] + c}\r\n",
		"  a: 1\n  b : 2\n",
		"{\"a\": [1, -2.50, 1e3, true, null, {}], \"b\": \"x\\n\"}",
	}
}

// unusual is what the scanner must leave to the parser.
func unusual() []string {
	return []string{
		"a: 1\na: 2\n", "{a: 1, a: 2}", "a: &x 1\nb: *x\n", "a: !!str 1\n", "<<: {a: 1}\n", "? a\n: b\n", "a: .inf\n", "~: 1\n",
		"a: b: c\n", "a:\n\tb: 1\n", "a: 1\n b: 2\n", "a: 'x\n", "a: [1\n", "a: {{ .x }}\n", "a: 1\n...\nb: 2\n", "a: \"\\/\"\n",
		"a: \x1b[0m\n", "a: x\u2028y\n", "  a: 1\nb: 2\n", "a: - b\n", "- a\nb: 1\n",
	}
}

// checkScanner fails if the scanner takes a piece that the parser reads otherwise, and reports whether it took it.
func checkScanner(t testing.TB, p piece) bool {
	t.Helper()
	got, ok := new(scanner).scan(p)
	if !ok {
		return false
	}
	want, problems := (&draft{source: &source{}, piece: p}).parsedValue()
	if len(problems) > 0 {
		t.Fatalf("the scanner took %q, of which the parser says: %s", p.text, problems[0].Message)
	}
	if got != want {
		t.Fatalf("%q\nscanner: %s\n parser: %s", p.text, got, want)
	}
	checkSeek(t, p, got)
	return true
}

// checkSeek fails if seek finds one of the first fields of a piece elsewhere than a tree does. It returns how many it found.
func checkSeek(t testing.TB, p piece, value manifest.Value) (found int) {
	t.Helper()
	if len(p.text) >= largeSize {
		return 0
	}
	src := &source{reader: &Reader{}}
	parsed := parse(src, p)
	paths := []manifest.Path{{}}
	for i := 0; i < min(len(paths), 16); i++ {
		for key := range value.At(paths[i]).Entries() {
			paths = append(paths, paths[i].With(key))
		}
		spot := manifest.Spot{Path: paths[i], Key: i%5 == 4}
		got, ok := seek(src, p, spot)
		if !ok {
			continue
		}
		found++
		want := parsed.locate(spot)
		if want.Excerpt = ""; got != want {
			t.Fatalf("%q at %s\nseek: %+v\ntree: %+v", p.text, spot.Path, got, want)
		}
	}
	return found
}

func TestSeekTakesBlockMappings(t *testing.T) {
	p := whole("kind: Job\n'spec' :\n  # how many\n  list:\n  - a\n  parallelism: 0x2 # two\n  name: \"é\"\n", yamlDocument)
	value, _ := new(scanner).scan(p)
	if found := checkSeek(t, p, value); found != 5 {
		t.Errorf("found %d fields of 5", found)
	}
}

func whole(text string, s syntax) piece {
	return piece{span: span{line: 1, column: 1, syntax: s}, text: text}
}

func TestScannerTakesOrdinaryText(t *testing.T) {
	for _, text := range ordinary() {
		if !checkScanner(t, whole(text, yamlDocument)) {
			t.Errorf("the scanner gave up on %q", text)
		}
	}
}

func TestScannerLeavesUnusualText(t *testing.T) {
	longKey, deep := strings.Repeat("k", 1100)+": 1", "a: "+strings.Repeat("[", maxDepth)+strings.Repeat("]", maxDepth)
	for _, text := range append(unusual(), longKey, deep) {
		if checkScanner(t, whole(text, yamlDocument)) {
			t.Errorf("the scanner took %q", text)
		}
	}
}

// publicFiles returns the YAML and JSON of the public projects kept beside the checkout.
func publicFiles(tb testing.TB, elem ...string) []File {
	tb.Helper()
	var files []File
	err := filepath.WalkDir(testenv.Shared(tb, elem...), func(path string, _ fs.DirEntry, err error) error {
		if extension := filepath.Ext(path); err != nil || extension != ".yaml" && extension != ".yml" && extension != ".json" {
			return err
		}
		text, err := os.ReadFile(path)
		files = append(files, File{Name: path, Text: string(text), Walked: true})
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
	return files
}

func TestScannerOnPublicManifests(t *testing.T) {
	taken, all := 0, 0
	for _, f := range publicFiles(t, "data") {
		for _, p := range split(f.Text) {
			if all++; checkScanner(t, p) {
				taken++
			}
		}
	}
	if t.Logf("the scanner took %d of %d documents", taken, all); taken*100 < all*98 {
		t.Error("want 98%")
	}
}

func FuzzScanner(f *testing.F) {
	for _, text := range append(unusual(), ordinary()...) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) {
			checkScanner(t, whole(text, yamlDocument))
			checkScanner(t, whole(text, yamlItem))
			checkScanner(t, whole(text, jsonValue))
		}
	})
}
