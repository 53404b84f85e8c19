package config

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/test/testenv"
)

func schema(t *testing.T, fragment string) *jsonschema.Schema {
	t.Helper()
	s, err := jsonschema.NewCompiler().Compile(filepath.Join(testenv.Root(t), "docs", "audit.schema.json") + fragment)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSchemaAgreesWithTheDecoder(t *testing.T) {
	full, err := os.ReadFile(filepath.Join("testdata", "v1alpha1.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	_, body, _ := strings.Cut(string(full), header)
	s := schema(t, "")
	for _, c := range slices.Concat(specs(), poolSpecs(), []spec{{text: body}}) {
		value, err := document.ParseValue("c", []byte(header+c.text))
		if err != nil {
			t.Fatal(err)
		}
		if err := s.Validate(value.Any()); !c.beyondSchema && (err == nil) != (c.want == "") {
			t.Errorf("%s\nschema: %v\ndecoder: %s", c.text, err, c.want)
		}
	}
}

// The decoder lists its keys when it meets one that is like none of them.
func TestSchemaHasTheDecodersKeys(t *testing.T) {
	for fragment, text := range map[string]string{
		"":                       "@: 1",
		"#/definitions/spec":     "spec: {@: 1}",
		"#/definitions/target":   "spec: {targets: [{name: a, @: 1}]}",
		"#/definitions/chart":    "spec: {targets: [{name: a, charts: [{path: a, @: 1}]}]}",
		"#/definitions/nodePool": "spec: {nodePools: [{name: a, allocatable: {cpu: 1, memory: 1}, @: 1}]}",
		"#/definitions/taint":    "spec: {nodePools: [{name: a, allocatable: {cpu: 1, memory: 1}, taints: [{key: a, effect: NoExecute, @: 1}]}]}",
		"#/definitions/waiver":   "spec: {waivers: [{rule: a, reason: b, @: 1}]}",
	} {
		_, err := Parse("c", []byte(header+strings.Replace(text, "@", "zzzzzz", 1)), ".")
		_, keys, _ := strings.Cut(errorText(err), "expected one of: ")
		if diff := cmp.Diff(strings.Split(keys, ", "), slices.Sorted(maps.Keys(schema(t, fragment).Properties))); diff != "" {
			t.Errorf("%s: -decoder +schema\n%s", text, diff)
		}
	}
}

func TestSchemaHasEveryFormat(t *testing.T) {
	var formats []string
	for _, name := range schema(t, "#/definitions/spec/properties/outputs/propertyNames").Enum.Values {
		formats = append(formats, name.(string))
	}
	if diff := cmp.Diff(report.Formats(), formats); diff != "" {
		t.Error(diff)
	}
}
