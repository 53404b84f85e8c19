package differential

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/manifest-audit/audit/test/scenario/scheduling"
)

// seat is a pod on a node.
type seat struct {
	pod  *corev1.Pod
	node *corev1.Node
}

// orderSearch looks for an order in which the pods of a witness can be created. It knows only pod affinity and spread,
// since the other filters give the same answer in any order. The real scheduler then has the last word on all of them.
type orderSearch struct {
	nodes []scheduling.Node
	// witness has at most 64 seats. The pods of one workload are the same pointer, and its equal seats are neighbours.
	witness []seat
	// deadEnds are the sets of seats taken, as bits, from which no order goes on.
	deadEnds map[uint64]bool
}

// findOrder returns the seats of a witness in an order that works on these nodes, if there is one.
func findOrder(nodes []scheduling.Node, residents []*corev1.Pod, witness []seat) ([]seat, bool) {
	var seated []seat
	for _, pod := range residents {
		if node := nodeNamed(nodes, pod.Spec.NodeName); node != nil {
			seated = append(seated, seat{pod, node})
		}
	}
	if slices.ContainsFunc(witness, func(s seat) bool { return nodeNamed(nodes, s.node.Name) == nil }) {
		return nil, false
	}
	search := orderSearch{nodes: nodes, witness: witness, deadEnds: map[uint64]bool{}}
	order, found := search.extend(seated, 0)
	if !found {
		return nil, false
	}
	return order[len(seated):], true
}

func nodeNamed(nodes []scheduling.Node, name string) *corev1.Node {
	for _, node := range nodes {
		if node.Name == name {
			return node.Node
		}
	}
	return nil
}

func (s *orderSearch) extend(seated []seat, taken uint64) ([]seat, bool) {
	if taken == 1<<len(s.witness)-1 {
		return seated, true
	}
	if s.deadEnds[taken] {
		return nil, false
	}
	for i, next := range s.witness {
		waitsForTwin := i > 0 && s.witness[i-1] == next && taken&(1<<(i-1)) == 0
		if taken&(1<<i) != 0 || waitsForTwin || !hasCompany(next, seated) || !s.keepsSpread(next, seated) {
			continue
		}
		if order, found := s.extend(append(seated, next), taken|1<<i); found {
			return order, true
		}
	}
	s.deadEnds[taken] = true
	return nil, false
}

// hasCompany reports whether the pod affinity of the next pod is met.
func hasCompany(next seat, seated []seat) bool {
	affinity := next.pod.Spec.Affinity
	if affinity == nil || affinity.PodAffinity == nil {
		return true
	}
	terms := affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	wanted := func(pod *corev1.Pod) bool {
		return !slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool { return !termSelects(term, next.pod, pod) })
	}
	met, isFirst := true, true
	for _, term := range terms {
		near := false
		for _, other := range seated {
			if domain, has := other.node.Labels[term.TopologyKey]; has && wanted(other.pod) {
				isFirst = false
				near = near || domain == next.node.Labels[term.TopologyKey]
			}
		}
		met = met && near
	}
	return met || isFirst && wanted(next.pod)
}

func termSelects(term corev1.PodAffinityTerm, owner, pod *corev1.Pod) bool {
	inScope := slices.Contains(term.Namespaces, pod.Namespace)
	if len(term.Namespaces) == 0 && term.NamespaceSelector == nil {
		inScope = pod.Namespace == owner.Namespace
	}
	for _, namespace := range scheduling.Namespaces() {
		own := labels.Merge(namespace.Labels, labels.Set{corev1.LabelMetadataName: namespace.Name})
		inScope = inScope || namespace.Name == pod.Namespace && selectorOf(term.NamespaceSelector, owner, nil, nil).Matches(own)
	}
	return inScope && selectorOf(term.LabelSelector, owner, term.MatchLabelKeys, term.MismatchLabelKeys).Matches(labels.Set(pod.Labels))
}

// selectorOf adds the owner's values of some labels to a selector, as the API server does.
func selectorOf(written *metav1.LabelSelector, owner *corev1.Pod, same, different []string) labels.Selector {
	merged := written.DeepCopy()
	for operator, keys := range map[metav1.LabelSelectorOperator][]string{metav1.LabelSelectorOpIn: same, metav1.LabelSelectorOpNotIn: different} {
		for _, key := range keys {
			if value, has := owner.Labels[key]; has {
				merged.MatchExpressions = append(merged.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
			}
		}
	}
	selector, err := metav1.LabelSelectorAsSelector(merged)
	if err != nil {
		panic(err) // Only valid selectors are drawn.
	}
	return selector
}

// keepsSpread reports whether the next pod stays within the skew of each of its constraints.
func (s *orderSearch) keepsSpread(next seat, seated []seat) bool {
	constraints := slices.DeleteFunc(slices.Clone(next.pod.Spec.TopologySpreadConstraints), func(c corev1.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable != corev1.DoNotSchedule
	})
	for _, c := range constraints {
		selector := selectorOf(c.LabelSelector, next.pod, c.MatchLabelKeys, nil)
		inDomain := map[string]int{}
		for _, node := range s.nodes {
			if countsFor(c, constraints, seat{next.pod, node.Node}) {
				inDomain[node.Labels[c.TopologyKey]] += selectedOn(node.Node, seated, next.pod.Namespace, selector)
			}
		}
		least := slices.Min(slices.AppendSeq([]int{math.MaxInt32}, maps.Values(inDomain)))
		if len(inDomain) == 0 || c.MinDomains != nil && len(inDomain) < int(*c.MinDomains) {
			least = 0
		}
		here := inDomain[next.node.Labels[c.TopologyKey]]
		if selector.Matches(labels.Set(next.pod.Labels)) {
			here++
		}
		if here-least > int(c.MaxSkew) {
			return false
		}
	}
	return true
}

// countsFor reports whether one of a pod's constraints sees a node.
func countsFor(c corev1.TopologySpreadConstraint, all []corev1.TopologySpreadConstraint, at seat) bool {
	lacksKey := slices.ContainsFunc(all, func(c corev1.TopologySpreadConstraint) bool { return at.node.Labels[c.TopologyKey] == "" })
	honorsAffinity := c.NodeAffinityPolicy == nil || *c.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor
	honorsTaints := c.NodeTaintsPolicy != nil && *c.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor
	return !lacksKey && (!honorsAffinity || scheduling.Selects(at.pod, at.node)) && (!honorsTaints || scheduling.Tolerates(at.pod, at.node))
}

// selectedOn counts pods for a spread constraint. The scheduler counts none for an empty selector.
func selectedOn(node *corev1.Node, seated []seat, namespace string, selector labels.Selector) int {
	n := 0
	for _, s := range seated {
		if s.node == node && s.pod.Namespace == namespace && !selector.Empty() && selector.Matches(labels.Set(s.pod.Labels)) {
			n++
		}
	}
	return n
}
