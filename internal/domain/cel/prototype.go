package cel

import (
	"errors"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/plural"
)

// The functions that callers and the evaluator single out.
const (
	Omit         = "omit"
	NewCondition = "runtime.newCondition"
	GetCondition = "runtime.condition"
	SeededString = "random.seededString"

	timeNow      = "time.now"
	toOpenAPI    = "simpleSchema.toOpenAPI"
	ready        = "ready"
	updated      = "updated"
	dependencies = "dependencies"
	condition    = "condition"
)

// Clock is the source of whatever is pending because it reads the time.
const Clock = timeNow + "()"

// prototypeFunctions declares the experimental dialect's own functions. Those that need the evaluator's state are
// implemented by call.
func prototypeFunctions() []cel.EnvOption {
	dyn, text := cel.DynType, cel.StringType
	pending := cel.FunctionBinding(func(...ref.Val) ref.Val { return unknown(Clock) })
	return []cel.EnvOption{
		cel.Function("plural", cel.Overload("plural_string", []*cel.Type{text}, text,
			cel.UnaryBinding(func(word ref.Val) ref.Val { return types.String(plural.Of(asString(word))) }))),
		cel.Function(timeNow, cel.Overload("time_now", nil, cel.TimestampType, pending)),
		// A condition carries the time of its last transition.
		cel.Function(condition, cel.MemberOverload("dyn_condition", []*cel.Type{dyn, text, text, text, text}, dyn, pending)),
		cel.Function(toOpenAPI, cel.Overload("simple_schema_to_openapi", []*cel.Type{dyn, dyn}, dyn)),
		cel.Function(ready, cel.MemberOverload("dyn_ready", []*cel.Type{dyn}, dyn)),
		cel.Function(updated, cel.MemberOverload("dyn_updated", []*cel.Type{dyn}, dyn)),
		cel.Function(dependencies, cel.MemberOverload("dyn_dependencies", []*cel.Type{dyn}, cel.ListType(dyn))),
	}
}

func (s *State) toOpenAPI(argument ref.Val) ref.Val {
	written, err := s.Pack(Value{val: argument})
	if err == nil {
		written, err = crdSchema(written)
	}
	if err != nil {
		return types.NewErr("%s: %v", toOpenAPI, err)
	}
	s.charge(int64(written.Size()))
	return s.wrap(written, nil, place{})
}

// crdSchema returns the openAPIV3Schema of a kind whose spec and status are written in SimpleSchema.
func crdSchema(written manifest.Value) (manifest.Value, error) {
	if written.Kind() != manifest.Map {
		return manifest.Value{}, errors.New("the schema is not a map")
	}
	simple := schema.Simple{Types: written.Get("types"), TypesPath: manifest.Path{"types"}, AllowAny: true}
	spec, status := written.Get("spec"), written.Get("status")
	if spec.Kind() == manifest.Absent {
		spec, status, simple.Types = written, manifest.Value{}, manifest.Value{}
	}
	specType, statusType := simple.Convert(spec, manifest.Path{"spec"}), &schema.Type{Kind: schema.Struct, Open: true}
	if status.IsSet() && !status.MayContain("${") {
		statusType = simple.Convert(status, manifest.Path{"status"})
	}
	if len(simple.Faults) > 0 {
		return manifest.Value{}, errors.New(simple.Faults[0].Message)
	}
	text := schema.Of(schema.String)
	entry := schema.StructOf(map[string]*schema.Type{
		"type": text, "status": text, "reason": text, "message": text, "lastTransitionTime": text,
		"observedGeneration": schema.Of(schema.Int),
	})
	entry.Rules = &schema.Rules{Required: []string{"type"}}
	conditions := schema.ListOf(entry)
	conditions.Rules = &schema.Rules{ListType: "map", ListKeys: []string{"type"}}
	return manifest.ValueOf(schema.StructOf(map[string]*schema.Type{
		"apiVersion": text, "kind": text, "metadata": schema.StructOf(nil),
		"spec": specType, "status": statusType.With("conditions", conditions),
	}).OpenAPI())
}
