package reservation

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/test/testenv"
)

func TestCozystackInstanceTypes(t *testing.T) {
	specs := map[string]manifest.Value{}
	catalog := readFile(t, testenv.Shared(t, "data", "cozystack", "catalog", "instancetypes.yaml"))
	for text := range strings.SplitSeq(catalog, "\n---\n") {
		document := parseYAML(t, text)
		specs[document.Get("metadata", "name").Str()] = document.Get("spec")
	}
	count := 0
	for line := range strings.Lines(readFile(t, testenv.Shared(t, "cases", "reservation", "instancetypes.jsonl"))) {
		c := parseJSON(t, []byte(line))
		got, problems := ClassifyInstanceType(specs[c.Get("name").Str()])
		if diff := cmp.Diff(amounts(c.Get("want")), got); diff != "" {
			t.Errorf("%s: problems %v, amounts (-want +got):\n%s", c.Get("name"), problems, diff)
		}
		count++
	}
	if count != 69 {
		t.Errorf("checked %d types, want 69", count)
	}
}

func TestClassifyInstanceType(t *testing.T) {
	const (
		memory   = `memory: {guest: 1Gi}`
		isolated = `dedicatedCPUPlacement: true, isolateEmulatorThread: true`
		parity   = `annotations: {alpha.kubevirt.io/EmulatorThreadCompleteToEvenParity: "false"}`
		pool     = `ioThreadsPolicy: supplementalPool, ioThreads: {supplementalPoolThreadCount: 3}`
	)
	for _, test := range []struct{ spec, want, refused string }{
		{spec: `cpu: {guest: 2, isolateEmulatorThread: true}, ` + pool + `, ` + memory, want: `{cpu: 2, memory: 1Gi}`},
		{spec: `cpu: {guest: 2, ` + isolated + `}, ` + memory, want: `{dedicated-cpu: 3, memory: 1Gi}`},
		{spec: `cpu: {guest: 2, ` + isolated + `}, ` + parity + `, ` + pool + `, ` + memory, want: `{dedicated-cpu: 7, memory: 1Gi}`},
		{spec: `cpu: {guest: 3, ` + isolated + `}, ` + parity + `, ` + memory, want: `{dedicated-cpu: 4, memory: 1Gi}`},
		{spec: `cpu: {guest: 3, dedicatedCPUPlacement: true}, ` + parity + `, ` + memory, want: `{dedicated-cpu: 3, memory: 1Gi}`},
		{spec: `cpu: {guest: 1}, memory: {guest: 1024, overcommitPercent: 0}`, want: `{cpu: 1, memory: 1Ki}`},
		{spec: `cpu: {guest: 1}, memory: {guest: 1Gi, overcommitPercent: 50}`, want: `{cpu: 1, overcommitted-memory: 1Gi}`},
		{spec: `cpu: {guest: 1}, memory: {guest: 1Gi, hugepages: {pageSize: 32Mi}}`, want: `{cpu: 1, hugepages-32Mi: 1Gi}`},
		{spec: memory, refused: "cpu.guest"},
		{spec: `cpu: {guest: 0}, ` + memory, refused: "cpu.guest"},
		{spec: `cpu: {guest: 1.5}, ` + memory, refused: "cpu.guest"},
		{spec: `cpu: {guest: 1}, memory: {guest: 4GB}`, refused: "memory.guest"},
		{spec: `cpu: {guest: 1}, memory: {guest: -1Gi}`, refused: "memory.guest"},
		{spec: `cpu: {guest: 1}, memory: {guest: 1Gi, hugepages: {pageSize: ""}}`, refused: "memory.hugepages.pageSize"},
		{spec: `cpu: {guest: 1}, memory: {guest: 1Gi, overcommitPercent: 5, hugepages: {pageSize: 2Mi}}`, refused: "memory.overcommitPercent"},
		{spec: `cpu: {guest: 1, ` + isolated + `}, ioThreadsPolicy: supplementalPool, ` + memory, refused: "ioThreads.supplementalPoolThreadCount"},
	} {
		got, problems := ClassifyInstanceType(parseYAML(t, "{"+test.spec+"}"))
		if test.refused == "" {
			if diff := cmp.Diff(amounts(parseYAML(t, test.want)), got); diff != "" {
				t.Errorf("%s: problems %v, amounts (-want +got):\n%s", test.spec, problems, diff)
			}
		} else if got != nil || len(problems) != 1 || problems[0].Spot.Path.String() != test.refused {
			t.Errorf("%s: got %v and %+v, want one problem at %s", test.spec, got, problems, test.refused)
		}
	}
}
