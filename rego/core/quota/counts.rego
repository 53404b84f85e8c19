# METADATA
# description: How many pods the workload has, in steady state, with autoscalers at their maximum, and in a rollout.
package audit.core.quota.counts

import data.audit.core.pod.daemon
import data.audit.core.pod.strategy as update_strategy
import data.audit.core.pod.workload
import data.audit.core.quota.jobs
import data.audit.core.quota.nodes
import data.audit.core.quota.replicas
import data.audit.core.quota.rollout_steps

_index := input._audit.local.quota

_spec := workload.item.spec

_replicated := {
	"ReplicationController", "apps/Deployment", "apps/ReplicaSet", "apps/StatefulSet",
	"apps.kruise.io/CloneSet", "apps.kruise.io/StatefulSet", "argoproj.io/Rollout",
}

# Undefined for a kind whose number of pods is not known.
pods := {"total": _range[0], "ceiling": _range[1], "peak": _range[1] + surge(_range[1])} if workload.spec

is_part if input._audit.type == "audit.k8s.local/Part"

# How many times a part has each of its claims. It may have no pods, and a surge gets no claims.
claim_sets := {"total": _range[0], "ceiling": _range[1], "peak": _range[1]} if {
	is_part
	workload.problems == []
}

# [total, ceiling]
_range := _scaled(_replicas) if {
	input._audit.type in _replicated
} else := nodes.daemon_pods if {
	daemon.per_node
} else := [_spec.replicas, _spec.maxReplicas] if {
	is_part
} else := [jobs.runs[0] * jobs.size, jobs.runs[1] * jobs.size] if {
	jobs.runs
} else := [1, 1] if {
	input._audit.type == "Pod"
}

_replicas := 0 if {
	[input._audit.type, workload.item.name] in _index.scaled_down
} else := object.get(_spec, "replicas", 1)

_scaled(written) := replicas.range(autoscalers, written) if {
	autoscalers := _index.autoscalers[concat("/", [input._audit.type, workload.item.name])]
} else := [written, written]

# The extra pods of a rolling update, when there are n.
surge(n) := max(array.concat([_rolling_surge(n)], [step.pods | some step in _steps(n)])) if {
	input._audit.type == "argoproj.io/Rollout"
} else := _rolling_surge(n)

_rolling_surge(n) := rolling.maxSurge if {
	# A part without replicas can stand for a pod that runs only during a rollout.
	n == 0
	is_part
	is_number(rolling.maxSurge)
	not daemon.per_node
} else := min([n, kube.scale(rolling.maxSurge, n, true)]) if {
	rolling
} else := 0

_steps(n) := rollout_steps.extra_pods(_spec.strategy, n, _rolling_surge(n)) if {
	rolling
} else := []

# The update strategy with its defaults. Undefined if it never adds a pod.
rolling := _rolling if not workload.strategy_unknown

_rolling := object.union({"maxSurge": "25%", "maxUnavailable": "25%"}, _rolling_update("strategy")) if {
	input._audit.type == "apps/Deployment"
	not _spec.strategy.type == "Recreate"
}

# A DaemonSet that surges takes no pod down first.
_rolling := {"maxSurge": _daemon_surge, "maxUnavailable": 0} if {
	daemon.per_node
	not is_part
	not _spec.updateStrategy.type == "OnDelete"
}

_rolling := object.union_n([{"maxSurge": 0, "maxUnavailable": "20%"}, strategy, _rolling_update("updateStrategy")]) if {
	input._audit.type == "apps.kruise.io/CloneSet"
	strategy := object.get(_spec, "updateStrategy", {})
}

_rolling := _rollout(object.get(_spec, "strategy", {})) if input._audit.type == "argoproj.io/Rollout"

_rolling := {"maxSurge": _spec.surge, "maxUnavailable": object.get(_spec, "unavailable", 1)} if is_part

_daemon_surge := object.get(_spec.updateStrategy.rollingUpdate, "maxSurge", 1) if {
	update_strategy.surges_by_default
} else := _spec.updateStrategy.rollingUpdate.maxSurge

_rolling_update(field) := object.get(_spec, [field, "rollingUpdate"], {})

# Blue-green and traffic-routed rollouts bring up a whole second set.
_rollout(strategy) := {"maxSurge": "100%", "maxUnavailable": 0, "whole_set": true} if {
	strategy.blueGreen
} else := object.union(strategy.canary, {"maxSurge": "100%", "maxUnavailable": 0, "whole_set": true}) if {
	strategy.canary.trafficRouting
} else := object.union({"maxSurge": "25%", "maxUnavailable": "25%"}, object.get(strategy, "canary", {}))

# [{"pods", "purpose"}]: the extra pods that must be admitted for a rollout to go on, in the order that it needs them.
# Those that a larger maxUnavailable would spare it are `avoidable`.
headroom_needed := array.concat(
	[{"pods": _first_step, "purpose": "before an old pod may stop", "avoidable": _takes_max_unavailable} |
		kube.scale(rolling.maxUnavailable, pods.total, false) == 0
		_rolling_surge(pods.total) > 0
		pods.total > 0
		not rolling.dynamicStableScale
	],
	[step |
		input._audit.type == "argoproj.io/Rollout"
		not rolling.dynamicStableScale
		some step in _steps(pods.total)
	],
)

default _takes_max_unavailable := true

_takes_max_unavailable := false if rolling.whole_set

_first_step := pods.total if {
	rolling.whole_set
} else := 1

# Admission checks are made for a workload that can have a pod.
judged if pods.ceiling > 0

judged if daemon.per_node

judged if jobs.run_to_come

judged if {
	is_part
	pods.total + pods.peak > 0
}

# The workload has no pod in the total, but will ask for one: on a schedule, under load, or on a Node that is not known.
default idle := false

idle if {
	pods.total == 0
	pods.ceiling > 0
}

idle if jobs.run_to_come

idle if {
	daemon.per_node
	not nodes.are_known
}
