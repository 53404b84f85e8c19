# METADATA
# title: A key under resources is not one that Kubernetes knows
# description: >-
#   Keys are case-sensitive. A strict client such as kubectl apply is refused; for any other the key is dropped, and
#   the container gets none of what it says. It is counted as dropped.
# custom:
#   level: warning
#   help: Under resources, write requests, limits or claims.
#   kinds: [workload]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {Requests: {cpu: 500m}}}]
package audit.rules.quota.unknown_field

import data.audit.core.place
import data.audit.core.pod.workload
import data.audit.core.view

object_findings contains {"at": place.key(view.at(workload.item, odd.path)), "message": message} if {
	some odd in workload.item.oddities
	odd.code == "unknown-field"
	message := $"{input._audit.label}: {odd.field} is not a field, so it sets nothing{view.hint(odd)}"
}
