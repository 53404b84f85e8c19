package update

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubernetes-sigs/kro/pkg/graph/crd/compat"
	"github.com/kubernetes-sigs/kro/pkg/simpleschema"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shorten"
)

// BreakingChange is a change to a definition's schema for which kro keeps the earlier CRD.
type BreakingChange struct {
	// Code is kro's, such as PROPERTY_REMOVED.
	Code string `json:"code"`
	// Name is the field of an instance, and At is where the definition has it, or would.
	Name string        `json:"name"`
	At   manifest.Path `json:"at"`
	// Keyword is the part of the field's schema that changed, such as maximum. Was and Is are its values.
	Keyword string `json:"keyword"`
	Was     string `json:"was"`
	Is      string `json:"is"`
}

// BreakingChanges compares a ResourceGraphDefinition's schema with that of its earlier copy, as kro does.
// https://github.com/kubernetes-sigs/kro/blob/v0.9.4/pkg/client/crd.go
func (c *Change) BreakingChanges(later *manifest.Object) []BreakingChange {
	earlier := c.Earlier(later.Identity())
	if earlier == nil {
		return nil
	}
	changes, _ := breakingChanges(earlier, later)
	live := c.Live(later.Identity())
	if live == nil {
		return changes
	}
	if fromLive, compared := breakingChanges(live, later); compared {
		changes = slices.DeleteFunc(changes, func(change BreakingChange) bool {
			return !slices.ContainsFunc(fromLive, func(other BreakingChange) bool { return other.Name == change.Name })
		})
	}
	return changes
}

func breakingChanges(earlier, later *manifest.Object) (changes []BreakingChange, compared bool) {
	before, after := specSchema(earlier), specSchema(later)
	if before == nil || after == nil || kindDefinedBy(earlier) != kindDefinedBy(later) {
		return nil, false
	}
	block := later.Value.Get("spec", "schema")
	for _, change := range compat.Compare(before, after).BreakingChanges {
		changes = append(changes, describe(change, block))
	}
	status := earlier.Value.Get("spec", "schema", "status")
	for _, path := range removedFields(status, block.Get("status"), manifest.Path{"status"}) {
		// kro adds these to every status.
		if path[1] != "conditions" && path[1] != "state" {
			changes = append(changes, BreakingChange{Code: string(compat.PropertyRemoved), Name: path.String(), At: inDefinition(path)})
		}
	}
	slices.SortFunc(changes, func(a, b BreakingChange) int {
		return cmp.Or(
			slices.Compare(position(later.Value, a.At), position(later.Value, b.At)),
			strings.Compare(a.Name, b.Name), strings.Compare(a.Code, b.Code), strings.Compare(a.Was, b.Was),
		)
	})
	return changes, true
}

func inDefinition(path manifest.Path) manifest.Path {
	return manifest.Path{"spec", "schema"}.With(path...)
}

// specSchema returns the schema that kro gives the spec of a definition's instances, or nil if it gives none.
func specSchema(graph *manifest.Object) *apiextensionsv1.JSONSchemaProps {
	block := graph.Value.Get("spec", "schema")
	// kro's converter has no bound on the size of a schema, and ours has.
	checked := schema.Simple{Types: block.Get("types")}
	checked.Convert(block.Get("spec"), nil)
	if len(checked.Faults) > 0 {
		return nil
	}
	fields, _ := block.Get("spec").Any().(map[string]any)
	types, _ := block.Get("types").Any().(map[string]any)
	props, err := simpleschema.ToOpenAPISpec(fields, types)
	if err != nil {
		return nil
	}
	return props
}

// describe reads kro's path, such as .properties.ports.items.properties.name.maxLength.
func describe(change compat.Change, block manifest.Value) BreakingChange {
	found := BreakingChange{Code: string(change.ChangeType), Was: shorten.To(change.OldValue, maxShown), Is: shorten.To(change.NewValue, maxShown)}
	path := change.Path
	switch change.ChangeType {
	case compat.PropertyRemoved, compat.PropertyAdded:
	case compat.RequiredAdded, compat.RequiredDefaultRemoved:
		path = strings.TrimSuffix(path, ".required") + ".properties." + cmp.Or(change.NewValue, change.OldValue)
	default:
		cut := strings.LastIndex(path, ".")
		found.Keyword = path[cut+1:]
		path = path[:cut]
	}
	found.Name = "spec"
	at := manifest.Path{"spec"}
	for _, step := range strings.Split(path, ".properties.")[1:] {
		name := step
		for strings.HasSuffix(name, ".items") {
			name = strings.TrimSuffix(name, ".items")
		}
		found.Name += "." + name + strings.ReplaceAll(step[len(name):], ".items", "[]")
		at = declarationOf(block, at).With(name)
	}
	found.At = inDefinition(at)
	return found
}

// declarationOf returns where the fields of the one at path are written: there, or in the custom type that it names.
func declarationOf(block manifest.Value, path manifest.Path) manifest.Path {
	for range block.Get("types").Len() {
		typeText, _, _ := strings.Cut(block.At(path).Str(), "|")
		name := strings.TrimSpace(typeText[strings.LastIndex(typeText, "]")+1:])
		if !block.Get("types", name).IsSet() {
			break
		}
		path = manifest.Path{"types", name}
	}
	return path
}

// removedFields returns the keys that a mapping lost. What an expression holds in a mapping's place is not known.
func removedFields(before, after manifest.Value, path manifest.Path) []manifest.Path {
	if after.Kind() == manifest.String {
		return nil
	}
	var removed []manifest.Path
	for key, field := range before.Entries() {
		if later := after.Get(key); later.IsSet() {
			removed = append(removed, removedFields(field, later, path.With(key))...)
		} else {
			removed = append(removed, path.With(key))
		}
	}
	return removed
}
