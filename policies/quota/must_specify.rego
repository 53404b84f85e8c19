# METADATA
# title: A container lacks a value that a quota requires
# description: >-
#   When a quota limits cpu or memory requests or limits, every container and init container of a pod in its scope
#   must set that value, or the pod is refused.
# custom:
#   level: error
#   rests_on_sizes: true
#   help: Set the value on the container, or give the namespace a LimitRange with defaults.
#   kinds: [workload]
#   needs: [quota]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
#     ---
#     {apiVersion: v1, kind: ResourceQuota, metadata: {name: compute}, spec: {hard: {requests.memory: 1Gi}}}
package audit.rules.quota.must_specify

import data.audit.core.pod.container
import data.audit.core.pod.effective
import data.audit.core.pod.own
import data.audit.core.pod.validity
import data.audit.core.pod.wording
import data.audit.core.quota.counts
import data.audit.core.quota.scopes
import data.audit.core.quota.traits

object_findings contains {"at": at, "subject": c.name, "message": message, "help": help} if {
	_required != []
	some c in effective.containers
	missing := {[key, quota] | some [quota, kind, name, key] in _required; _lacks(c, kind, name)}
	missing != set()

	# After the loop, which finds nothing in most workloads.
	# regal ignore:non-loop-expression
	_judged
	at := effective.field_at(c, "resources")
	help := wording.help(c, {split(key, ".") | some [key, _] in missing})
	message := concat("", [
		$`the pods of {input._audit.label} will be refused: container "{c.name}" has no `,
		$`{concat(", ", {pair[0] | some pair in missing})}, which {_require({pair[1] | some pair in missing})}`,
	])
}

_lacks(c, kind, name) if {
	not c[kind][name]
	not c.unknown[kind][name]
}

_require(titles) := $"{min(titles)} requires" if {
	count(titles) == 1
} else := $`{concat(" and ", titles)} require`

_required := [value |
	some requirement in input._audit.local.quota.requirements
	scopes.sees(requirement, {"pod": traits.of_pod})
	some value in requirement.values
	not container.default_unknown(value[1], value[2])
]

_judged if {
	# Any pod-level resource exempts the pod.
	not own.has_pod_level
	counts.judged
	validity.valid
}
