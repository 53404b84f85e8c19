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

// revisionLabel tells the old pods of a Deployment from the new.
const revisionLabel = "pod-template-hash"

// rules are a workload's spec, resolved against the pods and nodes of a scene.
type rules struct {
	*reach
	spec                   *spec
	affinity, antiAffinity []term
	spread                 []spread
}

// term is some pods, and the domains in which they are looked for.
type term struct {
	*podSelection
	*topology
	// byRevision says that it tells the old pods of a rollout from the new.
	byRevision bool
}

type spread struct {
	term
	maxSkew    int64
	minDomains int
	// counting are the nodes whose domains and pods it sees.
	counting nodeSet
}

// rulesOf returns nil for a foreign pod that cannot be decoded.
func (s *Scene) rulesOf(p *pod) *rules {
	if p.rules != nil {
		return p.rules
	}
	given, err := s.spec(p.Template)
	if err != nil {
		return nil
	}
	var extended []string
	for _, n := range p.needs {
		if strings.Contains(string(n.name), "/") && !isPort(n.name) {
			extended = append(extended, string(n.name))
		}
	}
	r := &rules{reach: s.reach(given, extended), spec: given, affinity: s.termsOf(p, given.affinity), antiAffinity: s.termsOf(p, given.antiAffinity)}
	for _, constraint := range given.spread {
		r.spread = append(r.spread, s.spreadOf(p, constraint, r.reach))
	}
	p.rules = r
	return r
}

func (s *Scene) termsOf(p *pod, given []corev1.PodAffinityTerm) []term {
	terms := make([]term, len(given))
	for i, each := range given {
		terms[i] = term{s.index.selection(p, each), s.topology(each.TopologyKey), slices.Contains(each.MatchLabelKeys, revisionLabel)}
	}
	return terms
}

// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/scheduler/framework/plugins/podtopologyspread/common.go
func (s *Scene) spreadOf(p *pod, given corev1.TopologySpreadConstraint, r *reach) spread {
	asTerm := corev1.PodAffinityTerm{LabelSelector: given.LabelSelector, TopologyKey: given.TopologyKey, MatchLabelKeys: given.MatchLabelKeys}
	// Here an empty selector counts no pod.
	if selectorOf(p, asTerm).Empty() {
		asTerm.LabelSelector = nil
	}
	c := spread{term: s.termsOf(p, []corev1.PodAffinityTerm{asTerm})[0], maxSkew: int64(given.MaxSkew), minDomains: 1, counting: r.keyed}
	if given.MinDomains != nil {
		c.minDomains = int(*given.MinDomains)
	}
	if given.NodeAffinityPolicy == nil || *given.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor {
		c.counting = c.counting.and(r.selected)
	}
	if given.NodeTaintsPolicy != nil && *given.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor {
		c.counting = c.counting.and(r.tolerated)
	}
	return c
}

// repeller is an anti-affinity term, with the workloads that have it.
type repeller struct {
	term
	owners []*pod
}

func (s *Scene) addRepellers(p *pod) {
	if !p.Template.fields.Get("affinity", "podAntiAffinity").IsSet() {
		return
	}
	given, err := s.spec(p.Template)
	if err != nil {
		return
	}
	for _, t := range s.termsOf(p, given.antiAffinity) {
		r := s.index.repellers[t]
		if r == nil {
			r = &repeller{term: t}
			s.index.repellers[t] = r
			for _, selected := range t.pods {
				selected.repellers = append(selected.repellers, r)
			}
			for _, doubtful := range t.perhaps {
				doubtful.possibleRepellers = append(doubtful.possibleRepellers, r)
			}
		}
		r.owners = append(r.owners, p)
	}
}

// eachRepulsion calls visit for the workloads that keep p out of their domains, by its terms or by their own.
func eachRepulsion(p *pod, terms []term, visit func(other *pod, t *topology)) {
	for _, t := range terms {
		for _, other := range t.pods {
			visit(other, t.topology)
		}
	}
	for _, r := range p.repellers {
		for _, other := range r.owners {
			visit(other, r.topology)
		}
	}
}

// eachPossibleRepulsion also calls visit for those that may keep p out. A witness must avoid them, and no bound counts them.
func eachPossibleRepulsion(p *pod, terms []term, visit func(other *pod, t *topology)) {
	eachRepulsion(p, terms, visit)
	for _, t := range terms {
		for _, other := range t.perhaps {
			visit(other, t.topology)
		}
	}
	for _, r := range p.possibleRepellers {
		for _, other := range r.owners {
			visit(other, r.topology)
		}
	}
}

// fence is the nodes of some domains.
type fence struct {
	nodes  nodeSet
	closed map[fencedDomain]bool
}

type fencedDomain struct {
	*topology
	domain int
}

// close adds the domain of a node, and reports whether that is new.
func (f *fence) close(t *topology, node int) bool {
	d := fencedDomain{t, t.domain[node]}
	if d.domain < 0 || f.closed[d] {
		return false
	}
	if f.closed == nil {
		f.closed = map[fencedDomain]bool{}
	}
	f.closed[d] = true
	for _, member := range t.members[d.domain] {
		f.nodes.add(member)
	}
	return true
}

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
