package placement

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
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

// DecodeNodes takes Node objects whose labels, taints and allocatable resources have been checked, and sorts them by name.
func DecodeNodes(values []manifest.Value) ([]*corev1.Node, error) {
	nodes := make([]*corev1.Node, len(values))
	for i, v := range values {
		if err := json.Unmarshal([]byte(v.String()), &nodes[i]); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(nodes, func(a, b *corev1.Node) int { return cmp.Compare(a.Name, b.Name) })
	return nodes, nil
}

// matcher holds pods against the labels and taints of a list of nodes. It is safe for concurrent use.
type matcher struct {
	nodes     []*corev1.Node
	taintings []tainting
	// selections has the nodes of each distinct selector: most workloads of a cluster share a few.
	selections once.Results[string, nodeSet]
}

// tainting is the nodes that have the same taints.
type tainting struct {
	taints []corev1.Taint
	nodes  nodeSet
}

func newMatcher(nodes []*corev1.Node) *matcher {
	m := &matcher{nodes: nodes}
	byTaints := map[string]int{}
	for i, n := range nodes {
		var taints []string
		for _, taint := range n.Spec.Taints {
			taints = append(taints, taint.ToString())
		}
		key := strings.Join(taints, ",")
		if _, seen := byTaints[key]; !seen {
			byTaints[key] = len(m.taintings)
			m.taintings = append(m.taintings, tainting{n.Spec.Taints, m.none()})
		}
		m.taintings[byTaints[key]].nodes.add(i)
	}
	return m
}

func (m *matcher) none() nodeSet { return newSet(len(m.nodes)) }

// nodeRules is what a pod spec says of the nodes that it may run on.
type nodeRules struct {
	NodeName     string              `json:"nodeName"`
	NodeSelector map[string]string   `json:"nodeSelector"`
	Affinity     *corev1.Affinity    `json:"affinity"`
	Tolerations  []corev1.Toleration `json:"tolerations"`
}

// add merges in a nodeSelector and tolerations, as admission does those of a RuntimeClass.
func (r *nodeRules) add(extra manifest.Value) error {
	var more nodeRules
	if err := decode(extra, &more); err != nil {
		return fmt.Errorf("its RuntimeClass: %w", err)
	}
	if r.NodeSelector == nil {
		r.NodeSelector = map[string]string{}
	}
	maps.Copy(r.NodeSelector, more.NodeSelector)
	r.Tolerations = append(r.Tolerations, more.Tolerations...)
	return nil
}

// required returns the node affinity that must hold, or nil.
func (r *nodeRules) required() *corev1.NodeSelector {
	if r.Affinity == nil || r.Affinity.NodeAffinity == nil {
		return nil
	}
	return r.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// selected returns the nodes that a pod's nodeName, nodeSelector and node affinity allow. The set is shared.
func (m *matcher) selected(r *nodeRules) (nodeSet, error) {
	key, err := json.Marshal([]any{r.NodeName, r.NodeSelector, r.required()})
	if err != nil {
		return nil, err
	}
	return m.selections.Get(string(key), func() (nodeSet, error) {
		affinity := nodeaffinity.NewRequiredNodeAffinity(r.NodeSelector, r.Affinity)
		set := m.none()
		for i, n := range m.nodes {
			if r.NodeName != "" && r.NodeName != n.Name {
				continue
			}
			matches, err := affinity.Match(n)
			if err != nil {
				return nil, fmt.Errorf("node affinity: %w", err)
			}
			if matches {
				set.add(i)
			}
		}
		return set, nil
	})
}

// tolerated returns the nodes that have no taint against a pod, leaving aside those whose key is overlooked.
func (m *matcher) tolerated(tolerations []corev1.Toleration, overlooked func(key string) bool) nodeSet {
	set := m.none()
	for _, each := range m.taintings {
		if _, repelled := untolerated(each.taints, tolerations, overlooked); !repelled {
			set.addAll(each.nodes)
		}
	}
	return set
}

func overlookNone(string) bool { return false }

func untolerated(taints []corev1.Taint, tolerations []corev1.Toleration, overlooked func(key string) bool) (corev1.Taint, bool) {
	repels := func(t *corev1.Taint) bool {
		return !overlooked(t.Key) && (t.Effect == corev1.TaintEffectNoSchedule || t.Effect == corev1.TaintEffectNoExecute)
	}
	// A cluster that does not know the operators Gt and Lt refuses the pod, so they can always be honoured.
	return schedulinghelper.FindMatchingUntoleratedTaint(klog.Logger{}, taints, tolerations, repels, true)
}

// decode words its error without the names of Go types.
func decode(v manifest.Value, into any) error {
	err := json.Unmarshal([]byte(v.String()), into)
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

const requiredTerms = "requiredDuringSchedulingIgnoredDuringExecution"

// NodeFields picks from a pod spec its nodeName, nodeSelector, tolerations and required node affinity.
func NodeFields(spec manifest.Value) manifest.Value {
	return pick(manifest.Value{}, spec, manifest.Path{"nodeName"}, manifest.Path{"nodeSelector"}, manifest.Path{"tolerations"},
		manifest.Path{"affinity", "nodeAffinity", requiredTerms})
}

// pick returns picked with the fields of spec at these paths.
func pick(picked, spec manifest.Value, paths ...manifest.Path) manifest.Value {
	for _, path := range paths {
		// A string in place of a mapping may be a value to come, which hides the field.
		for len(path) > 1 && !spec.At(path).IsSet() && spec.At(path[:len(path)-1]).Kind() != manifest.Map {
			path = path[:len(path)-1]
		}
		if field := spec.At(path); field.IsSet() {
			picked = picked.With(path, field)
		}
	}
	return picked
}
