# METADATA
# description: The pods that the steps of an Argo Rollout run beside its replicas, which can be more than its surge.
# related_resources:
#   - https://github.com/argoproj/argo-rollouts/blob/9f8d111d8/utils/replicaset/canary.go
#   - https://github.com/argoproj/argo-rollouts/blob/9f8d111d8/rollout/experiment.go
package audit.core.quota.rollout_steps

# [{"pods", "purpose"}], at that number of replicas and with that maxSurge.
extra_pods(strategy, replicas, surge) := array.concat(
	[{"pods": strategy.blueGreen.previewReplicaCount, "purpose": "for its preview"} | replicas > 0],
	[{"pods": pods, "purpose": purpose} |
		some i, step in strategy.canary.steps
		so_far := array.slice(strategy.canary.steps, 0, i + 1)
		purpose := $"for step {count(so_far)}"
		pods := _canary_pods(strategy.canary, so_far, replicas, surge) + _experiment_pods(step)
		pods > 0
	],
)

_experiment_pods(step) := sum([object.get(template, "replicas", 1) | some template in step.experiment.templates])

# With traffic routing the stable set keeps all its pods. Without, the two sets share the replicas, or one more.
_canary_pods(canary, steps, replicas, _) := _routed_pods(canary, steps, replicas) if canary.trafficRouting

_canary_pods(canary, steps, replicas, surge) := _shared_extra(_latest(steps, "setWeight", 0), replicas, surge) if {
	not canary.trafficRouting
}

# A step's setting holds until another step changes it.
_latest(steps, field, otherwise) := settings[count(settings) - 1] if {
	settings := [step[field] | some step in steps]
} else := otherwise

_routed_pods(canary, steps, replicas) := _scale(steps).replicas if {
	_scale(steps).replicas
} else := _at_least_minimum(canary, ceil((weight * replicas) / full_weight), replicas) if {
	weight := object.get(_scale(steps), "weight", _latest(steps, "setWeight", 0))
	full_weight := max([1, object.get(canary.trafficRouting, "maxTrafficWeight", 100)])
}

_scale(steps) := scale if {
	scale := _latest(steps, "setCanaryScale", {})
	not scale.matchTrafficWeight
} else := {}

_at_least_minimum(canary, pods, replicas) := max([pods, min([canary.minPodsPerReplicaSet, replicas])]) if {
	pods > 0
} else := pods

# One pod more is used if that comes strictly closer to the weight than the replicas alone can.
_shared_extra(weight, replicas, surge) := 1 if {
	surge > 0
	weight > 0
	weight < 100
	some canaries in _candidates(weight, replicas, replicas + 1)
	every rival in _candidates(weight, replicas, replicas) {
		_miss(weight, canaries, replicas + 1) * replicas < _miss(weight, rival, replicas) * (replicas + 1)
	}
} else := 0

# The sizes of the canary that are tried for a total. Neither set may be empty, and an exact half rounds up.
_candidates(weight, replicas, total) := array.concat(
	[up | up := ceil((replicas * weight) / 100); up < total],
	[down | down := floor((replicas * weight) / 100); down > 0; (total * weight) % 100 != 50],
)

# The distance from the weight, times the total, which keeps it a whole number.
_miss(weight, canaries, total) := abs((canaries * 100) - (weight * total))
