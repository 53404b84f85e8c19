# METADATA
# description: Namespace sums. Each workload gives a fact; the namespace phase adds them up.
# custom:
#   kinds: [workload]
package audit.phases.quota

import data.audit.core.pod.guesses
import data.audit.core.pod.injectors
import data.audit.core.pod.workload
import data.audit.core.quota.charges
import data.audit.core.quota.cluster
import data.audit.core.quota.counts
import data.audit.core.quota.implied
import data.audit.core.quota.local
import data.audit.core.quota.pod_makers
import data.audit.core.quota.row
import data.audit.core.quota.sums
import data.audit.core.quota.workload_gaps
import data.audit.core.view

cluster_index := object.union({"default_storage_class": name | name := cluster.default_storage_class}, {
	"runtime_classes": cluster.runtime_classes,
	"device_classes": cluster.device_classes,
	"default_priority_class": cluster.default_priority_class,
	"pod_makers": pod_makers.by_namespace,
	"listed_makers": pod_makers.listed,
	"kro_kinds": pod_makers.kro_kinds,
})

extra_namespaces := object.keys(input._audit.cluster.quota.pod_makers)

namespace_index := local.index

object_fact := object.union(_contribution, {
	"charges": charges.of_pods,
	"implied": implied.object_charges,
	"gaps": _gaps,
})

_gaps := set() if {
	workload.item.covered
} else := workload_gaps.found

default _contribution := {}

_contribution := {
	"row": {
		"resource": input._audit.label,
		"total": sums.add_up(charges.of_pods, "total"),
		"pods": counts.pods,
		"pod": charges.per_pod,
		"sidecars": charges.sidecars,
		"assumed": _assumed,
		"part": input._audit.type == "audit.k8s.local/Part",
		"location": {"object": input._audit.id},
	},
	"at": view.at(workload.item, _count_path),
	"idle": counts.idle,
	"hook_queue": object.get(workload.item, "hook_queue", ""),
	"sidecar_names": [c.name | some c in injectors.sidecars],
	"rollout": _rollout,
} if {
	charges.counted
} else := {
	"row": {
		"resource": input._audit.label,
		"total": sums.add_up(charges.of_pods, "total"),
		"part": input._audit.type == "audit.k8s.local/Part",
		"location": {"object": input._audit.id},
	},
	"at": view.at(workload.item, ["spec", "volumeClaimTemplates"]),
} if {
	charges.only_claims
}

default _assumed := []

_assumed := guesses.containers

default _rollout := []

# What an update needs of a quota. Empty for a kind that has no rollouts.
_rollout := [{
	"at": view.at(workload.item, _strategy_path),
	"headroom": counts.headroom_needed,
	"revision_key": implied.revision_key,
}] if {
	input._audit.local.quota.quotas != []
}

_count_path := ["spec", "replicas"] if {
	workload.item.spec.replicas
} else := ["kind"]

_strategy_path := ["spec", "strategy"] if {
	workload.item.spec.strategy
} else := ["spec", "updateStrategy"] if {
	workload.item.spec.updateStrategy
} else := ["spec", "surge"] if {
	workload.item.spec.surge
} else := _count_path

namespace_rows := {"reservations": [row.summed]}
