# METADATA
# description: >-
#   What the workload adds to its namespace. A charge is `each`, taken as many times as `counts` says for each figure;
#   `pod` or `claim` holds what a scoped quota tells it by.
package audit.core.quota.charges

import data.audit.core.pod.container
import data.audit.core.pod.effective
import data.audit.core.pod.injectors
import data.audit.core.pod.resize
import data.audit.core.pod.validity
import data.audit.core.pod.workload
import data.audit.core.quota.counts
import data.audit.core.quota.implied
import data.audit.core.quota.owners
import data.audit.core.quota.traits

# A pod that admission would refuse is still counted: the figures are demand. One that cannot be priced is not.
counted if {
	counts.pods
	not unpriced
}

# A part that has no pods, such as a database that hibernates.
only_claims if {
	counts.claim_sets
	not workload.item.spec.template
}

unpriced if {
	validity.faults != []
	validity.unknown_names != set()
}

# Every resource has a quota key for its request, but only the ordinary ones have a key for the limit.
_quota_keys(resources) := object.union(
	{concat(".", ["requests", name]): amount | some name, amount in resources.requests; container.charged(name)},
	{concat(".", ["limits", name]): resources.limits[name] | some name in container.ordinary},
)

per_pod := object.union(_charged, {"pods": "1", "count/pods": "1"})

_charged := _quota_keys(resize.resources) if {
	workload.item.status
} else := _as_specified

_as_specified := _quota_keys(effective.resources)

# The part of that which injection adds.
sidecars := amounts.weighted_sum([[1, _as_specified], [-1, _quota_keys(without)]]) if {
	injectors.containers
	without := kube.pod_resources(injectors.kept, effective.pod_level_with(injectors.kept), effective.overhead)
} else := {}

# What grows with the number of pods.
of_pods := array.concat([{"counts": counts.pods, "each": per_pod, "pod": traits.of_pod}], implied.claim_charges) if {
	counted
} else := implied.claim_charges if {
	only_claims
} else := [{"counts": {"total": 1, "ceiling": 1, "peak": 1}, "each": {"count/pods": "1"}, "pod": traits.of_pod}] if {
	# A finished Pod, or one that cannot be priced, is still an object.
	input._audit.type == "Pod"
	not owners.stand_in(workload.item)
} else := []
