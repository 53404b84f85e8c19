package cel

import (
	"errors"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
)

// SchemaToOpenAPI converts SimpleSchema in kro's own Graph. kro has had two forms of it: one takes a whole schema
// block and gives a CRD's root schema, and the other takes fields and custom types.
// https://github.com/kubernetes-sigs/kro/pull/1403
const SchemaToOpenAPI = "simpleschema.toOpenAPI"

func schemaFunction() cel.EnvOption {
	dyn := cel.DynType
	return cel.Function(SchemaToOpenAPI,
		cel.Overload("simpleschema_block", []*cel.Type{dyn}, dyn),
		cel.Overload("simpleschema_fields_types", []*cel.Type{dyn, dyn}, dyn))
}

func (s *State) schemaToOpenAPI(args []ref.Val) ref.Val {
	written := make([]manifest.Value, len(args))
	for i, arg := range args {
		var err error
		if written[i], err = s.Pack(Value{val: arg}); err != nil {
			return types.NewErr("%s: %v", SchemaToOpenAPI, err)
		}
	}
	converted, err := convertSchema(written)
	if err != nil {
		return types.NewErr("%s: %v", SchemaToOpenAPI, err)
	}
	s.charge(int64(converted.Size()))
	return s.wrap(converted, nil, place{})
}

func convertSchema(args []manifest.Value) (manifest.Value, error) {
	if len(args) == 1 {
		block := args[0]
		if block.Kind() == manifest.Map && !block.Get("spec").IsSet() {
			empty, _ := manifest.ValueOf(map[string]any{})
			block = block.With(manifest.Path{"spec"}, empty)
		}
		return crdSchema(block)
	}
	simple := schema.Simple{Types: args[1], TypesPath: manifest.Path{"types"}}
	fields := simple.Convert(args[0], manifest.Path{"fields"})
	if len(simple.Faults) > 0 {
		return manifest.Value{}, errors.New(simple.Faults[0].Message)
	}
	return manifest.ValueOf(fields.OpenAPI())
}
