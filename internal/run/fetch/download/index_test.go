package download

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"
)

func TestMain(m *testing.M) {
	// Properties are seeded, unless the command line says otherwise.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func indexOf(text string) *index {
	return newIndex(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))))
}

const helmIndex = `apiVersion: v1
entries:
  db:
  - version: 9.0.0
  web:
  - annotations:
      changes: |
        - version: 7.0.0

        # db:
        digest: no
    dependencies:
    - name: db
      version: 9.0.0
    description: 'A text that goes
      version: on'
    digest: abc
    urls:
    - web-1.10.tgz
    - mirror.tgz
    version: "1.10"
  - urls:
    - web-1.0.0.tgz
    version: 1.0.0
  z: []
generated: "2000-01-01T00:00:00Z"
`

const jsonIndex = `{"serverInfo": {"entries": 1}, "entries": {"db": [{"version": "9.0.0"}], "y": null, "z": [], "web" : [
	{"digest": "abc", "urls": ["web-1.10.tgz"], "version": "1.10", "dependencies": [{"version": "]"}]} ,
	{"urls": ["web-1.0.0.tgz"], "version": "1.0.0"} ]}, "apiVersion": "v1"}`

// outlinedIndexes are the forms that are read at any size.
func outlinedIndexes() map[string]string {
	return map[string]string{
		"Helm's":                          helmIndex,
		"JSON":                            jsonIndex,
		"JSON from Windows":               "\ufeff\r\n" + jsonIndex,
		"from Windows":                    "\ufeff" + strings.ReplaceAll(helmIndex, "\n", "\r\n"),
		"with markers":                    "%YAML 1.1\n--- # the index\n" + helmIndex + "...\n",
		"indented as a whole":             " " + strings.ReplaceAll(helmIndex, "\n", "\n "),
		"with no last newline":            strings.TrimSuffix(helmIndex, "\n  z: []\ngenerated: \"2000-01-01T00:00:00Z\"\n"),
		"with aliases in what is skipped": strings.NewReplacer("  - version: 9.0.0\n", "  - home: &a x\n", "    digest: abc", "    home: *a\n    digest: abc").Replace(helmIndex),
		"typed by a person": `"entries":   # all of them
    'web' :
# the newest
        -   "version": 1.10  # no float
            urls: [
              web-1.10.tgz ]
            digest:
                abc
        -
          {version: 1.0.0,
           urls: [web-1.0.0.tgz]}
`,
	}
}

func webReleases() []release {
	return []release{{"1.10", []string{"web-1.10.tgz"}, "abc"}, {"1.0.0", []string{"web-1.0.0.tgz"}, ""}}
}

func TestFormsOfAnIndex(t *testing.T) {
	for name, text := range outlinedIndexes() {
		got, err := indexOf(text).decodeChart("web")
		if diff := cmp.Diff(webReleases(), got); diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
		for _, chart := range []string{"z", "version", ""} {
			_, err := indexOf(text).releases(chart)
			equal(t, name+": the chart "+chart, err, errNoChart)
		}
	}
}

func TestOtherFormsAreReadWhileTheyAreSmall(t *testing.T) {
	const flow = "[{version: '1.10', urls: [web-1.10.tgz], digest: abc}, {version: 1.0.0, urls: [web-1.0.0.tgz]}]"
	for _, text := range []string{
		"{entries: {web: " + flow + "}}",
		"entries: {web: " + flow + "}",
		"entries:\n  web: " + flow,
		"entries:\n  db: &all " + flow + "\n  web: *all",
		"base: &base {digest: abc}\nentries:\n  web:\n  - version: '1.10'\n    <<: *base\n    urls: [web-1.10.tgz]\n  - {version: 1.0.0, urls: [web-1.0.0.tgz]}",
	} {
		got, err := indexOf(text).releases("web")
		if diff := cmp.Diff(webReleases(), got); diff != "" {
			t.Errorf("%s: %v\n%s", text, err, diff)
		}
		_, err = indexOf(text + strings.Repeat("\n# padding", maxPart/10+1)).releases("web")
		equal(t, "the error for a large one", err, errLayout)
	}
}

func TestWhatLibrariesWriteIsOutlined(t *testing.T) {
	pieces := []string{"a", "1.0", " ", "  ", "\n", "\n\n", "- ", ": ", "#", "'", `"`, "\t", "version: 2", "---", "é", "{", strings.Repeat("word ", 20)}
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6), func(p []string) string { return strings.Join(p, "") })
	word := rapid.StringMatching(`[a-z0-9][a-z0-9.+-]{0,6}`)
	rapid.Check(t, func(t *rapid.T) {
		want := map[string][]release{}
		entries := map[string][]any{}
		for _, name := range rapid.SliceOfN(word, 1, 6).Draw(t, "names") {
			r := release{word.Draw(t, "version"), []string{word.Draw(t, "url")}, word.Draw(t, "digest")}
			want[name] = append(want[name], r)
			entries[name] = append(entries[name], map[string]any{
				"version": r.Version, "urls": r.URLs, "digest": r.Digest, "description": text.Draw(t, "description"),
				"annotations": map[string]any{"version": text.Draw(t, "annotation")}, "keywords": []string{text.Draw(t, "keyword")},
			})
		}
		wide := func(v any) ([]byte, error) {
			return kyaml.MarshalWithOptions(v, &kyaml.EncoderOptions{SeqIndent: kyaml.WideSequenceStyle})
		}
		indented := func(v any) ([]byte, error) { return json.MarshalIndent(v, "", "\t") }
		for _, marshal := range []func(any) ([]byte, error){yaml.Marshal, wide, json.Marshal, indented} {
			written, _ := marshal(map[string]any{"apiVersion": "v1", "entries": entries, "generated": "now"})
			for name := range want {
				got, err := indexOf(string(written)).decodeChart(name)
				if diff := cmp.Diff(want[name], got, cmpopts.EquateEmpty()); diff != "" {
					t.Fatalf("%s\n%v\n%s", written, err, diff)
				}
			}
		}
	})
}

func TestAnOutlineKeepsLittle(t *testing.T) {
	var text bytes.Buffer
	text.WriteString("entries:\n")
	for chart := range 100 {
		fmt.Fprintf(&text, "  chart%d:\n", chart)
		for version := range 100 {
			fmt.Fprintf(&text, "  - description: %s\n    version: 1.0.%d\n", strings.Repeat("x", 1000), version)
		}
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	releases, err := newIndex(io.NewSectionReader(bytes.NewReader(text.Bytes()), 0, int64(text.Len()))).releases("chart50")
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || len(releases) != 100 || allocated > uint64(text.Len()/4) {
		t.Errorf("got %d releases and %v, with %d bytes allocated for an index of %d", len(releases), err, allocated, text.Len())
	}
}

func TestThePartsOfAnIndexAreBounded(t *testing.T) {
	var manyCharts strings.Builder
	for chart := range maxCharts + 1 {
		fmt.Fprintf(&manyCharts, "  c%d:\n", chart)
	}
	for name, text := range map[string]string{
		"charts":       "entries:\n" + manyCharts.String(),
		"a line":       "entries:\n  web:\n  - version: " + strings.Repeat("1", maxPart),
		"a release":    "entries:\n  web:\n  - urls:\n" + strings.Repeat("    - a.tgz\n", maxPart/10),
		"a JSON value": `{"entries": {"web": [{"version": "` + strings.Repeat("1", 2*maxPart) + `"}]}}`,
		"releases":     `{"entries": {"web": [{}` + strings.Repeat(",{}", maxReleases) + `]}}`,
	} {
		_, err := indexOf(text).decodeChart("web")
		equal(t, name, err, errLayout)
	}
}

func FuzzIndex(f *testing.F) {
	for _, text := range outlinedIndexes() {
		f.Add(text)
	}
	f.Add("entries: &a {web: [*a]}")
	f.Fuzz(func(t *testing.T, text string) {
		releases, err := indexOf(text).releases("web")
		isOwnError := errors.Is(err, errLayout) || errors.Is(err, errNotIndex) || errors.Is(err, errNoChart)
		if isOwnError == (len(releases) > 0) || err != nil && !isOwnError {
			t.Errorf("got %v and %v", releases, err)
		}
	})
}
