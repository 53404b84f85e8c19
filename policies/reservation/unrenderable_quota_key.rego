# METADATA
# title: Quota key breaks the tenant's release
# description: >-
#   The tenant chart also turns resourceQuotas into a ResourceQuota, and puts requests. and limits. before any key
#   that it does not know. Kubernetes rejects the result, so the release fails. The key still counts as a budget
#   here.
# custom:
#   level: warning
#   needs: [application]
#   help: Use a plain key such as cpu, memory or storage, an object count, or a name with a slash.
#   example: |
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: Tenant
#     metadata: {name: acme, namespace: tenant-root}
#     spec: {resourceQuotas: {requests.storage: 10Gi}}
package audit.rules.reservation.unrenderable_quota_key

import data.audit.core.place

target_findings contains {"at": place.key(entry.at), "message": message} if {
	some [label, entry] in input._audit.cluster.reservation.quota_entries
	not entry.written in rendered
	not contains(entry.written, "/")
	key := entry.written
	message := $`the chart renders the quota key "{key}" of {label} as "limits.{key}", which Kubernetes rejects`
}

rendered := {
	"configmaps", "cpu", "ephemeral-storage", "memory", "persistentvolumeclaims", "pods", "replicationcontrollers",
	"resourcequotas", "secrets", "services", "services.loadbalancers", "services.nodeports", "storage",
}
