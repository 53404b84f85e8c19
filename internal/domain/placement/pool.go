// Package placement says whether pods fit a cluster's nodes. It does not predict where kube-scheduler puts them. It gives
// counting bounds, which prove that some pod stays Pending, and a packer, whose assignment shows that none has to.
package placement

import corev1 "k8s.io/api/core/v1"

// MostNodes is how many nodes the pools of one target may have together.
const MostNodes = 20000

// Pool is a declared group of like nodes.
type Pool struct {
	Name string
	// Min nodes are always there, and the pool may grow to Max.
	Min, Max int
	// Allocatable is what each node has for the pods that the inputs show.
	Allocatable corev1.ResourceList
	Labels      map[string]string
	Taints      []corev1.Taint
	Zones       []string
}
