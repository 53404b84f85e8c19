# METADATA
# title: Tenant reserves something that its budget leaves unlimited
# description: >-
#   A key that a budget omits is unlimited. A sub-tenant with its own budget thereby escapes the limit of the tenant
#   above, and a limit on cpu or memory does not cover dedicated cores, hugepages or overcommitted memory.
# custom:
#   level: warning
#   needs: [application]
#   help: Add the key to the tenant's resourceQuotas.
#   example: |
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: Tenant
#     metadata: {name: root, namespace: tenant-root}
#     spec: {resourceQuotas: {cpu: 64, storage: 1Ti}}
#     ---
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: Tenant
#     metadata: {name: acme, namespace: tenant-root}
#     spec: {resourceQuotas: {cpu: 8}}
#     ---
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: VMDisk
#     metadata: {name: data, namespace: tenant-acme}
#     spec: {storage: 2Ti}
#     ---
#     apiVersion: cozystack.io/v1alpha1
#     kind: ApplicationDefinition
#     metadata: {name: vmdisk}
#     spec: {application: {kind: VMDisk}}
package audit.rules.reservation.unbounded_key

import data.audit.core.reservation.pools

target_findings contains finding if {
	some root, pool in pools.all
	some key, amount in pool.reserved
	not pool.tenant.budget[key]
	why := reason(root, key)
	finding := {
		"at": pool.tenant.at,
		"message": $"the pool of {root} reserves {amount} of {key}, which its budget leaves unlimited although {why}",
		"subject": key,
	}
}

reason(root, key) := sprintf("%s bounds it", [bounding[0]]) if {
	bounding := [name | some name in pools.ancestors[root]; pools.bounded[name].budget[key]]
	bounding != []
} else := sprintf("it bounds %s", [plain]) if {
	plain := plain_class(key)
	pools.bounded[root].budget[plain]
}

plain_class("dedicated-cpu") := "cpu"

plain_class("overcommitted-memory") := "memory"

plain_class(key) := "memory" if startswith(key, "hugepages-")
