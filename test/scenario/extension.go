package scenario

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// Extensions draws workloads of Argo Rollouts, OpenKruise and KEDA, and the children that a dump would show.
// A bare control plane cannot run them.
func Extensions(seed uint64, namespace string) []*Object {
	d := &dice{Rand: rand.New(rand.NewPCG(seed, math.MaxUint64-1)), namespace: namespace, names: 1000}
	var objects []*Object
	for range d.IntN(4) {
		o := d.extension()
		objects = append(objects, o)
		if d.percent(30) {
			objects = append(objects, d.scaledObject(o))
		}
		if d.percent(30) {
			pod := d.child(o, "v1", "Pod", with(o.Pod, Map{"status": Map{"phase": pick(d, "Running", "Succeeded")}}))
			objects = append(objects, pod, d.child(pick(d, o, pod), "v1", "PersistentVolumeClaim", d.claimFields()))
		}
	}
	return objects
}

func (d *dice) extension() *Object {
	template, _ := d.pod("extension", false, true)
	claim := with(d.claimFields(), Map{"metadata": Map{"name": "data"}})
	spec := Map{"replicas": d.IntN(12), "template": template}
	rolling := Map{"maxSurge": pick[any](d, 0, 2, "30%"), "maxUnavailable": pick[any](d, 0, 1, "10%")}
	apiVersion, kind := "apps.kruise.io/v1alpha1", pick(d, "Rollout", "CloneSet", "StatefulSet", "ScaledJob")
	switch kind {
	case "Rollout":
		apiVersion = "argoproj.io/v1alpha1"
		spec["strategy"] = pick(d, Map{"canary": rolling}, Map{"blueGreen": Map{}}, Map{"canary": Map{"trafficRouting": Map{}}})
	case "CloneSet":
		spec["updateStrategy"], spec["volumeClaimTemplates"] = rolling, []Map{claim}
	case "StatefulSet":
		spec["reserveOrdinals"], spec["volumeClaimTemplates"] = []any{1, "3-5"}, []Map{claim}
	default:
		apiVersion = "keda.sh/v1alpha1"
		spec = Map{"minReplicaCount": d.IntN(4), "maxReplicaCount": d.IntN(6), "jobTargetRef": Map{"parallelism": d.IntN(3), "template": template}}
	}
	o := d.object(apiVersion, kind, Map{"spec": spec})
	o.Pod = template
	return o
}

func (d *dice) scaledObject(target *Object) *Object {
	spec := Map{"scaleTargetRef": Map{"apiVersion": target.APIVersion, "kind": target.Kind, "name": target.Name}}
	d.maybe(60, spec, "minReplicaCount", d.IntN(4))
	d.maybe(80, spec, "maxReplicaCount", 2+d.IntN(8))
	fields := Map{"spec": spec}
	d.maybe(20, fields, "metadata", Map{"annotations": Map{"autoscaling.keda.sh/paused-replicas": fmt.Sprint(d.IntN(3))}})
	return d.object("keda.sh/v1alpha1", "ScaledObject", fields)
}

func (d *dice) child(owner *Object, apiVersion, kind string, fields Map) *Object {
	metadata, _ := fields["metadata"].(Map)
	reference := Map{"apiVersion": owner.APIVersion, "kind": owner.Kind, "name": owner.Name, "controller": true}
	return d.object(apiVersion, kind, with(fields, Map{"metadata": with(metadata, Map{"ownerReferences": []Map{reference}})}))
}
