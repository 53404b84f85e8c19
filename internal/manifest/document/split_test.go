package document

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"pgregory.net/rapid"
)

// kubectlDocuments returns the documents that kubectl's decoder finds in a stream, less the empty ones.
func kubectlDocuments(t rapid.TB, text string) (documents []any, err error) {
	decoder := utilyaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096)
	for {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if len(raw) > 0 && string(raw) != "null" {
			documents = append(documents, exact(t, raw))
		}
	}
}

// Whenever both read a stream without complaint, they find the same documents in it.
func TestDocumentsAreKubectls(t *testing.T) {
	parts := rapid.SampledFrom([]string{
		"---\n", "---\n", "--- # c\n", "---\r\n", "----\n", "...\n", "# c\n", "\n", "  ", "---\nnull\n",
		"a: 1\n", "b: |+\n  x\n", "  ---\n", "c: 2\r\n", `{"d": 3}`, "{\"e\":\n[{}]}\n", "{f: 4}\n", "{\"g\": 5,}\n",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(parts, 1, 8).Draw(t, "parts"), "")
		want, theirs := kubectlDocuments(t, text)
		documents, ours := new(Reader).Documents(File{Text: text})
		if theirs != nil || ours != nil {
			return
		}
		var got []any
		for _, d := range documents {
			got = append(got, exact(t, []byte(d.Value.String())))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("%q (-kubectl +ours):\n%s", text, diff)
		}
	})
}
