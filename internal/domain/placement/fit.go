package placement

import (
	"maps"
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
	fits    once.Results[fitKey, Fit]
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

type fitKey struct {
	Constraints
	requests string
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
	share       float64
}

// alike is count matching nodes of the same size as first.
type alike struct {
	first *corev1.Node
	count int
}

// Fit holds one pod against the nodes.
func (n *EmptyNodes) Fit(c Constraints, requests corev1.ResourceList) (Fit, error) {
	return n.fits.Get(fitKey{c, amountsKey(requests)}, func() (Fit, error) {
		groups, err := n.matches.Get(c, func() ([]alike, error) { return n.match(c) })
		var fit Fit
		names := slices.Sorted(maps.Keys(requests))
		for _, g := range groups {
			fit.Matching += g.count
			if short, found := shortage(g.first, names, requests); !found {
				fit.Fitting += g.count
			} else if fit.Closest == nil || short.share > fit.Closest.share {
				fit.Closest = new(short)
			}
		}
		return fit, err
	})
}

func shortage(n *corev1.Node, names []corev1.ResourceName, requests corev1.ResourceList) (worst Shortage, found bool) {
	// A manifest that only labels or taints a node says nothing of its size.
	if len(n.Status.Allocatable) == 0 {
		return Shortage{}, false
	}
	for _, name := range names {
		has, needs := n.Status.Allocatable[name].DeepCopy(), requests[name]
		if has.Cmp(needs) >= 0 {
			continue
		}
		if share := quantity.Ratio(has, needs); !found || share < worst.share {
			worst, found = Shortage{Node: n.Name, Resource: string(name), Allocatable: has, share: share}, true
		}
	}
	return worst, found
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
			groups = append(groups, alike{first: n.nodes[i]})
		}
		groups[bySize[n.sizes[i]]].count++
	}
	return groups, nil
}
