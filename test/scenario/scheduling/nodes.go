package scheduling

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

const (
	gpu  = "example.com/gpu"
	zone = corev1.LabelTopologyZone
	host = corev1.LabelHostname
	// rack is a topology key that many nodes lack.
	rack = "rack"
)

// Node is a node of the full cluster.
type Node struct {
	*corev1.Node
	// Standing nodes are always there. The others come when a pool grows.
	Standing bool
	madeUp   bool
}

// Pool is an entry of nodePools.
type Pool struct {
	Name        string              `json:"name"`
	Min         int                 `json:"min"`
	Max         int                 `json:"max"`
	Allocatable corev1.ResourceList `json:"allocatable"`
	Labels      map[string]string   `json:"labels,omitempty"`
	Taints      []corev1.Taint      `json:"taints,omitempty"`
	Zones       []string            `json:"zones,omitempty"`
}

// drawNodes draws 2 to 6 nodes: Node objects, those of pools, or both.
func (d dice) drawNodes() {
	total := pick(d, 2, 3, 3, 4, 4, 5, 6)
	objects := pick(d, total, total, 0, 1+d.IntN(total-1))
	for i := range objects {
		d.Nodes = append(d.Nodes, Node{Node: d.nodeObject(fmt.Sprint("node-", i), objects < total), Standing: true})
	}
	for _, name := range []string{"blue", "green"} {
		left := total - len(d.Nodes)
		if left == 0 {
			return
		}
		if name == "blue" && d.percent(50) {
			left = 1 + d.IntN(left)
		}
		d.addPool(name, left)
	}
}

func (d dice) nodeObject(name string, besidePools bool) *corev1.Node {
	node := newNode(name, d.nodeLabels(), d.allocatable(), d.taints())
	if d.percent(90) {
		node.Labels[zone] = pick(d, "a", "a", "b", "b", "c")
	}
	if besidePools && d.percent(40) {
		node.Labels["pool"] = "blue"
	}
	node.Spec.Unschedulable = d.percent(8)
	// A controller adds this taint to a cordoned node, so a snapshot may have been taken before or after.
	if node.Spec.Unschedulable && d.percent(70) {
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	}
	return node
}

// addPool declares a pool that adds so many nodes to those of its own that are there.
func (d dice) addPool(name string, added int) {
	pool := Pool{Name: name, Allocatable: d.allocatable(), Labels: d.nodeLabels(), Taints: d.taints()}
	pool.Labels["pool"] = name
	if d.percent(92) {
		pool.Zones = pick(d, []string{"a"}, []string{"a", "b"}, []string{"b", "a"}, []string{"a", "b", "c"}, []string{"c"})
	}
	members, inZone := 0, map[string]int{}
	for _, node := range d.Nodes {
		if node.Labels["pool"] == name && d.percent(80) {
			maps.Copy(node.Labels, pool.Labels)
		}
		if labels.SelectorFromSet(pool.Labels).Matches(labels.Set(node.Labels)) {
			members++
			inZone[node.Labels[zone]]++
		}
	}
	pool.Max = members + added
	pool.Min = pick(d, pool.Max, d.IntN(pool.Max))
	d.Pools = append(d.Pools, pool)

	for i := range added {
		node := newNode(fmt.Sprint(name, "-", i), pool.Labels, pool.Allocatable, pool.Taints)
		if len(pool.Zones) > 0 {
			emptiest := slices.MinFunc(pool.Zones, func(a, b string) int { return inZone[a] - inZone[b] })
			node.Labels[zone] = emptiest
			inZone[emptiest]++
		}
		d.Nodes = append(d.Nodes, Node{Node: node, Standing: members+i < pool.Min, madeUp: true})
	}
}

func newNode(name string, own map[string]string, allocatable corev1.ResourceList, taints []corev1.Taint) *corev1.Node {
	node := &corev1.Node{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Node"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels.Merge(own, labels.Set{host: name, corev1.LabelOSStable: "linux"})},
		Spec:       corev1.NodeSpec{Taints: taints},
		Status:     corev1.NodeStatus{Allocatable: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("110")}},
	}
	maps.Copy(node.Status.Allocatable, allocatable)
	return node
}

func (d dice) nodeLabels() map[string]string {
	own := map[string]string{}
	if d.percent(75) {
		own["disk"] = pick(d, "ssd", "ssd", "hdd")
	}
	if d.percent(70) {
		own[rack] = pick(d, "r1", "r2", "r3")
	}
	return own
}

func (d dice) allocatable() corev1.ResourceList {
	list := corev1.ResourceList{}
	d.maybe(100, list, corev1.ResourceCPU, "2", "2", "3", "3920m", "4")
	d.maybe(100, list, corev1.ResourceMemory, "4Gi", "6Gi", "8Gi")
	d.maybe(20, list, corev1.ResourcePods, "2", "3", "4", "6")
	d.maybe(40, list, gpu, "1", "2", "4")
	return list
}

func (d dice) taints() []corev1.Taint {
	if !d.percent(22) {
		return nil
	}
	return []corev1.Taint{pick(d,
		corev1.Taint{Key: "dedicated", Value: "db", Effect: corev1.TaintEffectNoSchedule},
		corev1.Taint{Key: "dedicated", Value: "web", Effect: corev1.TaintEffectNoSchedule},
		corev1.Taint{Key: "dedicated", Value: "db", Effect: corev1.TaintEffectNoExecute},
		corev1.Taint{Key: "dedicated", Value: "db", Effect: corev1.TaintEffectPreferNoSchedule},
		corev1.Taint{Key: gpu, Value: "present", Effect: corev1.TaintEffectNoSchedule},
		corev1.Taint{Key: corev1.TaintNodeMemoryPressure, Effect: corev1.TaintEffectNoSchedule},
	)}
}
