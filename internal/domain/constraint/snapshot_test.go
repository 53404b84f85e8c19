package constraint

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

func objectsOf(text string, types []string) []*manifest.Object {
	return slices.DeleteFunc(document.Read("in.yaml", []byte(text)).Objects, func(o *manifest.Object) bool {
		return !slices.Contains(types, o.Type())
	})
}

func snapshotOf(tb testing.TB, text string) *Snapshot {
	tb.Helper()
	all := Snapshots(objectsOf(text, SnapshotTypes()))
	if len(all) != 1 {
		tb.Fatalf("%d snapshots in %s", len(all), text)
	}
	return all[0]
}

// summary writes each reading as its value or <code>, with the first node and the count if it is of nodes.
func summary(lookup Lookup) string {
	var parts []string
	if lookup.Partial != nil {
		parts = append(parts, "partial")
	}
	for _, r := range lookup.Readings {
		part := r.Value
		if r.Problem != nil {
			part = "<" + string(r.Problem.Code) + ">"
		}
		if r.Node != "" {
			part += fmt.Sprintf("@%s*%d", r.Node, r.Count)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func checkReadings(t *testing.T, s *Snapshot, gpuNodes bool, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for path := range want {
		got[path] = summary(s.Read(path, gpuNodes))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestReadingsArePrintedAsAICRDoes(t *testing.T) {
	s := snapshotOf(t, `
measurements:
- type: OS
  subtypes:
  - subtype: release
    context: {hidden: x}
    data: {a: 24.10, b: 20.0, c: True, d: ~, e: yes, f: "24.10", g: 1048576, h: 0x10, i: [1, off], j: 2e6, k: {b: 1, a: 2}}
  - {subtype: release, data: {later: x}}
  - subtype: pfs
    items:
    - {context: {pci: "0:1", rail: 9}, data: {rail: 0, numa: 0}}
    - {context: {pci: "0:2"}, data: {rail: 1, numa: 0}}
- {type: OS, subtypes: [{subtype: grub, data: {later: x}}]}
`)
	const missing = "<missing-reading>"
	checkReadings(t, s, false, map[string]string{
		"OS.release.a": "24.1", "OS.release.b": "20", "OS.release.c": "true", "OS.release.d": "<nil>", "OS.release.e": "yes",
		"OS.release.f": "24.10", "OS.release.g": "1048576", "OS.release.h": "16", "OS.release.i": "[1 off]",
		"OS.release.j": "2e+06", "OS.release.k": "map[a:2 b:1]",
		"OS.release.hidden": missing, "OS.release.later": missing, "OS.grub.later": missing, "GPU.smi.driver": missing,
		"OS.pfs[0].rail": "0", "OS.pfs[rail=1].pci": "0:2", "OS.pfs[numa=0].pci": "<several-items>",
		"OS.pfs[2].rail": missing, "OS.pfs[rail=9].pci": missing, "OS.pfs[0].x": missing, "OS.pfs.rail": missing,
		"OS": "<bad-question>",
	})
}

func TestMalformedPartsAreFaultsAndSpoilOnlyThemselves(t *testing.T) {
	s := snapshotOf(t, `
measurements:
- {type: OS, subtypes: [{subtype: release, data: [ID]}, {subtype: grub, data: {quiet: "1"}}]}
- {type: GPU, subtypes: {smi: {}}}
`)
	checkReadings(t, s, false, map[string]string{
		"OS.release.ID": "<malformed>", "GPU.smi.driver": "<malformed>",
		"OS.grub.quiet": "1", "OS.kmod.x": "<missing-reading>", "K8s.server.version": "<missing-reading>",
	})
	want := []string{
		"measurements[0].subtypes[0].data must be a mapping, not a list",
		"measurements[1].subtypes must be a list, not a mapping",
	}
	if diff := cmp.Diff(want, details(s.Faults)); diff != "" {
		t.Error(diff)
	}
}

func details(faults []Fault) []string {
	var all []string
	for _, fault := range faults {
		all = append(all, fault.Detail)
	}
	return all
}

const cluster = `
serverVersion: {gitVersion: v1.20.0}
---
{clientVersion: {gitVersion: v1.10.0}, serverVersion: {gitVersion: v1.33.1, platform: ""}}
---
apiVersion: v1
kind: NodeList
metadata: {continue: ""}
items:
- metadata: {name: c, labels: {nvidia.com/gpu.present: "true", zone: b}}
  spec: {providerID: "AWS:///i-3", taints: [{key: gpu, effect: NoSchedule}, {key: spot, value: "1", effect: NoExecute}]}
  status: {nodeInfo: {osImage: Ubuntu 24.04.3 LTS, containerRuntimeVersion: "containerd://1.7.28"}}
- metadata: {name: b, labels: {nvidia.com/gpu.present: "true", zone: a}}
  spec: {providerID: "aws:///i-2", taints: [{key: gpu, effect: NoExecute}]}
  status: {nodeInfo: {osImage: Ubuntu 24.04.1 LTS, containerRuntimeVersion: "containerd://1.7.28"}}
- metadata: {name: a, labels: {zone: a}}
  status: {nodeInfo: {osImage: Bottlerocket OS 1.30}}
`

func TestKubectlSnapshot(t *testing.T) {
	s := snapshotOf(t, cluster)
	checkReadings(t, s, false, map[string]string{
		"K8s.server.version":               "v1.33.1",
		"K8s.server.platform":              "<missing-reading>",
		"K8s.node.provider":                "<missing-reading>@a*1 eks@b*2",
		"OS.release.VERSION_ID":            "<missing-reading>@a*1 24.04@b*2",
		"OS.kmod.nvidia":                   "<missing-reading>",
		"NodeTopology.summary.label-count": "3",
		"NodeTopology.summary.taint-count": "3",
		"NodeTopology.label.zone.a":        "a|a,b",
		"NodeTopology.label.zone":          "<missing-reading>",
		"NodeTopology.taint.spot":          "NoExecute|1|c",
		"NodeTopology.taint.gpu.NoExecute": "|b",
	})
	checkReadings(t, s, true, map[string]string{
		"K8s.node.source-node":               "b@b*1 c@c*1",
		"K8s.node.container-runtime-name":    "containerd@b*2",
		"K8s.node.container-runtime-version": "1.7.28@b*2",
		"NodeTopology.summary.node-count":    "3",
	})
	checkReadings(t, snapshotOf(t, strings.Replace(cluster, `continue: ""`, "continue: more", 1)), true, map[string]string{
		"K8s.server.version": "v1.33.1", "OS.release.ID": "partial ubuntu@b*2", "NodeTopology.summary.node-count": "partial 3",
	})
	checkReadings(t, snapshotOf(t, cluster+"- {metadata: {name: d}, status: {nodeInfo: linux}}"), true, map[string]string{
		"K8s.server.version": "v1.33.1", "K8s.node.provider": "<malformed>", "NodeTopology.summary.node-count": "<malformed>",
	})
}

func TestAICRSnapshotsDisplaceKubectlAndAreNamedApart(t *testing.T) {
	var names []string
	for _, s := range Snapshots(objectsOf(cluster+"---\nmeasurements: []\n---\nmeasurements: []\n", SnapshotTypes())) {
		names = append(names, s.Name)
	}
	if diff := cmp.Diff([]string{"in.yaml#1", "in.yaml#2"}, names); diff != "" {
		t.Error(diff)
	}
}

func TestProvider(t *testing.T) {
	for id, want := range map[string]string{
		"linode://1000001": "lke", "LINODE://1": "lke", "linodes://1": "linodes",
		"ocid1.instance.oc1.iad.a": "oke", "oci://ocid1.instance.oc1.iad.a": "oke", "ocid2.a": "ocid2.a",
		"kind://docker/kind/ocid1.a": "kind", "": "",
	} {
		if got := provider(id); got != want {
			t.Errorf("provider(%q) = %q, want %q", id, got, want)
		}
	}
}

func TestRelease(t *testing.T) {
	for image, want := range map[string]string{
		"Ubuntu 22.04 LTS":                          "ubuntu 22.04",
		"Amazon Linux 2":                            "amzn 2",
		"Amazon Linux 2023.8.20250818":              "amzn 2023",
		"Red Hat Enterprise Linux 9.4 (Plow)":       "rhel 9.4",
		"Red Hat Enterprise Linux CoreOS 416.94.20": " ",
		"Oracle Linux Server 8.10":                  "ol 8.10",
		"Debian GNU/Linux 12 (bookworm)":            "debian 12",
		"Debian GNU/Linux trixie/sid":               "debian ",
		"Talos (v1.9.2)":                            "talos v1.9.2",
		"Container-Optimized OS from Google":        "cos ",
	} {
		if id, version := release(image); id+" "+version != want {
			t.Errorf("release(%q) = %q, %q; want %q", image, id, version, want)
		}
	}
}

// FuzzInputs checks that whatever the shape of a snapshot, what cannot be read has a fault to show for it.
func FuzzInputs(f *testing.F) {
	f.Add(cluster)
	f.Add(labelled(`data: {gpu: "x|a,b", zone.a: "a|a", zone.b: "b|b (+1 more)"}`))
	f.Add(labelled(`items: [{context: {key: gpu}, data: {node-count: 1, truncated: false, node-list: a}}]`))
	f.Add("{apiVersion: aicr.run/v1, kind: RecipeMetadata, spec: {mixins: [a], profile: {values: {a: {constraints: [{name: x}]}}}}}")
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range Documents(objectsOf(text, DocumentTypes())) {
			for _, c := range d.Constraints {
				if (c.NameAt == nil || c.ValueAt == nil) && !c.Malformed || c.Malformed && len(d.Faults) == 0 {
					t.Fatalf("%+v is unread without a fault", c)
				}
			}
		}
		for _, s := range Snapshots(objectsOf(text, SnapshotTypes())) {
			set, problem := s.MatchNodes("gpu", "zone=a")
			if problem == nil && set.Nodes == 0 {
				t.Fatal("a predicate held on no nodes")
			}
			s.LabelValues("zone", true)
			for _, path := range []string{"OS.release.ID", "K8s.server.version", "NodeTopology.taint[0].key"} {
				if strings.Contains(summary(s.Read(path, true)), "<malformed>") && len(s.Faults) == 0 {
					t.Fatalf("%s is malformed without a fault", path)
				}
			}
		}
	})
}
