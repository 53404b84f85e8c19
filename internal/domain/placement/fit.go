package placement

import (
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

// EmptyNodes are a target's Node objects, with no pod on them. It is safe for concurrent use.
type EmptyNodes struct {
	*matcher
	// sizes is equal for nodes with the same allocatable resources.
	sizes   []string
	matches once.Results[Constraints, []alike]
	ladders once.Map[corev1.ResourceName, *ladder]
}

// NewEmptyNodes takes the result of DecodeNodes.
func NewEmptyNodes(nodes []*corev1.Node) *EmptyNodes {
	sizes := make([]string, len(nodes))
	for i, n := range nodes {
		sizes[i] = amountsKey(n.Status.Allocatable)
	}
	return &EmptyNodes{matcher: newMatcher(nodes), sizes: sizes}
}

func amountsKey(amounts corev1.ResourceList) string {
	var key strings.Builder
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		key.WriteString(string(name) + "=" + quantity.Format(amounts[name]) + ",")
	}
	return key.String()
}

// Constraints decide where a pod may run.
type Constraints struct {
	// Spec is what NodeFields picks.
	Spec manifest.Value `json:"spec"`
	// Extra has a nodeSelector and tolerations that are added to those.
	Extra manifest.Value `json:"extra"`
	// Tolerate is a prefix of the taint keys to overlook.
	Tolerate string `json:"tolerate"`
}

// Fit is how a pod relates to the nodes.
type Fit struct {
	// Matching counts the nodes that the constraints allow, and Fitting those of them that are large enough.
	Matching int `json:"matching"`
	Fitting  int `json:"fitting"`
	// Closest is the matching node that is too small by the least.
	Closest *Shortage `json:"closest,omitempty"`
}

// Shortage is a resource of which a node has less than a pod requests.
type Shortage struct {
	Node        string            `json:"node"`
	Resource    string            `json:"resource"`
	Allocatable resource.Quantity `json:"allocatable"`
}

// alike is count matching nodes of the same size as first.
type alike struct {
	first, count int
}

// ladder has what the nodes have of one resource, so that thousands of sizes are compared as numbers and still exactly.
type ladder struct {
	name corev1.ResourceName
	// amounts are sorted, and rung gives each node the index of the first that equals its own.
	amounts     []resource.Quantity
	rung        []int
	approximate []float64
}

func (n *EmptyNodes) ladder(name corev1.ResourceName) *ladder {
	return n.ladders.Get(name, func() *ladder {
		l := &ladder{name: name}
		for _, node := range n.nodes {
			amount := node.Status.Allocatable[name].DeepCopy()
			l.amounts, l.approximate = append(l.amounts, amount), append(l.approximate, amount.AsApproximateFloat64())
		}
		slices.SortFunc(l.amounts, compareAmounts)
		for _, node := range n.nodes {
			l.rung = append(l.rung, l.rungOf(node.Status.Allocatable[name]))
		}
		return l
	})
}

// compareAmounts takes copies, since Cmp may change how its operands are stored.
func compareAmounts(a, b resource.Quantity) int { return a.Cmp(b) }

func (l *ladder) rungOf(amount resource.Quantity) int {
	rung, _ := slices.BinarySearchFunc(l.amounts, amount, compareAmounts)
	return rung
}

// request is an amount as the lowest rung that has enough.
type request struct {
	*ladder
	least  int
	amount float64
}

// Fit holds one pod against the nodes.
func (n *EmptyNodes) Fit(c Constraints, amounts corev1.ResourceList) (Fit, error) {
	groups, err := n.matches.Get(c, func() ([]alike, error) { return n.match(c) })
	var requests []request
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		l, amount := n.ladder(name), amounts[name]
		requests = append(requests, request{l, l.rungOf(amount), amount.AsApproximateFloat64()})
	}
	var fit Fit
	closest := math.Inf(-1)
	for _, g := range groups {
		fit.Matching += g.count
		short, share := scarcest(g.first, requests)
		// A manifest that only labels or taints a node says nothing of its size.
		if short == nil || n.sizes[g.first] == "" {
			fit.Fitting += g.count
		} else if node := n.nodes[g.first]; share > closest {
			closest, fit.Closest = share, &Shortage{Node: node.Name, Resource: string(short.name), Allocatable: node.Status.Allocatable[short.name]}
		}
	}
	return fit, err
}

// scarcest returns the resource of which a node has the smallest share of a request, or nil if it has enough of all.
func scarcest(node int, requests []request) (short *ladder, share float64) {
	for _, r := range requests {
		if r.rung[node] >= r.least {
			continue
		}
		if has := r.approximate[node] / r.amount; short == nil || has < share {
			short, share = r.ladder, has
		}
	}
	return short, share
}

func (n *EmptyNodes) match(c Constraints) ([]alike, error) {
	if isToCome(c.Spec) {
		return nil, ErrToCome
	}
	var rules nodeRules
	if err := decode(c.Spec, &rules); err != nil {
		return nil, err
	}
	if err := rules.add(c.Extra); err != nil {
		return nil, err
	}
	selected, err := n.selected(&rules)
	if err != nil {
		return nil, err
	}
	overlooked := func(key string) bool { return c.Tolerate != "" && strings.HasPrefix(key, c.Tolerate) }
	var groups []alike
	bySize := map[string]int{}
	for i := range selected.and(n.tolerated(rules.Tolerations, overlooked)).all() {
		if _, seen := bySize[n.sizes[i]]; !seen {
			bySize[n.sizes[i]] = len(groups)
			groups = append(groups, alike{first: i})
		}
		groups[bySize[n.sizes[i]]].count++
	}
	return groups, nil
}
