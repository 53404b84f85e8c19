# METADATA
# title: A container lacks a value that a quota requires
# description: >-
#   When a quota limits cpu or memory requests or limits, every container and init container of a pod in its scope
#   must set that value, or the pod is refused.
# custom:
#   level: error
#   help: Set the value on the container, or give the namespace a LimitRange with defaults.
#   kinds: [workload]
#   needs: [ResourceQuota]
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

import data.audit.core.place
import data.audit.core.pod.container
import data.audit.core.pod.effective
import data.audit.core.pod.own
import data.audit.core.pod.validity
import data.audit.core.quota.counts
import data.audit.core.quota.scopes
import data.audit.core.quota.traits

object_findings contains {"at": place.below(effective.at(c), ["resources"]), "subject": c.name, "message": message} if {
	_required != []
	some c in effective.containers
	missing := {[quota.name, key] | some [quota, kind, name, key] in _required; not c[kind][name]}
	missing != set()

	# After the loop, which finds nothing in most workloads.
	# regal ignore:non-loop-expression
	_judged
	message := concat("", [
		$`the pods of {input._audit.label} will be refused: container "{c.name}" has no `,
		$`{concat(", ", {pair[1] | some pair in missing})}, which quota "{min(missing)[0]}" requires`,
	])
}

_required := [[quota, kind, name, concat(".", [kind, name])] |
	some quota in input._audit.local.quota.quotas
	scopes.sees(quota, {"pod": traits.of_pod})
	some kind, names in quota.required
	some name in names
	not container.default_unknown(kind, name)
]

_judged if {
	# Any pod-level resource exempts the pod.
	own.pod_level == own.none
	counts.judged
	validity.valid
}
