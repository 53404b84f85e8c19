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
	// The cluster always has the Namespaces and PriorityClasses. These say whether the input shows them.
	showsNamespaces, showsClasses bool
}

// Draw returns the case of a number.
func Draw(seed uint64, number int) *Case {
	d := dice{Rand: rand.New(rand.NewPCG(seed, uint64(number))), Case: &Case{}}
	d.showsNamespaces = d.percent(65)
	d.showsClasses = d.percent(80)
	d.ranked = d.percent(35)
	d.focus = pick(d, onAll, onRoom, onDomains)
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
	focus  focus
}

// focus is what a case is short of. With all drawn at once, the first stage of a bound would hide the later ones.
type focus int

const (
	onAll focus = iota
	// onRoom has pods that may go almost anywhere, and that compete for resources.
	onRoom
	// onDomains has small pods, with constraints between them.
	onDomains
)

// sometimes is percent for what keeps a pod off nodes, which is rarer in a case with a focus.
func (d dice) sometimes(n int) bool { return d.percent(n) && (d.focus == onAll || d.percent(45)) }

func (d dice) percent(n int) bool { return d.IntN(100) < n }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// maybe sets a resource to one of the amounts, in the given share of draws.
func (d dice) maybe(percent int, list corev1.ResourceList, name corev1.ResourceName, amounts ...string) {
	if d.percent(percent) {
		list[name] = resource.MustParse(pick(d, amounts...))
	}
}
