package placement

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// podSelection is the workloads that a term selects, by name.
type podSelection struct {
	pods []*pod
	// perhaps are those for which it depends on the labels of a namespace that is not among the inputs, or on the scheduler's version.
	perhaps []*pod
}

func (sel *podSelection) selects(p *pod) bool { return isAmong(sel.pods, p) }

func (sel *podSelection) maySelect(p *pod) bool { return sel.selects(p) || isAmong(sel.perhaps, p) }

func isAmong(byName []*pod, p *pod) bool {
	_, found := slices.BinarySearchFunc(byName, p, func(a, b *pod) int { return a.order - b.order })
	return found
}

// podIndex finds the workloads that a selector matches, without trying them all.
type podIndex struct {
	pods            []*pod
	namespaceLabels func(name string) map[string]string
	byNamespace     map[string][]*pod
	// byLabel gets a key when a selector first asks for it.
	byLabel    map[string]map[string][]*pod
	selections map[string]*podSelection
	repellers  map[term]*repeller
}

func newPodIndex(pods []*pod, namespaceLabels func(name string) map[string]string) podIndex {
	x := podIndex{
		pods: pods, namespaceLabels: namespaceLabels, byNamespace: map[string][]*pod{},
		byLabel: map[string]map[string][]*pod{}, selections: map[string]*podSelection{}, repellers: map[term]*repeller{},
	}
	for _, p := range pods {
		x.byNamespace[p.Namespace] = append(x.byNamespace[p.Namespace], p)
	}
	return x
}

// selectorOf returns a term's label selector, with the values that its owner has for the label keys.
func selectorOf(owner *pod, t corev1.PodAffinityTerm) labels.Selector {
	selector, _ := metav1.LabelSelectorAsSelector(t.LabelSelector) // A spec has only selectors that are valid.
	add := func(keys []string, operator selection.Operator) {
		for _, key := range keys {
			if value, found := owner.Lookup(key); found {
				// The API server refuses a pod with a label that is not valid, and that has a finding of its own.
				if requirement, err := labels.NewRequirement(key, operator, []string{value}); err == nil {
					selector = selector.Add(*requirement)
				}
			}
		}
	}
	add(t.MatchLabelKeys, selection.In)
	add(t.MismatchLabelKeys, selection.NotIn)
	return selector
}

// https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#inter-pod-affinity-and-anti-affinity
func (x *podIndex) selection(owner *pod, t corev1.PodAffinityTerm) *podSelection {
	if t.LabelSelector == nil {
		return &podSelection{}
	}
	selector, namespaces := selectorOf(owner, t), t.Namespaces
	if len(namespaces) == 0 && t.NamespaceSelector == nil {
		namespaces = []string{owner.Namespace}
	}
	key := selector.String() + "\x00" + strings.Join(namespaces, ",") + "\x00" + t.NamespaceSelector.String()
	if known := x.selections[key]; known != nil {
		return known
	}
	candidates := x.pods
	if len(namespaces) == 1 && t.NamespaceSelector == nil {
		candidates = x.byNamespace[namespaces[0]]
	}
	sel, scopes := &podSelection{}, map[string]scope{}
	for _, p := range x.narrowed(candidates, selector) {
		if _, seen := scopes[p.Namespace]; !seen {
			scopes[p.Namespace] = x.scopeOf(p.Namespace, namespaces, t.NamespaceSelector)
		}
		switch {
		case scopes[p.Namespace] == outside || !selector.Matches(p):
		case scopes[p.Namespace] == inside:
			sel.pods = append(sel.pods, p)
		default:
			sel.perhaps = append(sel.perhaps, p)
		}
	}
	x.selections[key] = sel
	return sel
}

// scope says whether a term looks in a namespace.
type scope int

const (
	outside scope = iota
	inside
	inDoubt
)

func (x *podIndex) scopeOf(namespace string, listed []string, given *metav1.LabelSelector) scope {
	if slices.Contains(listed, namespace) {
		return inside
	}
	if given == nil {
		return outside
	}
	known := labels.Set(x.namespaceLabels(namespace))
	isShown := known != nil
	if !isShown {
		known = labels.Set{corev1.LabelMetadataName: namespace}
	}
	selector, _ := metav1.LabelSelectorAsSelector(given) // A spec has only selectors that are valid.
	requirements, _ := selector.Requirements()
	result := inside
	for _, r := range requirements {
		if !isShown && !known.Has(r.Key()) {
			result = inDoubt
		} else if !r.Matches(known) {
			return scopeOfUnmatched(selector)
		}
	}
	return result
}

// scopeOfUnmatched allows for a fault of kube-scheduler 1.34 and 1.35, which also try a new pod's selector on no labels at all.
// There one that only excludes takes in every namespace.
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/scheduler/framework/plugins/interpodaffinity/plugin.go#L124
func scopeOfUnmatched(selector labels.Selector) scope {
	if selector.Matches(labels.Set{}) {
		return inDoubt
	}
	return outside
}

// narrowed returns the shortest list at hand that has all the candidates which the selector matches.
func (x *podIndex) narrowed(candidates []*pod, selector labels.Selector) []*pod {
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		value, isExact := selector.RequiresExactMatch(r.Key())
		if !isExact {
			continue
		}
		if x.byLabel[r.Key()] == nil {
			byValue := map[string][]*pod{}
			for _, p := range x.pods {
				if has, found := p.Lookup(r.Key()); found {
					byValue[has] = append(byValue[has], p)
				}
			}
			x.byLabel[r.Key()] = byValue
		}
		if labelled := x.byLabel[r.Key()][value]; len(labelled) < len(candidates) {
			candidates = labelled
		}
	}
	return candidates
}

// Lookup, Has and Get make a pod a labels.Labels.
func (p *pod) Lookup(key string) (string, bool) {
	if slices.Contains(p.Stamps, key) {
		return "of-workload-" + strconv.Itoa(p.order), true
	}
	value := p.Labels.Get(key)
	return value.Text(), value.IsSet()
}

func (p *pod) Has(key string) bool {
	_, found := p.Lookup(key)
	return found
}

func (p *pod) Get(key string) string {
	value, _ := p.Lookup(key)
	return value
}
