# METADATA
# description: The workload as an entry of the scene, which the builtins of placement.* read.
# custom:
#   needs: [nodes]
package audit.core.placement.demand

import data.audit.core.placement.foreign
import data.audit.core.placement.template
import data.audit.core.placement.unknown
import data.audit.core.pod.daemon
import data.audit.core.pod.effective
import data.audit.core.pod.guesses
import data.audit.core.pod.validity
import data.audit.core.pod.workload
import data.audit.core.quota.counts
import data.audit.core.quota.jobs
import data.audit.core.quota.nodes
import data.audit.core.view

entry := object.union(_options, {
	"id": input._audit.id,
	"label": input._audit.label,
	"class": _class,
	"pods": _pods,
	"template": template.ref,
	"requests": effective.resources.requests,
	"ports": template.fields.ports,
	"priority": template.priority,
	"budgets": template.budgets,
}) if {
	not _is_left_out
	counts.judged
	validity.valid
}

_is_left_out if foreign.is_foreign

_is_left_out if foreign.is_run

_is_left_out if nodes.refused_placement

# It runs on a node that is not among the inputs, or waits already.
_is_left_out if {
	input._audit.type == "Pod"
	input._audit.snapshot
}

# The pods of its run in progress represent it.
_is_left_out if {
	jobs.run_to_come
	input._audit.snapshot
}

_is_left_out if {
	counts.is_part
	not daemon.per_node
	counts.pods.ceiling == 0
}

_class := "daemon" if {
	daemon.per_node
} else := "batch" if {
	_may_queue
} else := "steady"

_may_queue if input._audit.type in {"batch/CronJob", "batch/Job", "keda.sh/ScaledJob"}

_may_queue if {
	input._audit.type in {"Pod", "audit.k8s.local/Part"}
	template.fields.restart_policy in {"Never", "OnFailure"}
}

# Pods of negative priority hold room for others.
_may_queue if template.priority.value < 0

_may_queue if counts.pods.total == 0

default _pods := 0

_pods := template.daemon_nodes.standing if _class == "daemon"

_pods := 1 if _class == "batch"

_pods := counts.pods.total if _class == "steady"

_options["unknown"] := unknown.cause

# Which of a snapshot's workloads it is.
_options["snapshot"] := concat("/", [input._audit.type, workload.item.name]) if input._audit.snapshot

_options["stamps"] := _stamps[input._audit.type]

# The labels whose value a controller derives from the workload.
_stamps := {
	"apps/Deployment": ["pod-template-hash"],
	"apps/StatefulSet": ["controller-revision-hash"],
	"apps/DaemonSet": ["controller-revision-hash"],
	"apps.kruise.io/CloneSet": ["controller-revision-hash", "pod-template-hash"],
	"apps.kruise.io/StatefulSet": ["controller-revision-hash"],
	"argoproj.io/Rollout": ["rollouts-pod-template-hash"],
	"batch/Job": ["batch.kubernetes.io/controller-uid", "controller-uid"],
	"batch/CronJob": ["batch.kubernetes.io/controller-uid", "controller-uid"],
}

# A container of an assumed size is in no proof.
_options["certain"] := kube.pod_resources(sized, effective.pod_level_with(sized), effective.overhead).requests if {
	guesses.containers != []
	sized := [c | some c in effective.containers; not c.name in guesses.containers]
}

_options["replicas_at"] := view.at(workload.item, ["spec", "replicas"]) if workload.item.spec.replicas

# Why what is written may not be what is deployed, so that a proof is no error.
_options["doubt"] := $"values that cannot be seen may change what the chart gives for {input._audit.label}" if {
	workload.item.lacks_values
} else := $"{input._audit.label} may be a patch" if {
	workload.item.may_be_patch
}

# The autoscaler whose minimum gives the number of pods, where that is not the number written.
_options["raised_at"] := view.at(autoscaler.item, ["spec", _bound_fields[autoscaler.item.type][0]]) if {
	_class == "steady"
	_pods > object.get(workload.item.spec, "replicas", 1)
	autoscaler := [each | some each in _autoscalers; each.min == _pods][0]
}

_options["warned"] if {
	not input._audit.snapshot
	not input._audit.cluster.placement.declared
	nodes.no_node_fits
}

_options["ceiling"] := {"pods": counts.pods.ceiling, "at": _maximum_at} if {
	_class == "steady"
	counts.pods.ceiling > _pods
}

_autoscalers := input._audit.local.quota.autoscalers[concat("/", [input._audit.type, workload.item.name])]

_maximum_at := view.at(autoscaler.item, ["spec", _bound_fields[autoscaler.item.type][1]]) if {
	autoscaler := [each | some each in _autoscalers; each.max == counts.pods.ceiling][0]
} else := view.at(workload.item, ["spec", "maxReplicas"])

_bound_fields := {
	"autoscaling/HorizontalPodAutoscaler": ["minReplicas", "maxReplicas"],
	"keda.sh/ScaledObject": ["minReplicaCount", "maxReplicaCount"],
}

# Its rollout stops no old pod before a new one is ready.
_options["surges_at"] := view.at(workload.item, _strategy_path) if {
	input._audit.type == "apps/Deployment"
	counts.headroom_needed != []
}

_strategy_path := ["spec", "strategy"] if {
	workload.item.spec.strategy
} else := ["spec", "replicas"] if {
	workload.item.spec.replicas
} else := ["kind"]
