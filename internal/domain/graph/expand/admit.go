package expand

import (
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/graph/compile"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// admitInstance defaults and validates an instance. It says what keeps it from being expanded, if anything does.
func (f *frame) admitInstance() string {
	o, kind := f.owner, f.definition.Instances
	if f.definition.Invalid {
		f.hiddenCause = f.hiddenCause || f.definition.Object.Snapshot
		return "its definition " + f.definition.Object.Label() + " is invalid"
	}
	faults := unknownTopFields(o.value)
	spec, fits := kind.Spec.WithDefaults(o.value.Get("spec"))
	if f.ChargeBytes(spec.Size()); !fits {
		message := fmt.Sprintf("spec is larger than %d MiB once its defaults are filled in", schema.MaxObjectSize>>20)
		faults = append(faults, schema.Fault{Spot: graph.At(nil, "spec"), Message: message})
	} else if spec.IsSet() {
		validator := schema.Validator{Holds: f.RuleChecker(&f.State), Discreet: slices.ContainsFunc(o.marked, isSecret)}
		faults = append(faults, validator.Validate(kind.Spec, spec, manifest.Path{"spec"})...)
	}
	for _, fault := range faults {
		problem := f.reportAbout(fault.Subject, graph.InvalidInstance, graph.Place{Object: o.Object, Spot: fault.Spot}, "%s is invalid: %s", o.Label(), fault.Message)
		problem.Related = f.rootAsRelated(problem.Place)
	}
	if len(faults) > 0 {
		return "it is invalid"
	}
	value := inNamespace(o.value, o.Namespace).With(manifest.Path{"spec"}, spec)
	if value.Get("status").Kind() != manifest.Absent {
		value = value.With(manifest.Path{"status"}, manifest.Value{})
	}
	if o.Name == "" { // The server makes one from generateName.
		value = value.With(manifest.Path{"metadata", "name"}, manifest.StringValue(manifest.Pending("schema.metadata.name")))
	}
	f.schema = f.Wrap(cel.Document{Name: compile.Schema, Value: value, Type: kind.Variable, Live: true, Marked: o.marked})
	return ""
}

func isSecret(m cel.Marked) bool { return m.Marks&cel.Secret != 0 }

func unknownTopFields(instance manifest.Value) []schema.Fault {
	known := []string{"apiVersion", "kind", "metadata", "spec", "status"}
	var faults []schema.Fault
	for key := range instance.Entries() {
		// SOPS keeps its keys at the top of the object, and the deployer removes them.
		if !slices.Contains(known, key) && key != "sops" {
			faults = append(faults, schema.Fault{Spot: graph.KeyAt(nil, key), Message: fmt.Sprintf("it has no field %.80q%s", key, suggest.Hint(key, known))})
		}
	}
	return faults
}

// inNamespace writes an object's effective namespace into it.
func inNamespace(v manifest.Value, namespace string) manifest.Value {
	path := manifest.Path{"metadata", "namespace"}
	switch {
	case v.At(path).Str() == namespace:
		return v
	case namespace == "":
		return v.With(path, manifest.Value{})
	default:
		return v.With(path, manifest.StringValue(namespace))
	}
}

// admitGraph is admitInstance for a Graph, which it compiles if a template made it.
func (f *frame) admitGraph() string {
	o := f.owner
	if f.definition = f.graphs[o.Object]; f.definition == nil {
		const bytesPerStep, stepsPerWork = 4, 50
		before := f.compiling.Spent
		f.definition = f.Rendered(o.Object, &f.compiling)
		f.Spent += int64(o.Value.Size()/bytesPerStep + (f.compiling.Spent-before)*stepsPerWork)
		f.reportChild()
	}
	if f.definition.Invalid {
		return "it is invalid"
	}
	if slices.ContainsFunc(o.marked, func(m cel.Marked) bool { return m.Marks&cel.Partial != 0 }) {
		f.gap(Gap{Namespace: o.Namespace, Reason: Selection, Message: o.Label() + " " + dependsOnSelection, Place: placeIn(o.Object, "kind")})
	}
	return ""
}

// reportChild reports what the compiler found in a rendered Graph. If the Graph was compiled with its parent, only
// an error is news, and then it is the parent's values that caused it.
func (f *frame) reportChild() {
	for _, found := range f.definition.List {
		if f.owner.stamped && !found.Code.Invalidates() {
			continue
		}
		found = inDefinition(found, f.owner.Object)
		if f.owner.stamped {
			found.Code = graph.EvaluationFailed
		}
		f.invalidChild = f.invalidChild || found.Code.Invalidates()
		problem := f.reportAbout(found.Subject, found.Code, found.Place, "in %s, as rendered: %s", f.owner.Label(), found.Message)
		problem.Help, problem.Related = found.Help, found.Related
	}
}
