package pod

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

// Nodes are a cluster's nodes. It is safe for concurrent use.
type Nodes struct {
	// nodes are sorted by name.
	nodes []node
	// matches maps a placement to its nodes: most workloads of a cluster share a few placements.
	matches once.Results[Placement, []group]
}

type node struct {
	corev1.Node
	// size is equal for nodes with the same allocatable resources.
	size string
}

// NewNodes takes Node objects whose labels, taints and allocatable resources have been checked.
func NewNodes(values []manifest.Value) (*Nodes, error) {
	nodes := make([]node, len(values))
	for i, v := range values {
		if err := json.Unmarshal([]byte(v.String()), &nodes[i].Node); err != nil {
			return nil, err
		}
		nodes[i].size = v.Get("status", "allocatable").String()
	}
	slices.SortFunc(nodes, func(a, b node) int { return cmp.Compare(a.Name, b.Name) })
	return &Nodes{nodes: nodes}, nil
}

// Placement is what decides where a pod may run.
type Placement struct {
	// Spec has the pod's nodeName, nodeSelector, affinity and tolerations.
	Spec manifest.Value `json:"spec"`
	// Extra has a nodeSelector and tolerations that are added to those.
	Extra manifest.Value `json:"extra"`
	// Tolerate is a prefix of the taint keys to overlook.
	Tolerate string `json:"tolerate"`
}

// Fit is how a pod relates to the nodes.
type Fit struct {
	// Matching counts the nodes that the placement allows, and Fitting those of them that are large enough.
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

// group is count matching nodes of the same size as first.
type group struct {
	first *node
	count int
}

// Fit holds a pod against the nodes, taken as empty.
func (n *Nodes) Fit(p Placement, requests corev1.ResourceList) (Fit, error) {
	groups, err := n.matches.Get(p, func() ([]group, error) { return n.match(p) })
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
}

func shortage(n *node, names []corev1.ResourceName, requests corev1.ResourceList) (worst Shortage, found bool) {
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

func (n *Nodes) match(p Placement) ([]group, error) {
	spec, err := p.decode()
	if err != nil {
		return nil, err
	}
	affinity := nodeaffinity.NewRequiredNodeAffinity(spec.NodeSelector, spec.Affinity)
	repels := func(t *corev1.Taint) bool {
		overlooked := p.Tolerate != "" && strings.HasPrefix(t.Key, p.Tolerate)
		return !overlooked && (t.Effect == corev1.TaintEffectNoSchedule || t.Effect == corev1.TaintEffectNoExecute)
	}
	var groups []group
	bySize := map[string]int{}
	for i := range n.nodes {
		candidate := &n.nodes[i]
		if spec.NodeName != "" && spec.NodeName != candidate.Name {
			continue
		}
		selected, err := affinity.Match(&candidate.Node)
		if err != nil {
			return nil, fmt.Errorf("node affinity: %w", err)
		}
		_, repelled := schedulinghelper.FindMatchingUntoleratedTaint(klog.Logger{}, candidate.Spec.Taints, spec.Tolerations, repels, false)
		if !selected || repelled {
			continue
		}
		if _, seen := bySize[candidate.size]; !seen {
			bySize[candidate.size] = len(groups)
			groups = append(groups, group{first: candidate})
		}
		groups[bySize[candidate.size]].count++
	}
	return groups, nil
}

type placementSpec struct {
	NodeName     string              `json:"nodeName"`
	NodeSelector map[string]string   `json:"nodeSelector"`
	Affinity     *corev1.Affinity    `json:"affinity"`
	Tolerations  []corev1.Toleration `json:"tolerations"`
}

func (p Placement) decode() (placementSpec, error) {
	var spec, extra placementSpec
	if err := json.Unmarshal([]byte(p.Spec.String()), &spec); err != nil {
		return spec, plain(err)
	}
	if err := json.Unmarshal([]byte(p.Extra.String()), &extra); err != nil {
		return spec, fmt.Errorf("its RuntimeClass: %w", plain(err))
	}
	if spec.NodeSelector == nil {
		spec.NodeSelector = map[string]string{}
	}
	maps.Copy(spec.NodeSelector, extra.NodeSelector)
	spec.Tolerations = append(spec.Tolerations, extra.Tolerations...)
	return spec, nil
}

// plain words a decoding error without the names of Go types.
func plain(err error) error {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	field := cmp.Or(wrong.Field, "scheduling")
	if wrong.Type.Kind() == reflect.String && (wrong.Value == "bool" || wrong.Value == "number") {
		return fmt.Errorf("%s has a %s where it takes a string; put the value in quotes", field, wrong.Value)
	}
	return fmt.Errorf("%s has a value of the wrong type (%s)", field, wrong.Value)
}

// PlacementSpec picks from a pod spec the fields of Placement.Spec.
func PlacementSpec(spec manifest.Value) manifest.Value {
	var picked manifest.Value
	for _, path := range []manifest.Path{
		{"nodeName"}, {"nodeSelector"}, {"tolerations"}, {"affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"},
	} {
		// A string in place of a mapping may be a value to come, which hides the field.
		for len(path) > 1 && !spec.At(path).IsSet() && spec.At(path[:len(path)-1]).Kind() != manifest.Map {
			path = path[:len(path)-1]
		}
		picked = picked.With(path, spec.At(path))
	}
	return picked
}
