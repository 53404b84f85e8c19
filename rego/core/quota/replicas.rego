# METADATA
# description: What autoscalers make of a number of replicas.
package audit.core.quota.replicas

# [total, ceiling]. With several autoscalers the largest figure counts.
range(autoscalers, written) := [max([r[0] | some r in ranges]), max([r[1] | some r in ranges])] if {
	ranges := [_autoscaled(autoscaler, written) | some autoscaler in autoscalers]
}

# The controller brings replicas into range without waiting for metrics. An HPA leaves a target at zero alone.
_autoscaled(autoscaler, 0) := [0, 0] if {
	autoscaler.off_at_zero
} else := [autoscaler.min, autoscaler.max]

_autoscaled(autoscaler, written) := [min([max([written, autoscaler.min]), autoscaler.max]), autoscaler.max] if {
	written > 0
}
