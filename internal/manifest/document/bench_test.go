package document

import (
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// BenchmarkPublicManifests compares reading real files with only decoding their documents to nodes.
func BenchmarkPublicManifests(b *testing.B) {
	files := publicFiles(b, "data", "manifests")
	b.Run("read", func(b *testing.B) {
		var reader Reader
		for b.Loop() {
			for _, f := range files {
				reader.Read(f)
			}
		}
	})
	b.Run("nodes", func(b *testing.B) {
		for b.Loop() {
			for _, f := range files {
				for decoder := yaml.NewDecoder(strings.NewReader(f.Text)); decoder.Decode(new(yaml.Node)) == nil; {
					continue
				}
			}
		}
	})
}
