package cel

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	servercel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apimachinery/pkg/util/version"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
)

// ServerRule is what the API server makes of a validation rule in a new CRD.
type ServerRule struct {
	// Err says why it does not compile.
	Err error
	// Cost is estimated for one evaluation, on the largest value that the schema allows.
	Cost uint64
	// Fits is how many of the smallest such values a request has room for.
	Fits        uint64
	UsesOldSelf bool
}

// CompileAsServer compiles the rules at the top of an OpenAPI schema, with the compiler of that minor release's API server.
func CompileAsServer(openAPI []byte, kubernetesMinor int) ([]ServerRule, error) {
	structure, err := structureOf(openAPI)
	if err != nil {
		return nil, fmt.Errorf("read the schema: %w", err)
	}
	// A new rule may use only what the release before has too, so that the cluster can be rolled back.
	libraries := environment.MustBaseEnvSet(version.MajorMinor(1, uint(max(kubernetesMinor-1, 0))))
	results, err := servercel.Compile(structure, model.SchemaDeclType(structure, false), celconfig.PerCallLimit, libraries, servercel.NewExpressionsEnvLoader())
	if err != nil {
		return nil, fmt.Errorf("compile the rules: %w", err)
	}
	rules := make([]ServerRule, len(results))
	for i, result := range results {
		rules[i] = ServerRule{Cost: result.MaxCost, Fits: result.MaxCardinality, UsesOldSelf: result.UsesOldSelf}
		if result.Error != nil {
			// The lines after the first draw the rule with a caret under it.
			first, _, _ := strings.Cut(result.Error.Detail, "\n")
			rules[i].Err = errors.New(strings.TrimPrefix(first, "compilation failed: ERROR: <input>:"))
		}
	}
	return rules, nil
}

func structureOf(openAPI []byte) (*structural.Structural, error) {
	var versioned apiextensionsv1.JSONSchemaProps
	if err := json.Unmarshal(openAPI, &versioned); err != nil {
		return nil, err
	}
	var internal apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&versioned, &internal, nil); err != nil {
		return nil, err
	}
	return structural.NewStructural(&internal)
}
