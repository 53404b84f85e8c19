package config

import "github.com/manifest-audit/audit/internal/manifest"

// Destination stands for the Secret by which Argo CD knows a cluster. Every field may be empty.
type Destination struct {
	Name, Server        string
	Labels, Annotations map[string]string
	At                  Place
}

func (d *decoder) destination(n node) *Destination {
	destination := &Destination{At: d.key(n)}
	d.fields(n, nil, fields{
		"name":        func(n node) { destination.Name = d.text(n) },
		"server":      func(n node) { destination.Server = d.text(n) },
		"labels":      func(n node) { destination.Labels = d.scalars(n) },
		"annotations": func(n node) { destination.Annotations = d.scalars(n) },
	})
	return destination
}

// scalars reads a mapping of texts, which may be empty.
func (d *decoder) scalars(n node) map[string]string {
	texts := map[string]string{}
	d.entries(n, func(key string, n node) {
		if texts[key] = n.value.Str(); n.value.Kind() != manifest.String {
			texts[key] = d.text(n)
		}
	})
	return texts
}
