package builtins

import (
	"errors"
	"slices"

	"github.com/open-policy-agent/opa/v1/topdown"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/domain/pod"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/manifest/shape"
)

func podBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define3("kube.pod_resources(containers, pod_level, overhead)",
			"Kubernetes' formula for a pod's `{\"requests\", \"limits\"}`. A container has those two and a `role`: `app`, `init`, or `sidecar` for an init container that keeps running.",
			podCost),
		define3("kube.scale(value, total, round_up)", "`value` if it is a number; if it is a percentage, that share of `total`.",
			func(_ *Env, value manifest.Value, total int, roundUp bool) (int, error) {
				return intstr.GetScaledValueFromIntOrPercent(new(intstr.Parse(value.Text())), total, roundUp)
			}),
		define2("kube.container_lists(namespace, except)",
			"`[{\"object\", \"path\"}]`: each object, not of a type in `except` or with declared workloads, whose `spec` has, at any depth, a `containers` list with an `image`.",
			containerLists),
		define1("kube.pod_signs(namespace)",
			"`[{\"object\", \"type\", \"sign\", \"path\", \"field\"}]`: each custom resource with cpu or memory under `resources`, "+
				"a volume claim template (`claims`), or a definition that has the `scale` subresource.",
			podSigns),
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
	}
}

func containerLists(env *Env, namespace string, except []string) ([]manifest.Ref, error) {
	var lists []manifest.Ref
	for _, o := range env.Inventory.In(namespace) {
		if o.Declared || !o.Value.MayContain("containers") || slices.Contains(except, o.Type()) || !inventory.Applied(o) || env.Uncounted[o] {
			continue
		}
		if path, found := pod.FindContainers(o.Value.Get("spec")); found {
			lists = append(lists, manifest.Ref{Object: o.ID, Spot: manifest.Spot{Path: manifest.Path{"spec"}.With(path...)}})
		}
	}
	return lists, nil
}

type nodesKey struct{}

type clusterNodes struct {
	*pod.Nodes
	unreadable []int
}

func nodesOf(env *Env) (clusterNodes, error) {
	return memoOrError(env, nodesKey{}, func() (nodes clusterNodes, err error) {
		var values []manifest.Value
		for _, o := range env.Inventory.OfType("Node") {
			read, err := readShape(env, o)
			switch {
			case err != nil:
				return nodes, err
			case len(read.Problems) > 0:
				nodes.unreadable = append(nodes.unreadable, o.ID)
			default:
				values = append(values, read.Value)
			}
		}
		nodes.Nodes, err = pod.NewNodes(values)
		return nodes, err
	})
}

type fitOrError struct {
	pod.Fit
	Error  string     `json:"error,omitempty"`
	ToCome shape.Code `json:"to_come,omitempty"`
}

func nodeFit(env *Env, at term.Place, placement pod.Placement, requests corev1.ResourceList) (fitOrError, error) {
	if at.Object == nil {
		return fitOrError{}, errors.New("the place names no object")
	}
	nodes, err := nodesOf(env)
	if err != nil {
		return fitOrError{}, err
	}
	placement.Spec = pod.PlacementSpec(at.Object.Value.At(at.Path))
	const unknown = "it depends on a value that is not known before it is deployed"
	switch {
	case placement.Spec.MayContain(manifest.PendingPrefix):
		return fitOrError{Error: unknown, ToCome: shape.Pending}, nil
	case manifest.IsPlaceholder(placement.Spec.String()):
		return fitOrError{Error: unknown, ToCome: shape.Placeholder}, nil
	}
	fit, err := nodes.Fit(placement, requests)
	if err != nil {
		return fitOrError{Error: err.Error()}, nil //nolint:nilerr // Bad input is data.
	}
	return fitOrError{Fit: fit}, nil
}
