package reservation

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/manifest"
)

func TestBuiltInDeclarations(t *testing.T) {
	tests := parseYAML(t, readFile(t, "testdata", "declarations.yaml"))
	files, err := os.ReadDir(policyPath(t, "declarations"))
	if err != nil || len(files) != tests.Len() {
		t.Fatalf("%d declarations have %d tests (error: %v)", len(files), tests.Len(), err)
	}
	compiler := NewCompiler(testCatalog(t))
	for kind, test := range tests.Entries() {
		spec := parseYAML(t, readFile(t, policyPath(t, "declarations"), strings.ToLower(kind)+".yaml")).Get("spec")
		if got := spec.Get("group").Str() + "/" + spec.Get("kind").Str(); got != "apps.cozystack.io/"+kind {
			t.Errorf("the file of %s declares %s", kind, got)
		}
		program := mustCompile(t, compiler, spec)
		for i, c := range test.Get("cases").Items() {
			t.Run(fmt.Sprint(kind, "/", i), func(t *testing.T) {
				values := test.Get("values")
				for key, value := range c.Get("with").Entries() {
					values = values.With(manifest.Path{key}, value)
				}
				if outcome := program.Evaluate(values, nil); c.Get("fails").IsSet() {
					wantFailure(t, outcome, c.Get("fails").Str())
				} else {
					wantAmounts(t, outcome, c.Get("want"))
				}
			})
		}
	}
}

func TestPresetsDoubleBySizeAndSeries(t *testing.T) {
	presets := testCatalog(t).Presets
	if len(presets) != 47 {
		t.Errorf("there are %d presets, want 40 and 7 legacy ones", len(presets))
	}
	for i, size := range []string{"nano", "micro", "small", "medium", "large", "xlarge", "2xlarge", "4xlarge"} {
		for j, series := range []string{"t1", "c1", "s1", "u1", "m1"} {
			want := Preset{Amounts: Amounts{
				"cpu":    *resource.NewMilliQuantity(250<<i, resource.DecimalSI),
				"memory": *resource.NewQuantity(128<<20<<(i+j), resource.BinarySI),
			}}
			if diff := cmp.Diff(want, presets[series+"."+size]); diff != "" {
				t.Errorf("%s.%s (-want +got):\n%s", series, size, diff)
			}
		}
	}
}

func TestLegacyPresetsKeepTheirFigures(t *testing.T) {
	presets := testCatalog(t).Presets
	for name, same := range map[string]string{
		"nano": "t1.nano", "micro": "t1.micro", "small": "t1.small",
		"medium": "c1.small", "large": "c1.medium", "xlarge": "c1.large", "2xlarge": "c1.xlarge",
	} {
		if diff := cmp.Diff(Preset{Amounts: presets[same].Amounts, Legacy: true, Replacement: same}, presets[name]); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
