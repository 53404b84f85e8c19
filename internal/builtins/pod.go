package builtins

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/topdown"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/manifest-audit/audit/internal/domain/pod"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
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
