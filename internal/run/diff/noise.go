package diff

import (
	"cmp"
	"strings"

	"sigs.k8s.io/kustomize/api/hasher"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Some fields change in many objects at once, and only repeat what another change says.

// hashMark stands for the hash in a generated name.
const hashMark = "-<hash>"

// withoutNoise takes chart version labels and checksum annotations out of an object's value, and the hashes out of
// generated names. The object is nil for an absent value.
func (s *side) withoutNoise(o *manifest.Object, v manifest.Value) manifest.Value {
	if o == nil {
		return v
	}
	labels := v.Get("metadata", "labels")
	isOfChart := manifest.TemplateOf(o.Origin) != nil || labels.Get("helm.sh/chart").IsSet() ||
		cmp.Or(labels.Get("app.kubernetes.io/managed-by").Str(), labels.Get("heritage").Str()) == "Helm"
	v = rewrite(v, nil, func(path manifest.Path, field manifest.Value) (manifest.Value, bool) {
		if isNoise(path, isOfChart) {
			return manifest.Value{}, true
		}
		return field, false
	})
	return s.withoutHashes(v, func(*manifest.Object) bool { return true })
}

func isNoise(path manifest.Path, isOfChart bool) bool {
	key := keyAt(path, 0)
	// A selector's labels matter, and what a HelmRelease's values give a chart is the user's own edit.
	if keyAt(path, 2) != "metadata" && keyAt(path, 2) != "podMetadata" {
		return false
	}
	switch keyAt(path, 1) {
	case "labels":
		return key == "helm.sh/chart" || isOfChart && (key == "chart" || key == "app.kubernetes.io/version")
	case "annotations":
		return strings.HasPrefix(key, "checksum/")
	}
	return false
}

// withoutHashes puts hashMark in place of the hash, wherever a value names one of the generated objects that pass a test.
func (s *side) withoutHashes(v manifest.Value, test func(*manifest.Object) bool) manifest.Value {
	for name, o := range s.generated() {
		if !test(o) || !v.MayContain(name) {
			continue
		}
		v = rewrite(v, nil, func(_ manifest.Path, field manifest.Value) (manifest.Value, bool) {
			if text := field.Str(); strings.Contains(text, name) {
				return manifest.StringValue(strings.ReplaceAll(text, name, manifest.WithoutHash(name)+hashMark)), true
			}
			return field, false
		})
	}
	return v
}

func generatedAmong(objects []engine.Admitted) map[string]*manifest.Object {
	generated := map[string]*manifest.Object{}
	for _, o := range objects {
		if hasNameHash(o.Object) {
			generated[o.Name] = o.Object
		}
	}
	return generated
}

// stemOf returns what stays of an object's name when its content changes.
func stemOf(o *manifest.Object) string {
	if hasNameHash(o) {
		return manifest.WithoutHash(o.Name)
	}
	return cmp.Or(o.Name, o.Value.Get("metadata", "generateName").Str())
}

// hasNameHash reports whether kustomize has put a hash of an object's content after its name. Where the build's output is
// what was committed, the hash itself shows that.
func hasNameHash(o *manifest.Object) bool {
	stem := manifest.WithoutHash(o.Name)
	if stem == o.Name || o.Type() != "ConfigMap" && o.Type() != "Secret" {
		return false
	}
	if origin, canTell := o.Origin.(manifest.GeneratedOrigin); canTell && origin.HasNameHash() {
		return true
	}
	node, err := yaml.Parse(o.Value.With(manifest.Path{"metadata", "name"}, manifest.StringValue(stem)).String())
	if err != nil {
		return false
	}
	hash, err := new(hasher.Hasher).Hash(node)
	return err == nil && o.Name == stem+"-"+hash
}
