package differential

import (
	"cmp"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/test/scenario"
)

// published is a schema of the server's OpenAPI 2 document.
type published struct {
	Ref                         string `json:"$ref"`
	Properties                  map[string]*published
	Items, AdditionalProperties *published
	Types                       []struct{ Group, Version, Kind string } `json:"x-kubernetes-group-version-kind"`
}

// checkSchemas requires that no kind which the server has is called unserved, and no field of one unknown.
func (j *slipJudge) checkSchemas(t *testing.T) {
	var spec struct{ Definitions map[string]*published }
	must(t, j.do(http.MethodGet, "/openapi/v2", nil, &spec))
	kinds := 0
	for _, definition := range spec.Definitions {
		for _, gvk := range definition.Types {
			apiVersion := strings.TrimPrefix(gvk.Group+"/"+gvk.Version, "/")
			if _, served := j.served[[2]string{apiVersion, gvk.Kind}]; !served || !schema.IsBuiltinGroup(apiVersion) {
				continue
			}
			kinds++
			for _, f := range j.audit(t, scenario.New(apiVersion, gvk.Kind, "", "probe", nil).Fields) {
				if strings.HasPrefix(f.Rule, "input/") {
					t.Errorf("the cluster serves %s %s, and audit says %q", apiVersion, gvk.Kind, f.Message)
				}
			}
			ours, _ := schema.Builtin(apiVersion, gvk.Kind)
			checkFields(t, spec.Definitions, definition, ours, gvk.Kind)
		}
	}
	if t.Logf("%d built-in kinds", kinds); kinds == 0 {
		t.Error("the server published no kind")
	}
}

func checkFields(t *testing.T, definitions map[string]*published, theirs *published, ours *schema.Type, at string) {
	if theirs == nil || ours == nil {
		return
	}
	if theirs.Ref != "" {
		theirs = definitions[path.Base(theirs.Ref)]
	}
	checkFields(t, definitions, cmp.Or(theirs.Items, theirs.AdditionalProperties), ours.Elem, at+"[]")
	for name, property := range theirs.Properties {
		field, known := ours.Field(name)
		if !known {
			t.Errorf("the cluster has %s.%s, and audit does not", at, name)
		}
		checkFields(t, definitions, property, field, at+"."+name)
	}
}
