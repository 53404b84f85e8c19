package builtins

import (
	"errors"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/topdown"
	corev1 "k8s.io/api/core/v1"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/domain/placement"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shape"
)

func nodeBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define3("kube.node_fit(pod_spec, placement, requests)",
			"Holds the pod spec at a place against the target's Nodes: `{\"matching\", \"fitting\", \"closest\"}`, or `{\"error\"}`, "+
				"with `to_come` (`pending` or `placeholder`) if a value is not known yet. "+
				"`placement` may have `extra` (a `nodeSelector` and `tolerations`) and `tolerate` (a prefix of taint keys).",
			nodeFit),
		define0("kube.unreadable_nodes()", "The ids of the Nodes that `kube.node_fit` leaves out because `shape.read` has problems with them.",
			func(env *Env) ([]int, error) {
				nodes, err := nodesOf(env)
				return nodes.unreadable, err
			}),
		define1("kube.node_with(sign)",
			"The name of the first Node that has the `name`, `label`, `annotation` or `taint` of a sign, or undefined. A name or key may "+
				"start or end with `*`. With `value`, the label must have that.",
			nodeWith),
	}
}

var errNoObject = errors.New("the place names no object")

type (
	nodesKey      struct{}
	liveNodesKey  struct{}
	emptyNodesKey struct{}
)

type targetNodes struct {
	readable   []*corev1.Node
	unreadable []int
}

func nodesOf(env *Env) (targetNodes, error) {
	return memoOrError(env, nodesKey{}, func() (nodes targetNodes, err error) {
		var values []manifest.Value
		for _, o := range env.Inventory.OfType("Node") {
			value, faulty, err := readNode(env, o)
			switch {
			case err != nil:
				return nodes, err
			case faulty != nil:
				nodes.unreadable = append(nodes.unreadable, faulty.ID)
			default:
				values = append(values, value.With(manifest.Path{"status", "nodeInfo"}, manifest.Value{}))
			}
		}
		nodes.readable, err = placement.DecodeNodes(values)
		return nodes, err
	})
}

// readNode returns a Node as the cluster will have it, or else the copy of it that has problems.
func readNode(env *Env, o *manifest.Object) (node manifest.Value, faulty *manifest.Object, err error) {
	for _, each := range copiesOf(env, o) {
		read, err := readShape(env, each)
		if err != nil || len(read.Problems) > 0 {
			return manifest.Value{}, each, err
		}
		node = appliedOver(node, read.Value)
	}
	return node, nil, nil
}

// copiesOf returns a Node, after the snapshot's copy if it is a manifest that only labels or taints that.
func copiesOf(env *Env, o *manifest.Object) []*manifest.Object {
	if o.Snapshot || o.Value.Get("status", "allocatable").IsSet() {
		return []*manifest.Object{o}
	}
	live := memo(env, liveNodesKey{}, func() map[string][]*manifest.Object {
		byName := map[string][]*manifest.Object{}
		for _, each := range exportOf(env).byType["Node"] {
			byName[each.Name] = []*manifest.Object{env.Inventory.ByID(each.ID)}
		}
		return byName
	})
	return append(slices.Clip(live[o.Name]), o)
}

// appliedOver adds labels, replaces the fields of the spec, and leaves the status, as kubectl apply does to a Node.
func appliedOver(live, written manifest.Value) manifest.Value {
	if !live.IsSet() {
		return written
	}
	for key, value := range written.Get("metadata", "labels").Entries() {
		live = live.With(manifest.Path{"metadata", "labels", key}, value)
	}
	for key, value := range written.Get("spec").Entries() {
		live = live.With(manifest.Path{"spec", key}, value)
	}
	return live
}

// trouble says why a pod spec cannot be read.
type trouble struct {
	Error  string     `json:"error,omitempty"`
	ToCome shape.Code `json:"to_come,omitempty"`
}

// troubleOf takes the fields that were read.
func troubleOf(err error, fields manifest.Value) trouble {
	switch {
	case err == nil:
		return trouble{}
	case !errors.Is(err, placement.ErrToCome):
		return trouble{Error: err.Error()}
	case fields.HoldsPending():
		return trouble{Error: err.Error(), ToCome: shape.Pending}
	default:
		return trouble{Error: err.Error(), ToCome: shape.Placeholder}
	}
}

type fitOrTrouble struct {
	placement.Fit
	trouble
}

func nodeFit(env *Env, at term.Place, constraints placement.Constraints, requests corev1.ResourceList) (fitOrTrouble, error) {
	if at.Object == nil {
		return fitOrTrouble{}, errNoObject
	}
	nodes, err := nodesOf(env)
	if err != nil {
		return fitOrTrouble{}, err
	}
	constraints.Spec = placement.NodeFields(at.Object.Value.At(at.Path))
	empty := memo(env, emptyNodesKey{}, func() *placement.EmptyNodes { return placement.NewEmptyNodes(nodes.readable) })
	fit, err := empty.Fit(constraints, requests)
	return fitOrTrouble{fit, troubleOf(err, constraints.Spec)}, nil
}

// nodeSign has one of its first four fields.
type nodeSign struct {
	Name       string `json:"name"`
	Label      string `json:"label"`
	Annotation string `json:"annotation"`
	Taint      string `json:"taint"`
	Value      string `json:"value"`
}

func nodeWith(env *Env, sign nodeSign) (*string, error) {
	var names []string
	for _, o := range env.Inventory.OfType("Node") {
		if slices.ContainsFunc(copiesOf(env, o), sign.isOn) {
			names = append(names, o.Name)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	return new(slices.Min(names)), nil
}

func (sign nodeSign) isOn(node *manifest.Object) bool {
	found := starMatch(sign.Name, node.Name)
	for key, value := range node.Value.Get("metadata", "labels").Entries() {
		found = found || starMatch(sign.Label, key) && (sign.Value == "" || sign.Value == value.Text())
	}
	for key := range node.Value.Get("metadata", "annotations").Entries() {
		found = found || starMatch(sign.Annotation, key)
	}
	for _, taint := range node.Value.Get("spec", "taints").Items() {
		found = found || starMatch(sign.Taint, taint.Get("key").Str())
	}
	return found
}

func starMatch(pattern, text string) bool {
	prefix, suffix, hasStar := strings.Cut(pattern, "*")
	if !hasStar {
		return pattern != "" && pattern == text
	}
	return strings.HasPrefix(text, prefix) && strings.HasSuffix(text, suffix)
}
