# METADATA
# title: A namespace reserves more than its quota allows
# description: >-
#   Quota is charged when a pod is created. The manifests apply cleanly, and then the pods beyond the quota are
#   refused, which shows only as a FailedCreate event. It also fires for a workload that has no pod in the total,
#   such as a CronJob, if one of its pods alone is over the quota. A ClusterResourceQuota is held against the sum of
#   the namespaces that it selects.
# custom:
#   level: error
#   rests_on_sizes: true
#   figure: total
#   help: Lower replicas or requests, or raise the quota.
#   needs: [quota]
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

namespace_findings contains finding if some finding in _found

target_findings contains finding if some finding in _found

_found contains overrun.finding(use, "total", "") if {
	some use in overrun.tight
	overrun.over(use, "total")
}

_found contains overrun.single_pod(use, overrun.too_large(use)) if {
	some use in overrun.usage
	overrun.too_large(use)
}
