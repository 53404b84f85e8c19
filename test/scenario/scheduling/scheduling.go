// Package scheduling draws small, tight clusters and the workloads that compete for them. The same seed gives the same
// case. All that it draws is valid, and it shares no code with the placement that it is used to judge.
package scheduling

import (
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Case is one cluster and what is deployed to it.
type Case struct {
	// Nodes is the full cluster: the Node objects, and then what the pools add.
	Nodes []Node
	Pools []Pool
	// Foreign are the pods that run already, each on one of the Node objects.
	Foreign   []*corev1.Pod
	Workloads []*Workload
	// showsNamespaces says that the input has the Namespace objects. Only then are they selected by a label of their own.
	showsNamespaces bool
}

// Draw returns the case of a number.
func Draw(seed uint64, number int) *Case {
	d := dice{Rand: rand.New(rand.NewPCG(seed, uint64(number))), Case: &Case{}}
	d.showsNamespaces = d.percent(85)
	d.ranked = d.percent(35)
	d.related = pick(d, 10, 45, 45, 80)
	d.drawNodes()
	d.drawWorkloads()
	d.drawForeign()
	return d.Case
}

// dice draws the parts of one case.
type dice struct {
	*rand.Rand
	*Case
	// ranked cases have priorities.
	ranked bool
	// related is the percentage of workloads that have constraints between pods.
	related int
}

func (d dice) percent(n int) bool { return d.IntN(100) < n }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// maybe sets a resource to one of the amounts, in the given share of draws.
func (d dice) maybe(percent int, list corev1.ResourceList, name corev1.ResourceName, amounts ...string) {
	if d.percent(percent) {
		list[name] = resource.MustParse(pick(d, amounts...))
	}
}
