package mistake

import (
	"cmp"

	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shape"
)

// This file has the fields of the kinds that come with no schema.

// fields returns a struct whose fields are not looked into.
func fields(names ...string) *schema.Type {
	t := schema.StructOf(map[string]*schema.Type{})
	for _, name := range names {
		t.Fields[name] = nil
	}
	return t
}

func constraintList() *schema.Type {
	return schema.ListOf(fields("name", "value", "severity", "remediation", "unit"))
}

// ownSchema returns the whole schema of one of audit's own kinds.
func ownSchema(kind string) *schema.Type {
	var spec *schema.Type
	switch kind {
	case "Constraints":
		spec = fields().With("constraints", constraintList())
	case "Reservation":
		spec = fields("group", "kind", "exempt", "scale", "workloads").
			With("let", schema.ListOf(fields("name", "expression"))).
			With("resources", schema.MapOf(nil))
	default:
		// A configuration is checked when it is loaded.
		return nil
	}
	return schema.Resource(fields().With("spec", spec))
}

// clusterQuotaSchema returns the whole schema of a ClusterResourceQuota, which is made of Kubernetes' own types.
func clusterQuotaSchema() *schema.Type {
	quota, _ := schema.Builtin("v1", "ResourceQuota")
	deployment, _ := schema.Builtin("apps/v1", "Deployment")
	selector := fields("annotations").With("labels", deployment.Fields["spec"].Fields["selector"])
	return schema.Resource(fields().With("spec", fields().With("selector", selector).With("quota", quota.Fields["spec"])))
}

// recipeFields returns what package constraint reads of an AICR document.
func recipeFields(kind string) *schema.Type {
	constraints := fields().With("constraints", constraintList())
	recipe := constraints.
		With("criteria", fields("service", "accelerator", "os", "intent", "platform", "nodes")).
		With("validation", fields().With("readiness", constraints))
	switch kind {
	case "RecipeResult":
		return recipe
	case "RecipeMixin":
		return fields().With("spec", constraints)
	case "RecipeMetadata":
		profile := fields("default").With("values", schema.MapOf(constraints.With("readinessConstraints", constraintList())))
		return fields().With("spec", recipe.With("base", nil).With("mixins", nil).With("profile", profile))
	}
	return nil
}

// fieldsRead returns the fields that audit reads of a custom kind, or nil if it does not judge that kind without its CRD.
func (c *checker) fieldsRead(name groupKind) (*schema.Type, error) {
	if manifest.IsAICR(name.group) {
		return recipeFields(name.kind), nil
	}
	var t *schema.Type
	if name.group == kruiseGroup || name.group == "keda.sh" || name == (groupKind{"argoproj.io", "Rollout"}) {
		read, err := c.Shape(manifest.TypeOf(name.group, name.kind))
		if err != nil {
			return nil, err
		}
		t = fromShape(read)
	}
	// Whatever else it has, an object that counts is in the wrong sum if its namespace is not read.
	if t == nil && (c.catalog.counts(name) || name.group == cozystackGroup) {
		t = fields()
	}
	if t == nil {
		return nil, nil
	}
	metadata := cmp.Or(t.Fields["metadata"], fields())
	return t.With("metadata", metadata.With("name", nil).With("namespace", nil)), nil
}

func fromShape(s *shape.Shape) *schema.Type {
	switch {
	case s.Item() != nil:
		return schema.ListOf(fromShape(s.Item()))
	case s.Values() != nil:
		return schema.MapOf(fromShape(s.Values()))
	}
	t := fields()
	for name, field := range s.Fields() {
		t.Fields[name] = fromShape(field)
	}
	// A sidecar's resourcePolicy is read only to be reported as a slip for resourcesPolicy.
	delete(t.Fields, "resourcePolicy")
	if len(t.Fields) == 0 {
		return nil
	}
	return t
}
