package manifest

import "strings"

// lastApplied holds a copy of the whole object, a Secret's values included.
const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// WithoutSecrets returns v with a marker in place of the values of each Secret in it, at any depth.
func (v Value) WithoutSecrets() Value {
	if v.Kind() < List || !v.MayContain("Secret") {
		return v
	}
	var b Builder
	collection := b.Open(v.Kind())
	for _, item := range v.Items() {
		b.Value(item.WithoutSecrets())
	}
	isSecret := v.Get("kind").Str() == "Secret"
	for key, field := range v.Entries() {
		b.Key(key)
		switch {
		case isSecret && (key == "data" || key == "stringData"):
			b.Value(field.hidden())
		case isSecret && key == "metadata":
			b.Value(field.withoutCopies())
		case key == lastApplied && field.MayContain("Secret"):
			b.Value(field.hidden())
		default:
			b.Value(field.WithoutSecrets())
		}
	}
	b.Close(collection)
	return b.Finish()
}

// withoutCopies hides those annotations in a Secret's metadata that hold a copy of its data, as the ones that kubectl,
// kapp and other deployers write do.
func (v Value) withoutCopies() Value {
	for key, text := range v.Get("annotations").Entries() {
		if key == lastApplied || strings.Contains(text.Str(), "stringData") ||
			strings.Contains(text.Str(), `"data"`) || strings.Contains(text.Str(), "data:") {
			v = v.With(Path{"annotations", key}, text.hidden())
		}
	}
	return v
}

// hidden keeps only the keys of a mapping.
func (v Value) hidden() Value {
	marker := StringValue("<redacted>")
	if v.Kind() != Map {
		return marker
	}
	var b Builder
	mapping := b.Open(Map)
	for key := range v.Entries() {
		b.Key(key)
		b.Value(marker)
	}
	b.Close(mapping)
	return b.Finish()
}
