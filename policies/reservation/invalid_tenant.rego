# METADATA
# title: Tenant is invalid
# description: >-
#   Cozystack cannot create a tenant with this name, in this namespace or with this quota, so it bounds nothing.
# custom:
#   level: error
#   hides: limit
#   needs: [application]
#   help: >-
#     Name it with up to 46 lower-case letters and digits, put it in a tenant's namespace, and give quantities as
#     quotas.
#   example: |
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: Tenant
#     metadata: {name: my-team, namespace: tenant-root}
#     spec: {resourceQuotas: {cpu: 8}}
package audit.rules.reservation.invalid_tenant

target_findings contains finding if {
	some [label, problem] in input._audit.cluster.reservation.invalid_tenants
	finding := {"at": problem.at, "message": sprintf("%s is invalid, and bounds nothing: %s", [label, problem.detail])}
}
