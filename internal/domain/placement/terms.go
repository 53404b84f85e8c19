package placement

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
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
