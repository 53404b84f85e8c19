package scenario

import (
	"fmt"
	"math/rand/v2"
)

// Cluster draws the cluster-scoped objects that namespaces refer to: classes, with or without defaults, and Nodes.
func Cluster(seed uint64) []*Object {
	d := &dice{Rand: rand.New(rand.NewPCG(seed, 0))}
	runtimeClass := func(name string, fields Map) *Object {
		return New("node.k8s.io/v1", "RuntimeClass", "", name, with(fields, Map{"handler": name}))
	}
	storageClass := func(name string, isDefault bool) *Object {
		annotations := Map{"storageclass.kubernetes.io/is-default-class": fmt.Sprint(isDefault)}
		return New("storage.k8s.io/v1", "StorageClass", "", name, Map{"provisioner": "example.com/none", "metadata": Map{"annotations": annotations}})
	}
	objects := []*Object{
		runtimeClass("plain", nil),
		runtimeClass("sandbox", Map{"overhead": Map{"podFixed": Map{"cpu": d.amount("cpu"), "memory": d.amount("memory")}}}),
		runtimeClass("light", Map{"overhead": Map{"podFixed": Map{"memory": "12Mi"}}}),
		New("scheduling.k8s.io/v1", "PriorityClass", "", "high", Map{"value": 1000}),
		New("scheduling.k8s.io/v1", "PriorityClass", "", "low", Map{"value": 10, "globalDefault": d.percent(50)}),
		storageClass("fast", false),
		storageClass("slow", d.percent(70)),
	}
	for i := range 3 + d.IntN(2) {
		objects = append(objects, d.node(i))
	}
	return objects
}

func (d *dice) node(i int) *Object {
	taints := some(d, 0, min(i, 2),
		Map{"key": "dedicated", "value": "batch", "effect": pick(d, "NoSchedule", "NoExecute", "PreferNoSchedule")},
		Map{"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"},
		Map{"key": "node.kubernetes.io/not-ready", "effect": pick(d, "NoSchedule", "NoExecute")},
		Map{"key": "node.kubernetes.io/network-unavailable", "effect": "NoSchedule"},
		Map{"key": "node.kubernetes.io/disk-pressure", "effect": "NoSchedule"},
	)
	labels := Map{"zone": pick(d, "a", "b")}
	d.maybe(50, labels, "disk", "ssd")
	return New("v1", "Node", "", fmt.Sprint("node-", i), Map{
		"metadata": Map{"labels": labels},
		"spec":     Map{"taints": taints},
		"status":   Map{"allocatable": Map{"cpu": pick(d, "2", "16"), "memory": "32Gi", "pods": "110"}},
	})
}

// Namespace is what one namespace holds.
type Namespace struct {
	Name        string
	LimitRanges []*Object
	Quotas      []*Object
	// Objects are the workloads, each followed by its autoscaler if it has one, and everything else.
	Objects []*Object
	// Latecomers are for asking whether the quotas have room for one more object.
	Latecomers []*Object
}

// nodePorts is how many namespaces in a row can share a cluster, each with a fixed node port of its own.
const nodePorts = 100

// Draw draws the namespace with that number.
func Draw(seed uint64, number int) *Namespace {
	d := &dice{Rand: rand.New(rand.NewPCG(seed, uint64(number)+1)), namespace: fmt.Sprint("ns-", number)}
	d.tidy = d.percent(35)
	d.paged = d.percent(10)
	n := &Namespace{Name: d.namespace, LimitRanges: d.limitRanges()}
	for range d.IntN(4) {
		n.Quotas = append(n.Quotas, d.quota())
	}
	n.Objects = append(n.Objects, New("resource.k8s.io/v1", "ResourceClaimTemplate", d.namespace, "devices", Map{"spec": Map{"spec": d.devices()}}))
	for range 2 + d.IntN(4) {
		n.Objects = append(n.Objects, d.workload()...)
	}
	for i := range d.IntN(3) {
		n.Objects = append(n.Objects, d.service(i == 0, FirstNodePort+number%nodePorts))
	}
	for range d.IntN(4) {
		n.Objects = append(n.Objects, d.other())
	}
	n.Latecomers = []*Object{d.barePod(d.pod("late", true, false)), pick(d, d.claim(), d.service(false, 0), d.other())}
	return n
}

// All returns the Namespace and its objects, without the latecomers.
func (n *Namespace) All() []*Object {
	all := append([]*Object{n.Object()}, n.LimitRanges...)
	return append(append(all, n.Quotas...), n.Objects...)
}

// Object returns the Namespace object.
func (n *Namespace) Object() *Object { return New("v1", "Namespace", "", n.Name, nil) }
