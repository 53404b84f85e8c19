package expand

import (
	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
)

// secretFields marks where an object of the kind keeps secrets.
func secretFields(apiVersion, kind string) []cel.Marked {
	if apiVersion != "v1" || kind != "Secret" {
		return nil
	}
	return []cel.Marked{
		{Path: []string{"data"}, Marks: cel.Secret},
		{Path: []string{"stringData"}, Marks: cel.Secret},
		{Path: []string{"metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"}, Marks: cel.Secret},
	}
}

// withoutSecrets returns the rendered value as rules and people may see it. Text that came from a Secret is as good as
// pending to them. Numbers and quantities stay, because sums depend on them.
func (r *rendering) withoutSecrets() manifest.Value {
	value := r.value
	for _, leaf := range r.leaves {
		if leaf.marks&cel.Secret != 0 && value.At(leaf.path).IsSet() {
			var b manifest.Builder
			writeHidden(&b, value.At(leaf.path), leaf.field.Type)
			value = value.With(leaf.path, b.Finish())
			r.ChargeBytes(value.Size())
		}
		if r.Spent > MaxRootCost {
			return manifest.StringValue(manifest.Pending(secretSource))
		}
	}
	return value
}

const secretSource = "a Secret's value"

func writeHidden(b *manifest.Builder, v manifest.Value, t *schema.Type) {
	// The keys of a mapping could be secret too, unless they are those of a schema or name resources.
	knownKeys := t.Is(schema.Struct) && !t.Open || t.Is(schema.Map) && t.Elem.Is(schema.Quantity)
	switch kind := v.Kind(); {
	case kind == manifest.String && !isQuantity(v, t), kind == manifest.Map && !knownKeys:
		b.Str(manifest.Pending(secretSource))
	case kind == manifest.List || kind == manifest.Map:
		collection := b.Open(v.Kind())
		for _, item := range v.Items() {
			writeHidden(b, item, t.Item())
		}
		for key, value := range v.Entries() {
			field, _ := t.Field(key)
			b.Key(key)
			writeHidden(b, value, field)
		}
		b.Close(collection)
	default:
		b.Value(v)
	}
}

func isQuantity(v manifest.Value, t *schema.Type) bool {
	_, err := quantity.Parse(v.Text())
	return err == nil && t.Is(schema.Quantity)
}
