# METADATA
# title: A container, pod or claim is outside the bounds of a LimitRange
# description: >-
#   Admission refuses a container, pod or claim that breaks the min, max or maxLimitRequestRatio of a LimitRange in
#   its namespace.
# custom:
#   level: error
#   rests_on_sizes: true
#   help: Bring the value within the bounds, or change the LimitRange.
#   kinds: [workload]
#   needs: [LimitRange]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
#     ---
#     apiVersion: v1
#     kind: LimitRange
#     metadata: {name: bounds}
#     spec: {limits: [{type: Container, min: {cpu: 600m}}]}
package audit.rules.quota.limit_range

import data.audit.core.place
import data.audit.core.pod.effective
import data.audit.core.pod.own
import data.audit.core.pod.validity
import data.audit.core.pod.workload
import data.audit.core.quota.bounds
import data.audit.core.quota.counts
import data.audit.core.quota.implied
import data.audit.core.view

_judged if {
	input._audit.local.quota.limit_ranges != []
	counts.judged
	validity.valid
}

_finding(at, what, breach) := {
	"at": at,
	"subject": breach.subject,
	"message": $"{what} {breach.text}",
	"related": breach.related,
}

# An injected container is sidecar/limit-range-violation's.
object_findings contains _finding(effective.quantity_at(c, breach.kind, breach.name), what, breach) if {
	_judged
	some c in effective.containers
	not c.sidecar
	some breach in bounds.breaches("Container", c)
	what := $`container "{c.name}" of {input._audit.label}`
}

object_findings contains _finding(at, $"a pod of {input._audit.label}", breach) if {
	_judged
	sizes := kube.pod_resources(effective.containers, _pod_level, {})
	some breach in bounds.breaches("Pod", sizes)
	not breach.name in effective.unknown
	_is_sure(breach, sizes)
	at := workload.at(_pod_path(breach))
}

object_findings contains _finding(place.below(each.at, _size), $"a claim of {input._audit.label}", breach) if {
	_judged
	some each in implied.volume_claims
	some breach in bounds.claim_breaches(each.claim)
}

namespace_findings contains _finding(view.at(item, _size), item.label, breach) if {
	some item in input._audit.local.quota.volume_claims
	some breach in bounds.claim_breaches(item)
}

_is_sure(_, _) if not own.lacks_assumed

# More containers can mend any other breach.
_is_sure(breach, sizes) if {
	breach.bound == "max"
	sizes[breach.kind][breach.name]
}

# For huge pages an item of type Pod judges the containers' sum, whatever the pod itself sets.
# https://github.com/kubernetes/kubernetes/blob/v1.34.3/plugin/pkg/admission/limitranger/admission.go#L677
_pod_level := {kind: object.filter(sizes, ["cpu", "memory"]) | some kind, sizes in effective.pod_level}

_pod_path(breach) := ["spec", "containers"] if {
	startswith(breach.name, "hugepages-")
} else := ["spec", "resources", breach.kind, breach.name]

_size := ["spec", "resources", "requests", "storage"]
