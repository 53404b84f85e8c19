package config

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/placement"
)

func poolSpecs() []spec {
	pool := func(fields string) string { return "spec: {nodePools: [{" + fields + "}]}" }
	sized := func(size string) string { return pool("name: a, allocatable: {cpu: 1, memory: 1Gi}, " + size) }
	with := func(more string) string { return sized("count: 1, " + more) }
	having := func(amounts string) string { return pool("name: a, count: 1, allocatable: {" + amounts + "}") }
	const plain = "allocatable: {cpu: 1, memory: 1Gi}"
	return []spec{
		{text: "spec: {nodePools: []}"},
		{text: sized("count: 0")},
		{text: sized("min: 0, max: 20000, count: null")},
		{text: having("cpu: 0.5, memory: 1e9, pods: 58, ephemeral-storage: 9Gi, hugepages-2Mi: 1Gi, nvidia.com/gpu: 1")},
		{text: with(`labels: {a: "", example.com/spot: "true"}, taints: [{key: a, effect: NoExecute}, {key: a, effect: NoSchedule}], zones: ["1"]`)},
		{text: "spec: {nodePools: {name: a}}", want: "spec.nodePools must be a list, not a mapping"},
		{text: "spec: {nodePools: [a]}", want: "spec.nodePools[0] must be a mapping, not a string"},
		{text: pool("count: 1, " + plain), want: `spec.nodePools[0] needs "name"`},
		{text: pool(`name: "", count: 1, ` + plain), want: "name is empty"},
		{text: pool("name: a b, count: 1, " + plain), want: `"a b" is not valid as a pool's name`},
		{text: pool("name: " + strings.Repeat("a", 58) + ", count: 1, " + plain), want: "at most 57 characters"},
		{text: pool("name: a, count: 1"), want: `needs "allocatable"`},
		{text: sized("cuont: 1"), want: `unknown key "cuont" in spec.nodePools[0]; did you mean "count"?`},
		{text: sized("min: 1"), want: `needs "count", or both "min" and "max"`},
		{text: sized("count: 1, max: 2"), want: `either "count" or "min" and "max", not both`},
		{text: sized("min: 3, max: 2"), want: "a min of 3, above its max of 2", beyondSchema: true},
		{text: sized("count: -1"), want: "must be a whole number from 0 to 20000, not -1"},
		{text: sized("count: 1.5"), want: "not 1.5"},
		{text: sized("count: 20001"), want: "not 20001"},
		{text: sized("count: 99999999999999999999"), want: "must be a whole number"},
		{text: sized(`count: "3"`), want: "must be a number, not a string"},
		{text: sized("count: 1}, {name: a, count: 1, " + plain), want: `two node pools are named "a"`, beyondSchema: true},
		{text: sized("count: 20000}, {name: b, min: 0, max: 1, " + plain), want: "up to 20001 nodes, and a target may have at most 20000", beyondSchema: true},
		{text: having("cpu: 1"), want: `allocatable needs "memory"`},
		{text: having("cpu: 1, memroy: 1Gi"), want: `unknown resource "memroy"; did you mean "memory"?`},
		{text: having("cpu: 1, memory: 1Gi, accelerators: 1"), want: "a name with a domain"},
		{text: having("requests.cpu: 1, memory: 1Gi"), want: `is a key of a quota; a node has "cpu"`},
		{text: having("cpu: 1, memory: 1Gi, a/b/c: 1"), want: "not valid as a resource name", beyondSchema: true},
		{text: having("cpu: 1, memory: 1Gi, hugepages-big: 1"), want: "names no page size", beyondSchema: true},
		{text: having("cpu: 0, memory: 1Gi"), want: "cpu must be above zero, not 0"},
		{text: having("cpu: -1, memory: 1Gi"), want: "cpu must be above zero, not -1"},
		{text: having("cpu: null, memory: 1Gi"), want: "must be a quantity, not null"},
		{text: having("cpu: 1, memory: 14GB"), want: `memory cannot be "14GB": not a quantity`, beyondSchema: true},
		{text: having("cpu: 1, memory: 2P"), want: "may be at most 1P", beyondSchema: true},
		{text: having("cpu: 1, memory: 1Gi, nvidia.com/gpu: 0.5"), want: "must be a whole number, not 0.5", beyondSchema: true},
		{text: with("labels: {spot: yes}"), want: `must be a string, not a boolean; write "yes"`},
		{text: with("labels: {version: 1.30}"), want: `must be a string, not a number; write "1.30"`},
		{text: with("labels: {a b: c}"), want: `"a b" is not valid as a label key`},
		{text: with("labels: {a: b c}"), want: `"b c" is not valid as a label value`},
		{text: with("labels: {kubernetes.io/hostname: a}"), want: "each of its nodes has its own", beyondSchema: true},
		{text: with("labels: {topology.kubernetes.io/zone: a}, zones: [b]"), want: "keep one", beyondSchema: true},
		{text: with("taints: [{key: a}]"), want: `needs "effect"`},
		{text: with("taints: [{key: a, effect: NoSchedul}]"), want: `did you mean "NoSchedule"?`},
		{text: with("taints: [{key: a, value: true, effect: NoSchedule}]"), want: `write "true"`},
		{text: with("taints: [{key: a, effect: NoSchedule}, {key: a, value: b, effect: NoSchedule}]"), want: "two taints", beyondSchema: true},
		{text: with("zones: []"), want: "zones is empty"},
		{text: with(`zones: [""]`), want: "zones[0] is empty"},
		{text: with("zones: [a, a]"), want: `the zone "a" is listed twice`},
		{text: with("zones: [1]"), want: `write "1"`},
		{text: "spec: {targets: [{name: t, paths: [a], nodePools: [{name: a, " + plain + "}]}]}", want: `spec.targets[0].nodePools[0] needs "count"`},
	}
}

func TestEachMistakeInAPoolIsOneErrorAtItsLine(t *testing.T) {
	for _, c := range poolSpecs() {
		_, err := Parse("c", []byte(header+c.text), ".")
		got := errorText(err)
		if c.want == "" && err == nil {
			continue
		}
		if c.want == "" || !strings.HasPrefix(got, "c:3:") || !strings.Contains(got, c.want) || strings.Contains(got, "\n") {
			t.Errorf("%s\ngot  %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestATargetHasItsOwnPoolsOrThoseOfSpec(t *testing.T) {
	cfg, err := Parse("c", []byte(header+`spec:
  nodePools: [{name: general, count: 3, allocatable: {cpu: 3920m, memory: 14Gi}, zones: [a, b]}]
  targets:
    - {name: staging, paths: [a]}
    - name: prod
      paths: [b]
      nodePools:
        - {name: gpu, min: 1, max: 4, allocatable: {cpu: 15, memory: 58Gi}, labels: {pool: gpu}, taints: [{key: gpu, value: a, effect: NoSchedule}]}
`), ".")
	if err != nil {
		t.Fatal(err)
	}
	amounts := func(cpu, memory string) corev1.ResourceList {
		return corev1.ResourceList{"cpu": resource.MustParse(cpu), "memory": resource.MustParse(memory)}
	}
	for name, want := range map[string]placement.Pool{
		"staging": {Name: "general", Min: 3, Max: 3, Allocatable: amounts("3920m", "14Gi"), Zones: []string{"a", "b"}},
		"prod": {
			Name: "gpu", Min: 1, Max: 4, Allocatable: amounts("15", "58Gi"), Labels: map[string]string{"pool": "gpu"},
			Taints: []corev1.Taint{{Key: "gpu", Value: "a", Effect: corev1.TaintEffectNoSchedule}},
		},
	} {
		if diff := cmp.Diff([]placement.Pool{want}, cfg.NodePoolsOf(*cfg.Target(name))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
