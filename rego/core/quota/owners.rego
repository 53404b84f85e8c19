# METADATA
# description: A dump of a cluster holds owners and their children. This says which of them is charged.
package audit.core.quota.owners

# The kinds whose number of pods is known.
modelled := {
	"Pod", "ReplicationController",
	"apps/DaemonSet", "apps/Deployment", "apps/ReplicaSet", "apps/StatefulSet",
	"apps.kruise.io/CloneSet", "apps.kruise.io/DaemonSet", "apps.kruise.io/StatefulSet",
	"argoproj.io/Rollout", "batch/CronJob", "batch/Job", "keda.sh/ScaledJob",
}

# The workload among the inputs whose template is charged instead of this Pod or ReplicaSet.
# Parts stand in for all that an export shows of their instance.
stand_in(item) := {"type": "audit.k8s.local/Part", "name": ""} if {
	item.covered
} else := _direct(item) if {
	item.owner
	not object.get(item, ["status", "phase"], "") in {"Succeeded", "Failed"}
	item.type == "Pod"
} else := item.owner if {
	item.owner.type in {"apps/Deployment", "argoproj.io/Rollout"}
	item.type == "apps/ReplicaSet"
	inventory.has(item.owner.type, item.namespace, item.owner.name)
}

# A Pod that owns others, as a Spark driver does its executors, has no template that would stand for them.
_direct(pod) := pod.owner if {
	pod.owner.type in modelled
	pod.owner.type != "Pod"
	inventory.has(pod.owner.type, pod.namespace, pod.owner.name)
} else := owner if {
	owner := _above_replica_set(pod, "apps/Deployment", "pod-template-hash")
} else := _above_replica_set(pod, "argoproj.io/Rollout", "rollouts-pod-template-hash")

# The dump lacks the ReplicaSet, whose name is its owner's and the hash.
_above_replica_set(pod, type, hash_label) := {"type": type, "name": name} if {
	pod.owner.type == "apps/ReplicaSet"
	suffix := concat("", ["-", pod.metadata.labels[hash_label]])
	endswith(pod.owner.name, suffix)
	name := trim_suffix(pod.owner.name, suffix)
	inventory.has(type, pod.namespace, name)
}

# The workload that is charged in the end for a Pod, or for anything else that owns a claim.
charged_for(item) := _through_replica_set(stand_in(item), item.namespace) if {
	stand_in(item)
} else := {"type": item.type, "name": item.name}

_through_replica_set(owner, namespace) := stand_in(set) if {
	owner.type == "apps/ReplicaSet"
	set := shape.get(owner.type, namespace, owner.name)
} else := owner
