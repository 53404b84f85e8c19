package compile

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// MaxRuleCost bounds the validation rules of one instance, or of one schema's defaults, taken together.
const MaxRuleCost = 2 * cel.MaxCost

// InstanceKind is the kind that a ResourceGraphDefinition declares.
type InstanceKind struct {
	APIVersion, Kind string
	ClusterScoped    bool
	Spec             *schema.Type
	// Variable is the type of the variable schema, and Resource that of a whole instance, status included.
	Variable, Resource *schema.Type
	// broken says that parts of Spec are dyn because of a mistake.
	broken bool
	// unresolved are the fields of the status that read a kind for which we have no schema.
	unresolved map[string]bool
}

func schemaOf(definition *manifest.Object) graph.Written {
	return graph.Written{Value: definition.Value}.Get("spec").Get("schema")
}

// DeclaredBy returns the kind of a ResourceGraphDefinition's instances, as yet without its types.
func DeclaredBy(definition *manifest.Object) *InstanceKind {
	written := schemaOf(definition).Value
	return &InstanceKind{
		APIVersion: cmp.Or(written.Get("group").Str(), "kro.run") + "/" + written.Get("apiVersion").Str(), Kind: written.Get("kind").Str(),
		ClusterScoped: written.Get("scope").Str() == "Cluster", unresolved: map[string]bool{},
	}
}

// declare registers a definition's kind, before any is compiled.
func (c *Compiler) declare(d *Definition, owners map[string]*Definition) {
	d.Instances = DeclaredBy(d.Object)
	kind := d.Instances.Kind
	if kind == "" {
		return
	}
	name, spot := manifest.TypeOf(manifest.GroupOf(d.Instances.APIVersion), kind), schemaOf(d.Object).Get("kind").Spot()
	if earlier := owners[name]; earlier != nil {
		d.Add(graph.DuplicateKind, spot, "definitions %q and %q both make the kind %s", earlier.Object.Name, d.Object.Name, name).
			Related = []graph.Related{{Place: graph.Place{Object: earlier.Object, Spot: spot}, Message: "the earlier definition"}}
	} else {
		owners[name] = d
		c.claimNames(d)
	}
	if key := (typeName{d.Instances.APIVersion, kind}); c.declared[key] == nil {
		c.declared[key] = d
	}
}

func (u *unit) instanceSchema() {
	kind, written := u.Instances, schemaOf(u.Object)
	if kind.broken = written.Value.Kind() != manifest.Map; kind.broken {
		if u.Object.Value.Get("spec").Kind() == manifest.Map {
			u.Add(graph.InvalidSchema, written.Spot(), "spec.schema must be a mapping with an apiVersion and a kind")
		}
		return
	}
	u.schemaHeader(written)
	u.checkCRDHeader(written)
	var state cel.State
	types, spec := written.Meant("types", schemaKeys()...), written.Meant("spec", schemaKeys()...)
	simple := schema.Simple{Types: types.Value, TypesPath: types.Path, Holds: u.RuleChecker(&state)}
	kind.Spec = simple.Convert(spec.Value, spec.Path)
	for _, fault := range simple.Faults {
		u.Add(graph.InvalidSchema, fault.Spot, "%s", fault.Message)
	}
	kind.broken = len(simple.Faults) > 0
	u.checkRules(kind.Spec, spec.Path)
	kind.Variable = schema.Resource(schema.StructOf(map[string]*schema.Type{"spec": kind.Spec}))
	if kind.ClusterScoped {
		kind.Variable = kind.Variable.With("metadata", schema.ObjectMeta().Without("namespace"))
	}
}

// RuleChecker returns the function with which a schema.Validator evaluates validation rules.
func (c *Compiler) RuleChecker(state *cel.State) func(string, *schema.Type, manifest.Value) (bool, error) {
	start := state.Spent
	return func(rule string, t *schema.Type, v manifest.Value) (bool, error) {
		if state.Spent-start > MaxRuleCost {
			return false, cel.ErrTooCostly
		}
		return state.Holds(c.Validation(), rule, t, v)
	}
}

func schemaKeys() []string {
	return []string{"apiVersion", "kind", "group", "scope", "spec", "types", "status", "metadata", "shortNames", "categories", "additionalPrinterColumns"}
}

func (u *unit) schemaHeader(written graph.Written) {
	known := schemaKeys()
	for key := range written.Value.Entries() {
		if !slices.Contains(known, key) {
			u.Add(graph.InvalidSchema, graph.KeyAt(written.Path, key), "spec.schema has no field %.80q%s", key, suggest.Hint(key, known))
		}
	}
	for _, field := range []struct {
		key, pattern, wanted string
		required             bool
	}{
		{"kind", `^[A-Z][a-zA-Z0-9]{0,62}$`, "an UpperCamelCase name of at most 63 letters and digits", true},
		{"apiVersion", `^v[0-9]+((alpha|beta)[0-9]+)?$`, "a bare version such as v1 or v2beta1", true},
		{"group", `^$|^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)+$`, "a lower-case domain with at least one dot", false},
		{"scope", `^(Namespaced|Cluster)$`, "Namespaced or Cluster", false},
	} {
		w := written.Meant(field.key, known...)
		if (field.required || w.Value.IsSet()) && (w.Value.Kind() != manifest.String || !regexp.MustCompile(field.pattern).MatchString(w.Value.Text())) {
			u.Add(graph.InvalidSchema, w.Spot(), "%s must be %s, not %s", w.Path, field.wanted, schema.Describe(w.Value)).Subject = field.key
		}
	}
}

// status checks the expressions of the status, whose types complete the kind.
func (u *unit) status() {
	written := schemaOf(u.Object).Get("status")
	status := schema.StructOf(map[string]*schema.Type{"state": schema.Of(schema.String), "conditions": schema.ListOf(schema.Condition())})
	if written.Value.IsSet() && written.Value.Kind() != manifest.Map {
		u.Add(graph.InvalidStructure, written.Spot(), "%s must be a mapping, not %s", written.Path, schema.Describe(written.Value))
	}
	for key, value := range written.Value.Entries() {
		if w := (graph.Written{Value: value, Path: written.Path.With(key)}); key == "conditions" {
			u.statusConditions(w)
		} else {
			status.Fields[key] = u.statusType(w, key)
		}
	}
	u.Instances.Resource = schema.Resource(schema.StructOf(map[string]*schema.Type{"spec": u.Instances.Spec, "status": status}))
}

// statusType returns the type of a field of the status, or of a part of it.
func (u *unit) statusType(w graph.Written, field string) *schema.Type {
	switch w.Value.Kind() {
	case manifest.Map:
		fields := map[string]*schema.Type{}
		for key, value := range w.Value.Entries() {
			u.checkKey(w.Path, key)
			fields[key] = u.statusType(graph.Written{Value: value, Path: w.Path.With(key)}, field)
		}
		return schema.StructOf(fields)
	case manifest.List:
		var items []*schema.Type
		for i, item := range w.Value.Items() {
			items = append(items, u.statusType(graph.Written{Value: item, Path: w.Path.With(i)}, field))
		}
		return listOfAlike(items)
	default:
	}
	text := u.text(w)
	u.checkText(text, site{scope: u.Scope, role: inStatus})
	if !text.broken && len(text.reads) == 0 {
		u.Add(graph.InvalidStructure, w.Spot(), "%s must hold an expression that reads a resource or schema", w.Path)
	}
	if text.readsOpaque() {
		u.Instances.unresolved[field] = true
	}
	switch {
	case text.broken:
		return nil
	case !text.Standalone():
		return schema.Of(schema.String)
	case text.result().Type.Is(schema.Opaque, schema.Null):
		return nil
	default:
		return text.result().Type
	}
}

func (u *unit) statusConditions(list graph.Written) {
	if list.Value.IsSet() && list.Value.Kind() != manifest.List {
		u.Add(graph.InvalidStructure, list.Spot(), "%s must be a list of expressions, not %s", list.Path, schema.Describe(list.Value))
	}
	for i, item := range list.Value.Items() {
		w := graph.Written{Value: item, Path: list.Path.With(i)}
		text := u.text(w)
		u.checkText(text, site{scope: u.Scope, role: inStatusConditions})
		result := text.result()
		if result.Type.Is(schema.List) {
			result = result.Item()
		}
		switch {
		case text.broken:
		case !text.Standalone():
			u.Add(graph.InvalidStructure, w.Spot(), "%s must be one whole expression, such as ${runtime.newCondition({...})}", w.Path)
		case !result.IsCondition() && !result.Type.IsDyn():
			u.Add(graph.TypeMismatch, w.Spot(), "%s must give a Condition or a list of them, not %s", w.Path, text.result().Type)
		}
	}
}
