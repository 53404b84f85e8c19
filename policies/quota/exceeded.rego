# METADATA
# title: A namespace reserves more than its quota allows
# description: >-
#   Quota is charged when a pod is created. The manifests apply cleanly, and then the pods beyond the quota are
#   refused, which shows only as a FailedCreate event. It also fires for a workload that has no pod in the total,
#   such as a CronJob, if one of its pods alone is over the quota.
# custom:
#   level: error
#   rests_on_sizes: true
#   figure: total
#   help: Lower replicas or requests, or raise the quota.
#   needs: [ResourceQuota]
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       replicas: 3
#       template:
#         spec:
#           containers: [{name: app, image: web, resources: {requests: {cpu: 500m}}}]
#     ---
#     {apiVersion: v1, kind: ResourceQuota, metadata: {name: compute}, spec: {hard: {requests.cpu: 1}}}
package audit.rules.quota.exceeded

import data.audit.core.quota.overrun
import data.audit.core.quota.sums

namespace_findings contains overrun.finding(use, "total", "") if {
	some use in sums.tight
	overrun.over(use, "total")
}

namespace_findings contains overrun.single_pod(use, overrun.too_large(use)) if {
	some use in sums.usage
	overrun.too_large(use)
}
