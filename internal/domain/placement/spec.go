package placement

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/manifest-audit/audit/internal/domain/selector"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

// Template is what the scheduler's filters read of a pod, besides its requests and ports. Many pods have the same.
type Template struct {
	fields manifest.Value
	// runtimeClass and controller each have a nodeSelector and tolerations that are added to the pod's.
	runtimeClass, controller manifest.Value
}

// NewTemplate takes a pod spec, the scheduling of its RuntimeClass, and for a DaemonSet the tolerations that its controller adds.
func NewTemplate(podSpec, runtimeClass, controller manifest.Value) Template {
	fields := pick(manifest.Value{}, podSpec, manifest.Path{"nodeSelector"}, manifest.Path{"tolerations"},
		manifest.Path{"affinity", "nodeAffinity", requiredTerms},
		manifest.Path{"affinity", "podAffinity", requiredTerms}, manifest.Path{"affinity", "podAntiAffinity", requiredTerms},
		manifest.Path{"topologySpreadConstraints"})
	// Only a DaemonSet's controller selects by nodeName. Any other pod that has one has been placed.
	if controller.IsSet() {
		fields = pick(fields, podSpec, manifest.Path{"nodeName"})
	}
	for i, constraint := range podSpec.Get("topologySpreadConstraints").Items() {
		if constraint.Get("whenUnsatisfiable").Str() == string(corev1.ScheduleAnyway) {
			fields = fields.With(manifest.Path{"topologySpreadConstraints", i}, pick(manifest.Value{}, constraint, manifest.Path{"whenUnsatisfiable"}))
		}
	}
	return Template{fields, runtimeClass, controller}
}

// Fields returns what the template has of the pod spec.
func (t Template) Fields() manifest.Value { return t.fields }

// ErrToCome says that a field which decides is a placeholder, or a value that only a live cluster knows.
var ErrToCome = errors.New("it depends on a value that is not known before it is deployed")

func isToCome(v manifest.Value) bool {
	return v.HoldsPending() || v.MayContain("${") || v.MayContain("ENC[")
}

// spec is a decoded Template.
type spec struct {
	// rules has the additions of the RuntimeClass, and beforeAdmission has not.
	rules, beforeAdmission nodeRules
	affinity, antiAffinity []corev1.PodAffinityTerm
	// spread has only the constraints that are DoNotSchedule.
	spread []corev1.TopologySpreadConstraint
	// labelUses are the labels of nodes that it relies on.
	labelUses []labelUse
	// reaches has where the pod may run, by the extended resources that it requests.
	reaches once.Map[string, *reach]
}

type labelUse struct {
	key  string
	path manifest.Path
	// selects is false for a topology key.
	selects bool
}

func (c *Cluster) spec(t Template) (*spec, error) {
	return c.specs.Get(t, func() (*spec, error) {
		if isToCome(t.fields) || isToCome(t.runtimeClass) {
			return nil, ErrToCome
		}
		var written struct {
			Spread []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints"`
		}
		s := &spec{}
		for _, into := range []any{&s.beforeAdmission, &written} {
			if err := decode(t.fields, into); err != nil {
				return nil, err
			}
		}
		if err := s.beforeAdmission.add(t.controller); err != nil {
			return nil, err
		}
		s.rules = s.beforeAdmission
		s.rules.NodeSelector, s.rules.Tolerations = maps.Clone(s.rules.NodeSelector), slices.Clone(s.rules.Tolerations)
		if err := s.rules.add(t.runtimeClass); err != nil {
			return nil, err
		}
		return s, errors.Join(s.readNodeRules(), s.readAffinity(), s.readSpread(written.Spread))
	})
}

func (s *spec) readNodeRules() error {
	if s.rules.NodeName != "" {
		s.labelUses = append(s.labelUses, labelUse{metav1.ObjectNameField, manifest.Path{"nodeName"}, true})
	}
	for _, key := range slices.Sorted(maps.Keys(s.rules.NodeSelector)) {
		path := manifest.Path{"nodeSelector", key}
		if _, isOwn := s.beforeAdmission.NodeSelector[key]; !isOwn {
			path = manifest.Path{"runtimeClassName"}
		}
		s.labelUses = append(s.labelUses, labelUse{key, path, true})
	}
	required := s.rules.required()
	if required == nil {
		return nil
	}
	if _, err := nodeaffinity.NewNodeSelector(required); err != nil {
		return fmt.Errorf("node affinity: %w", err)
	}
	for i, term := range required.NodeSelectorTerms {
		path := manifest.Path{"affinity", "nodeAffinity", requiredTerms, "nodeSelectorTerms", i}
		for k, each := range term.MatchExpressions {
			s.labelUses = append(s.labelUses, labelUse{each.Key, path.With("matchExpressions", k, "key"), true})
		}
		for k, each := range term.MatchFields {
			s.labelUses = append(s.labelUses, labelUse{each.Key, path.With("matchFields", k, "key"), true})
		}
	}
	return nil
}

func (s *spec) readAffinity() error {
	if given := s.rules.Affinity; given != nil && given.PodAffinity != nil {
		s.affinity = given.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	if given := s.rules.Affinity; given != nil && given.PodAntiAffinity != nil {
		s.antiAffinity = given.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	if err := s.readTerms("podAffinity", s.affinity); err != nil {
		return err
	}
	return s.readTerms("podAntiAffinity", s.antiAffinity)
}

func (s *spec) readTerms(field string, terms []corev1.PodAffinityTerm) error {
	for i, term := range terms {
		if term.TopologyKey == "" {
			return fmt.Errorf("a term of %s has no topologyKey", field)
		}
		if _, err := selector.Compile([]*metav1.LabelSelector{term.LabelSelector, term.NamespaceSelector}); err != nil {
			return fmt.Errorf("%s: %w", field, err)
		}
		s.labelUses = append(s.labelUses, labelUse{key: term.TopologyKey, path: manifest.Path{"affinity", field, requiredTerms, i, "topologyKey"}})
	}
	return nil
}

func (s *spec) readSpread(constraints []corev1.TopologySpreadConstraint) error {
	for i, each := range constraints {
		if each.WhenUnsatisfiable == corev1.ScheduleAnyway {
			continue
		}
		if each.WhenUnsatisfiable != corev1.DoNotSchedule || each.TopologyKey == "" || each.MaxSkew < 1 {
			return errors.New("a topology spread constraint needs a topologyKey, a maxSkew of 1 or more, and whenUnsatisfiable DoNotSchedule or ScheduleAnyway")
		}
		if _, err := selector.Compile([]*metav1.LabelSelector{each.LabelSelector}); err != nil {
			return fmt.Errorf("topologySpreadConstraints: %w", err)
		}
		s.spread = append(s.spread, each)
		s.labelUses = append(s.labelUses, labelUse{key: each.TopologyKey, path: manifest.Path{"topologySpreadConstraints", i, "topologyKey"}})
	}
	return nil
}

// Reading is what a policy needs to know of a Template to class its workload.
type Reading struct {
	// InterPod says that it has a pod affinity, anti-affinity or spread constraint that must hold.
	InterPod bool `json:"inter_pod,omitempty"`
	// LabelKeys are the matchLabelKeys and mismatchLabelKeys of those.
	LabelKeys  []string    `json:"label_keys,omitempty"`
	Undeclared *Undeclared `json:"undeclared,omitempty"`
}

// Undeclared is a label that a pod relies on, and that the real nodes of a pool may have although the pool does not say so.
type Undeclared struct {
	Key string `json:"key"`
	// Path leads from the pod spec to where it is named.
	Path manifest.Path `json:"path"`
	// ByName says that the pod asks for a node by its name.
	ByName bool `json:"by_name"`
}

// Read decodes a template. Its error says what is wrong with the pod.
func (c *Cluster) Read(t Template) (Reading, error) {
	s, err := c.spec(t)
	if err != nil {
		return Reading{}, err
	}
	r := Reading{InterPod: len(s.affinity)+len(s.antiAffinity)+len(s.spread) > 0, Undeclared: c.undeclared(s)}
	for _, term := range slices.Concat(s.affinity, s.antiAffinity) {
		r.LabelKeys = slices.Concat(r.LabelKeys, term.MatchLabelKeys, term.MismatchLabelKeys)
	}
	for _, constraint := range s.spread {
		r.LabelKeys = append(r.LabelKeys, constraint.MatchLabelKeys...)
	}
	return r, nil
}

func (c *Cluster) undeclared(s *spec) *Undeclared {
	if !c.isDeclared {
		return nil
	}
	for _, use := range s.labelUses {
		byName := use.selects && (use.key == corev1.LabelHostname || use.key == metav1.ObjectNameField)
		if byName && c.madeUp.size() > 0 || c.mayBeAdded(use.key) || c.isAddedByManifest(use) {
			return &Undeclared{Key: use.key, Path: use.path, ByName: byName}
		}
	}
	return nil
}

// mayBeAdded reports whether a cloud or a controller may give nodes a label that the pools do not declare.
func (c *Cluster) mayBeAdded(key string) bool {
	if !strings.Contains(key, "/") {
		return false
	}
	carriers := c.topology(key).nodes
	everyNodeHas := []string{corev1.LabelArchStable, corev1.LabelInstanceTypeStable, corev1.LabelTopologyZone, corev1.LabelTopologyRegion}
	return !carriers.meets(c.full) || slices.Contains(everyNodeHas, key) && !c.madeUp.within(carriers)
}

// isAddedByManifest reports whether a Node that is not usable, such as a manifest that only labels it, has a label that
// no other node has. It may be any of a pool's nodes. A topology needs only the key.
func (c *Cluster) isAddedByManifest(use labelUse) bool {
	return slices.ContainsFunc(c.unusable, func(n *corev1.Node) bool {
		value, found := n.Labels[use.key]
		if !found {
			return false
		}
		t := c.topology(use.key)
		_, isCarried := t.byValue[value]
		return use.selects && !isCarried || !t.nodes.meets(c.full)
	})
}

// DaemonNodes returns on how many nodes the DaemonSet controller makes a pod, of the standing ones and of all.
func (c *Cluster) DaemonNodes(t Template) (standing, full int, err error) {
	s, err := c.spec(t)
	if err != nil {
		return 0, 0, err
	}
	nodes := c.matching(&s.beforeAdmission)
	return nodes.and(c.standing).size(), nodes.and(c.full).size(), nil
}

// matching returns the nodes that the rules of a spec allow.
func (c *Cluster) matching(rules *nodeRules) nodeSet {
	return c.selectedBy(rules).and(c.tolerated(rules.Tolerations, overlookNone))
}

func (c *Cluster) selectedBy(rules *nodeRules) nodeSet {
	selected, _ := c.selected(rules) // A spec has only node affinity that is valid.
	return selected
}

// reach is where a pod may run.
type reach struct {
	// selected passes its selectors, tolerated has no taint against it, and keyed has the topology keys of its spread.
	selected, tolerated, keyed nodeSet
	// eligible is for bounds, and overlooks what passes. allowed is for the packer, and overlooks nothing.
	eligible, allowed nodeSet
	overlooked        func(taint string) bool
}

// reach takes the names of the extended resources that the pod requests: GKE and EKS add a toleration for each.
// https://kubernetes.io/docs/reference/access-authn-authz/admission-controllers/#extendedresourcetoleration
func (c *Cluster) reach(s *spec, extended []string) *reach {
	return s.reaches.Get(strings.Join(extended, ","), func() *reach {
		r := &reach{selected: c.selectedBy(&s.rules), tolerated: c.tolerated(s.rules.Tolerations, overlookNone)}
		r.overlooked = func(key string) bool {
			return strings.HasPrefix(key, "node.kubernetes.io/") || slices.Contains(extended, key)
		}
		r.keyed = c.selectedBy(&nodeRules{})
		for _, constraint := range s.spread {
			r.keyed = r.keyed.and(c.topology(constraint.TopologyKey).nodes)
		}
		candidates := r.selected.and(r.keyed)
		for _, term := range s.affinity {
			candidates = candidates.and(c.topology(term.TopologyKey).nodes)
		}
		r.eligible = candidates.and(c.tolerated(s.rules.Tolerations, r.overlooked))
		r.allowed = candidates.and(r.tolerated).without(c.cordoned)
		return r
	})
}
