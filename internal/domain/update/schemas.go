package update

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	servercel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/manifest-audit/audit/internal/manifest"
)

const graphType = "kro.run/ResourceGraphDefinition"

var (
	celString  = regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'`)
	celOldSelf = regexp.MustCompile(`\boldSelf\b`)
	celStatus  = regexp.MustCompile(`\.\s*\??status\b`)
)

type schemaKey struct{ apiVersion, kind string }

// ruledSchema is the schema of one version of a custom kind, with only its transition rules.
type ruledSchema struct {
	structure *structural.Structural
	validator *servercel.Validator
}

// schemaOf compiles the schema of an object's kind. It returns nil if the target has none with a transition rule.
func (c *Change) schemaOf(o *manifest.Object) *ruledSchema {
	return c.schemas.Get(schemaKey{o.APIVersion, o.Kind}, func() *ruledSchema {
		props := c.findSchema(o)
		if props == nil {
			return nil
		}
		var internal apiextensions.JSONSchemaProps
		if apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(props, &internal, nil) != nil {
			return nil
		}
		structure, err := structural.NewStructural(&internal)
		// The server takes no CRD whose schema is not structural, and its evaluator relies on that.
		if err != nil || len(structural.ValidateStructural(nil, structure)) > 0 {
			return nil
		}
		keepTransitionRules(structure)
		validator := servercel.NewValidator(structure, true, celconfig.PerCallLimit)
		if validator == nil {
			return nil
		}
		return &ruledSchema{structure, validator}
	})
}

// findSchema prefers a definition among the manifests to one of a snapshot, since that is about to be replaced.
func (c *Change) findSchema(o *manifest.Object) *apiextensionsv1.JSONSchemaProps {
	group, version, _ := strings.Cut(o.APIVersion, "/")
	definitions := slices.Concat(c.later.OfType(manifest.CRDType), c.later.OfType(graphType))
	for _, ofSnapshot := range []bool{false, true} {
		for _, definition := range definitions {
			spec := definition.Value.Get("spec")
			switch {
			case definition.Snapshot != ofSnapshot:
			case definition.Type() == manifest.CRDType && spec.Get("group").Str() == group && spec.Get("names", "kind").Str() == o.Kind:
				return customSchema(spec, version)
			case definition.Type() == graphType && kindDefinedBy(definition) == schemaKey{o.APIVersion, o.Kind}:
				return instanceSchema(definition)
			}
		}
	}
	return nil
}

func kindDefinedBy(graph *manifest.Object) schemaKey {
	block := graph.Value.Get("spec", "schema")
	return schemaKey{cmp.Or(block.Get("group").Str(), "kro.run") + "/" + block.Get("apiVersion").Str(), block.Get("kind").Str()}
}

func customSchema(spec manifest.Value, version string) *apiextensionsv1.JSONSchemaProps {
	for _, entry := range spec.Get("versions").Items() {
		written := entry.Get("schema", "openAPIV3Schema")
		if entry.Get("name").Str() != version || !written.MayContain("oldSelf") {
			continue
		}
		var props apiextensionsv1.JSONSchemaProps
		if json.Unmarshal([]byte(written.String()), &props) == nil {
			return &props
		}
	}
	return nil
}

func instanceSchema(graph *manifest.Object) *apiextensionsv1.JSONSchemaProps {
	spec := specSchema(graph)
	if spec == nil {
		return nil
	}
	return &apiextensionsv1.JSONSchemaProps{Type: "object", Properties: map[string]apiextensionsv1.JSONSchemaProps{"spec": *spec}}
}

// keepTransitionRules drops the rules that do not use oldSelf, and those that read the status, which no manifest sets.
func keepTransitionRules(root *structural.Structural) {
	root.XValidations = slices.DeleteFunc(root.XValidations, func(rule apiextensionsv1.ValidationRule) bool {
		return celStatus.MatchString(rule.Rule)
	})
	filter := func(rules apiextensionsv1.ValidationRules) apiextensionsv1.ValidationRules {
		rules = slices.DeleteFunc(rules, func(rule apiextensionsv1.ValidationRule) bool {
			return !celOldSelf.MatchString(celString.ReplaceAllString(rule.Rule, ""))
		})
		// The evaluator calls a rule that it cannot evaluate Invalid. This reason tells a false one from that.
		for i := range rules {
			rules[i].Reason = new(apiextensionsv1.FieldValueForbidden)
		}
		return rules
	}
	visitor := structural.Visitor{
		Structural: func(s *structural.Structural) bool {
			s.XValidations = filter(s.XValidations)
			return true
		},
		NestedValueValidation: func(nested *structural.NestedValueValidation) bool {
			nested.XValidations = filter(nested.XValidations)
			return true
		},
	}
	visitor.Visit(root)
}
