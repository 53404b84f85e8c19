# METADATA
# title: A quantity has a unit that is probably a mistake
# description: >-
#   The suffix m means thousandths, so 512m of memory is half a byte; and cpu with k, M, G or a binary suffix is
#   thousands or millions of cores. The cluster accepts both.
# custom:
#   level: warning
#   help: Write memory and storage with Mi or M, and cpu with m or no suffix.
#   kinds: [workload]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {memory: 512m}}}]
package audit.rules.quota.suspicious_quantity

import data.audit.core.pod.injectors
import data.audit.core.pod.workload
import data.audit.core.quota.cluster
import data.audit.core.view

object_findings contains _finding(odd) if {
	workload.item.oddities != []
	some odd in view.located(workload.item, workload.item.oddities)
}

namespace_findings contains _finding(odd) if some odd in input._audit.local.quota.oddities

target_findings contains _finding(odd) if some odd in cluster.oddities

target_findings contains _finding(odd) if {
	some item in injectors.configurations
	some odd in view.located(item, item.oddities)
}

_meaning := {"millibytes": "less than a kilobyte: m is thousandths of a byte", "huge-cpu": "thousands of cores or more"}

_finding(odd) := {"at": odd.at, "message": $"{odd.of.label}: {odd.field} is {odd.found}, which is {meaning}"} if {
	meaning := _meaning[odd.code]
	odd.path[0] != "status" # It only repeats the spec.
}
