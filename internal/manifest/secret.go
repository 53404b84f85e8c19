package manifest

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
		case key == lastApplied && field.MayContain("Secret"):
			b.Value(field.hidden())
		default:
			b.Value(field.WithoutSecrets())
		}
	}
	b.Close(collection)
	return b.Finish()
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
