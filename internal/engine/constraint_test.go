package engine

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/builtins"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

const twoKubelets = `
serverVersion: {gitVersion: v1.33.1}
---
{apiVersion: v1, kind: Node, metadata: {name: a}, spec: {providerID: "aws:///a"}, status: {nodeInfo: {kubeletVersion: v1.33.1}}}
---
{apiVersion: v1, kind: Node, metadata: {name: b}, spec: {providerID: "aws:///b"}, status: {nodeInfo: {kubeletVersion: v1.31.0}}}
`

func TestStatedCriteria(t *testing.T) {
	documents := []string{twoKubelets}
	for name, criteria := range map[string]string{
		"eks": "service: eks", "generic": "service: generic", "h100": "accelerator: h100", "al": "os: amazonlinux",
		"training": "intent: training", "dynamo": "platform: dynamo", "eight": "nodes: 8",
	} {
		documents = append(documents, "{apiVersion: aicr.run/v1beta1, kind: RecipeMetadata, metadata: {name: "+name+"}, spec: {criteria: {"+
			criteria+"}, constraints: [{name: K8s.server.version, value: '>= 1.30'}]}}\n")
	}
	text := strings.Join(documents, "---\n")
	e := newEngine(t)
	for _, c := range []struct {
		stated map[string]string
		want   map[string]bool
	}{
		{nil, map[string]bool{"eks": true, "training": true, "dynamo": true, "eight": true}},
		{
			map[string]string{"service": "generic", "accelerator": "H100", "os": "al2023", "intent": "inference", "platform": "kubeflow", "nodes": "4"},
			map[string]bool{"generic": true, "h100": true, "al": true},
		},
		{
			map[string]string{"service": "any", "intent": "training", "nodes": "8"},
			map[string]bool{"eks": true, "training": true, "dynamo": true, "eight": true},
		},
	} {
		report, err := e.Audit(t.Context(), Target{Criteria: c.stated, Input: document.Read("in.yaml", []byte(text))})
		if err != nil {
			t.Fatal(err)
		}
		got := map[string]bool{}
		for _, row := range report.Constraints {
			got[strings.TrimPrefix(row.Document, "RecipeMetadata/")] = true
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%v:\n%s", c.stated, diff)
		}
	}
}

func TestMisspeltCriterion(t *testing.T) {
	const overlay = "{apiVersion: aicr.run/v1beta1, kind: RecipeMetadata, metadata: {name: a}, spec: {criteria: {intent: tuning}}}"
	e := newEngine(t)
	for stated, want := range map[[2]string]bool{
		{"intent", "tunning"}: true, {"intent", "Tuning"}: false, {"intent", "inference"}: false, {"platform", "other"}: false,
	} {
		target := Target{Criteria: map[string]string{stated[0]: stated[1]}, Input: document.Read("in.yaml", []byte(twoKubelets+"---\n"+overlay))}
		report, err := e.Audit(t.Context(), target)
		if err != nil {
			t.Fatal(err)
		}
		warned := slices.ContainsFunc(report.Findings, func(f finding.Finding) bool { return f.Rule == "constraint/unknown-criterion" })
		if warned != want {
			t.Errorf("%v: warned is %v in %v", stated, warned, report.Findings)
		}
	}
}

func TestSnapshotsLibrary(t *testing.T) {
	const gpu = "measurements: [{type: GPU, subtypes: [{subtype: smi, data: {driver: 580.82.07}}]}]"
	e := newEngine(t)
	for _, c := range []struct{ input, query, want string }{
		{"", `lib.list`, `[]`},
		{gpu, `lib.list`, `[{"id": 0, "name": "in.yaml", "source": "aicr"}]`},
		{gpu, `lib.reading(lib.list[0], "GPU.smi.driver")`, `"580.82.07"`},
		{gpu, `[r | r := lib.reading(lib.list[0], "GPU.smi.cuda")]`, `[]`},
		{gpu, `lib.lookup(lib.list[0], "GPU.smi.cuda")`, `{"error": "GPU.smi has no key \"cuda\""}`},
		{gpu, `lib.check(lib.list[0], "GPU.smi.driver", ">= 570")`, `{"passed": true}`},
		{gpu, `lib.check(lib.list[0], "OS.release.ID", "!= cos")`, `{"error": "the snapshot has no OS.release"}`},
		{twoKubelets, `lib.reading(lib.list[0], "K8s.node.provider")`, `"eks"`},
		{twoKubelets, `lib.values(lib.list[0], "K8s.node.kubelet-version")`, `["v1.33.1", "v1.31.0"]`},
		{twoKubelets, `lib.lookup(lib.list[0], "K8s.node.kubelet-version")`, `{"error": "the nodes have 2 different values of K8s.node.kubelet-version"}`},
		{twoKubelets, `lib.check(lib.list[0], "K8s.node.kubelet-version", "^1.32")`, `{"passed": false}`},
	} {
		query := strings.ReplaceAll(c.query, "lib.", "data.audit.lib.snapshots.")
		body, err := bindResult(query)
		if err != nil {
			t.Fatal(err)
		}
		objects, _ := inventory.New(document.Read("in.yaml", []byte(c.input)).Objects, "default")
		got, err := e.solve((&builtins.Env{Inventory: objects}).Attach(t.Context()), body, mentionsIn(body), manifest.Value{})
		if err != nil || len(got) != 1 || got[0].String() != c.want {
			t.Errorf("%s = %v, %v; want %s", c.query, got, err, c.want)
		}
	}
}
