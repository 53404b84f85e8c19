package resourceset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
)

// fillCopy gives a ConfigMap or Secret the data of the one that its copyFrom annotation names. If that is not in the
// target it is left with no data, which toolkit.DataOf takes to be unseen.
func fillCopy(o *manifest.Object, seen *derive.Lookup) *failure {
	from := manifest.FieldOf(o, "metadata", "annotations", toolkit.CopyFrom)
	if !from.IsSet() || o.Type() != "ConfigMap" && o.Type() != "Secret" {
		return nil
	}
	if strings.Count(from.Text(), "/") != 1 && !manifest.IsPlaceholder(from.Text()) {
		cause := fmt.Sprintf("the copyFrom annotation of %s is not NAMESPACE/NAME", o.Label())
		return &failure{cause: cause, at: from.Locate(), help: "Write both parts, with a slash between them."}
	}
	namespace, name, _ := strings.Cut(from.Text(), "/")
	source := seen.Get(o.Kind, namespace, name)
	copied := copiedOrigin{Relayed: manifest.Relayed{Origin: o.Origin}, source: source}
	for _, field := range []string{"data", "binaryData", "stringData"} {
		switch {
		case source == nil || toolkit.AwaitsCopy(source):
			o.Value = o.Value.With(manifest.Path{field}, manifest.Value{})
		case o.Kind == "ConfigMap":
			o.Value = o.Value.With(manifest.Path{field}, source.Value.Get(field))
		default:
			o.Value = withSecretKeys(o.Value, field, source.Value)
		}
	}
	if source == nil {
		return nil
	}
	if !o.Value.Get("type").IsSet() {
		o.Value = o.Value.With(manifest.Path{"type"}, source.Value.Get("type"))
	}
	o.Origin = copied
	toolkit.Inherit(o, source)
	return nil
}

// withSecretKeys copies data or stringData. The operator writes every key as stringData, so the template's own data stays
// beneath them and its stringData goes.
func withSecretKeys(secret manifest.Value, field string, source manifest.Value) manifest.Value {
	if field != "data" || !secret.Get(field).IsSet() {
		return secret.With(manifest.Path{field}, source.Get(field))
	}
	for key, value := range source.Get(field).Entries() {
		secret = secret.With(manifest.Path{field, key}, value)
	}
	return secret
}

// copiedOrigin locates a key in the object that it was copied from.
type copiedOrigin struct {
	manifest.Relayed
	source *manifest.Object
}

func (o copiedOrigin) Locate(spot manifest.Spot) manifest.Location {
	isData := len(spot.Path) > 1 && slices.Contains([]any{"data", "binaryData", "stringData"}, spot.Path[0])
	if isData && o.source.Value.At(spot.Path).IsSet() {
		return o.source.Origin.Locate(spot)
	}
	return o.Origin.Locate(spot)
}
