# METADATA
# title: A tenant's pool has a sum that is only a lower bound
# description: >-
#   An application in the pool could not be evaluated and gets no finding of its own, because it is in a snapshot or
#   reads a value that only a live cluster knows. Fitting the budget here does not show that it fits in the cluster.
# custom:
#   level: warning
#   needs: [application]
#   help: Supply what is missing with --snapshot, or leave room for it in the budget.
#   example: |
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: Tenant
#     metadata: {name: acme, namespace: tenant-root}
#     spec: {resourceQuotas: {storage: 10Gi}}
#     ---
#     apiVersion: kro.run/v1alpha1
#     kind: Graph
#     metadata: {name: copy, namespace: tenant-acme}
#     spec:
#       nodes:
#         - id: source
#           ref: {apiVersion: v1, kind: ConfigMap, metadata: {name: sizes}}
#         - id: disk
#           template:
#             apiVersion: apps.cozystack.io/v1alpha1
#             kind: VMDisk
#             metadata: {name: data}
#             spec: {storage: "${source.data.size}"}
#     ---
#     apiVersion: cozystack.io/v1alpha1
#     kind: ApplicationDefinition
#     metadata: {name: vmdisk}
#     spec: {application: {kind: VMDisk}}
package audit.rules.reservation.incomplete

import data.audit.core.reservation.pools

target_findings contains finding if {
	some root, pool in pools.all
	gaps := sort([[gap.message, gap.location] | some member in pool.members; some gap in member.unreported])
	gaps != []
	finding := {
		"at": pool.tenant.at,
		"message": $"the sums of the pool of {root} are incomplete: {gaps[0][0]}{others(gaps)}",
		"related": [{"location": at, "message": why} | some [why, at] in array.slice(gaps, 0, pools.listed_shares)],
		"always": true,
	}
}

others(gaps) := $" (the first of {count(gaps)} applications left out)" if count(gaps) > 1

else := ""
