package differential

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gobuffalo/flect"
	"github.com/kubernetes-sigs/kro/pkg/simpleschema"

	"github.com/manifest-audit/audit/internal/domain/graph/compile"
	"github.com/manifest-audit/audit/internal/domain/graph/graphtest"
	"github.com/manifest-audit/audit/test/scenario"
)

const crds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

// kroSchema is the spec.schema of a ResourceGraphDefinition.
type kroSchema struct {
	APIVersion string         `json:"apiVersion"`
	Kind       string         `json:"kind"`
	Group      string         `json:"group"`
	Spec       map[string]any `json:"spec,omitempty"`
	Types      map[string]any `json:"types,omitempty"`
	ShortNames []string       `json:"shortNames,omitempty"`
	Categories []string       `json:"categories,omitempty"`
	Columns    []scenario.Map `json:"additionalPrinterColumns,omitempty"`
	Metadata   scenario.Map   `json:"metadata,omitempty"`
}

func kroSchemaOf(t *testing.T, fields string) kroSchema {
	s := kroSchema{APIVersion: "v1", Kind: "App", Group: "kro.run"}
	must(t, json.Unmarshal([]byte("{"+fields+"}"), &s))
	return s
}

func (s kroSchema) crdName() string { return flect.Pluralize(strings.ToLower(s.Kind)) + "." + s.Group }

// crd is what kro makes of the schema, less the status. The package that does so needs controller-runtime.
// https://github.com/kubernetes-sigs/kro/blob/v0.9.4/pkg/graph/crd/crd.go
func (s kroSchema) crd(t *testing.T) scenario.Map {
	spec, err := simpleschema.ToOpenAPISpec(s.Spec, s.Types)
	must(t, err)
	singular := strings.ToLower(s.Kind)
	return scenario.Map{
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": scenario.Map{"name": s.crdName(), "labels": s.Metadata["labels"], "annotations": s.Metadata["annotations"]},
		"spec": scenario.Map{
			"group": s.Group, "scope": "Namespaced",
			"names": scenario.Map{
				"kind": s.Kind, "listKind": s.Kind + "List", "singular": singular, "plural": flect.Pluralize(singular),
				"shortNames": s.ShortNames, "categories": s.Categories,
			},
			"versions": []scenario.Map{{
				"name": s.APIVersion, "served": true, "storage": true, "additionalPrinterColumns": s.Columns,
				"schema": scenario.Map{"openAPIV3Schema": scenario.Map{"type": "object", "properties": scenario.Map{"spec": spec}}},
			}},
		},
	}
}

// compileLast compiles a definition for each schema, and returns the last.
func compileLast(t *testing.T, schemas ...kroSchema) *compile.Definition {
	var text strings.Builder
	for i, s := range schemas {
		written, err := json.Marshal(s)
		must(t, err)
		text.WriteString(graphtest.Input("kro.run/v1alpha1 ResourceGraphDefinition", fmt.Sprint("name: d", i), "spec: {schema: "+string(written)+"}"))
	}
	return compile.New(graphtest.Inventory(t, text.String())).Definitions[len(schemas)-1]
}

func kroHeaders() []string {
	column := func(fields string) string {
		return `"additionalPrinterColumns": [{"name": "A", "type": "string", "jsonPath": ".a", ` + fields + `}]`
	}
	approval := func(text string) string {
		return `"group": "a.k8s.io", "metadata": {"annotations": {"api-approved.kubernetes.io": "` + text + `"}}`
	}
	return []string{
		`"group": "a.k8s.io"`, `"group": "kubernetes.io"`, `"group": "a.x-k8s.io"`, `"group": "` + strings.Repeat("a", 245) + `.com"`,
		approval("unapproved"), approval("https://example.com/1"), approval("yes"),
		`"kind": "` + strings.Repeat("A", 59) + `"`, `"kind": "` + strings.Repeat("A", 60) + `"`,
		`"shortNames": ["a-1"]`, `"shortNames": ["DL"]`, `"categories": ["all"]`, `"categories": ["1st"]`,
		column(`"type": "date"`), column(`"type": "int"`), column(`"format": "int32"`), column(`"format": "name"`),
		column(`"jsonPath": "a"`), column(`"jsonPath": "."`), column(`"name": ""`),
		`"metadata": {"labels": {"a": "b c"}}`, `"metadata": {"labels": {"A.b/c": "d"}}`, `"metadata": {"annotations": {"A.b/c": "d e"}}`,
	}
}

// kroRules puts each rule on a type, bounded or not, which a field has once or many times.
func kroRules(t *testing.T) []kroSchema {
	rules := []struct{ typ, bound, rule string }{
		{"string", "maxLength=60", "self.matches('^[a-z]+$')"}, {"string", "maxLength=60", "self == oldSelf"},
		{"string", "maxLength=60", "self.split(',').all(x, x.size() < 3)"}, {"string", "maxLength=60", "isSemver(self)"},
		{"string", "maxLength=60", "self in ['a', 1]"}, {"string", "maxLength=60", "self.matches('(')"},
		{"integer", "maximum=9", "self >= oldSelf"}, {"integer", "maximum=9", "cel.bind(x, self, x > 1)"},
		{"[]string", "maxItems=10", "self.all(h, h.matches('^[a-z.]+$'))"}, {"[]string", "maxItems=10", "self.all(a, self.exists_one(b, a == b))"},
		{"[]integer", "maxItems=1000", "self.all(a, self.all(b, a <= b))"}, {"[]integer", "maxItems=1000", "self.sum() > 0"},
		{"map[string]string", "required=true", "self.all(k, self[k] != '')"}, {"object", "required=true", "has(self.a)"},
	}
	var schemas []kroSchema
	for _, r := range rules {
		for _, bound := range []string{"required=true", r.bound} {
			for _, use := range []string{"T", "[]T", "[]T | maxItems=20", "map[string]T"} {
				leaf := fmt.Sprintf("%s | %s validation=%q", r.typ, bound, r.rule)
				schemas = append(schemas, kroSchemaOf(t, fmt.Sprintf(`"types": {"T": %q}, "spec": {"a": %q}`, leaf, use)))
			}
		}
	}
	for _, count := range []int{10, 20} {
		s := kroSchemaOf(t, `"spec": {}`)
		for i := range count {
			s.Spec[fmt.Sprint("a", i)] = `[]string | maxItems=10 validation="self.all(h, h.matches('^[a-z.]+$'))"`
		}
		schemas = append(schemas, s)
	}
	return schemas
}

// TestKroCRDs requires that a definition is invalid exactly when the API server would not serve its CRD.
func TestKroCRDs(t *testing.T) {
	c := startPlane(t)
	schemas := kroRules(t)
	for _, fields := range kroHeaders() {
		schemas = append(schemas, kroSchemaOf(t, fields))
	}
	refused := 0
	for _, s := range schemas {
		err := c.do(http.MethodPost, crds+"?fieldValidation=Strict&dryRun=All", s.crd(t), nil)
		if answer, ok := errors.AsType[*refusal](err); ok && answer.Code == http.StatusUnprocessableEntity {
			refused++
		} else {
			must(t, err)
		}
		if ours := compileLast(t, s); ours.Invalid != (err != nil) {
			t.Errorf("%+v: the server gave %v, and we gave %+v", s, err, ours.List)
		}
	}
	t.Logf("the server refused %d of %d CRDs", refused, len(schemas))

	for i, fields := range []string{`"kind": "Db", "shortNames": ["a"]`, `"kind": "Db", "shortNames": ["apps"]`, `"kind": "AppList"`, `"kind": "Db"`} {
		group := fmt.Sprintf(`"group": "g%d.example.com", `, i)
		first, second := kroSchemaOf(t, group+`"shortNames": ["a"]`), kroSchemaOf(t, group+fields)
		if !namesAccepted(t, c, first) {
			t.Fatalf("%+v is alone in its group, and is not served", first)
		}
		if ours, served := compileLast(t, first, second), namesAccepted(t, c, second); ours.Invalid == served {
			t.Errorf("%s: served is %v, and we gave %+v", fields, served, ours.List)
		}
	}
}

// namesAccepted creates the schema's CRD, and waits for the server to judge its names.
func namesAccepted(t *testing.T, c *client, s kroSchema) bool {
	must(t, c.do(http.MethodPost, crds, s.crd(t), nil))
	verdict := ""
	must(t, c.await("the names of "+s.crdName(), func() bool {
		var stored struct {
			Status struct {
				Conditions []struct{ Type, Status string }
			}
		}
		c.get(crds+"/"+s.crdName(), &stored)
		for _, condition := range stored.Status.Conditions {
			if condition.Type == "NamesAccepted" {
				verdict = condition.Status
			}
		}
		return verdict != ""
	}))
	return verdict == "True"
}
