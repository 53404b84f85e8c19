# METADATA
# title: Tenant reserves more than its budget
# description: >-
#   The applications in a tenant's pool, together with the budgets carved out for its sub-tenants, exceed its
#   resourceQuotas. The cluster evicts nothing: it refuses whichever growing write comes last.
# custom:
#   level: error
#   figure: pool
#   needs: [application]
#   help: Shrink or remove applications, lower the quotas of sub-tenants, or raise this quota.
#   example: |
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: Tenant
#     metadata: {name: acme, namespace: tenant-root}
#     spec: {resourceQuotas: {storage: 10Gi}}
#     ---
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: VMDisk
#     metadata: {name: data, namespace: tenant-acme}
#     spec: {storage: 11Gi}
#     ---
#     apiVersion: cozystack.io/v1alpha1
#     kind: ApplicationDefinition
#     metadata: {name: vmdisk}
#     spec: {application: {kind: VMDisk}}
package audit.rules.reservation.over_budget

import data.audit.core.reservation.pools

target_findings contains finding if {
	some overrun in pools.overruns
	not overrun.overcommitted
	figures := overrun.figures
	finding := {
		"at": overrun.at,
		"message": concat("", [
			$"the pool of {figures.namespace} needs {overrun.qualifier}{figures.used} of {figures.key}, ",
			$"{figures.excess} over its budget of {figures.limit} ({overrun.reserved} reserved, {overrun.carved} carved out)",
		]),
		"subject": figures.key,
		"label": sprintf("%s%s needed", [overrun.qualifier, figures.used]),
		"help": $"free {figures.excess} of {figures.key}, or raise the budget to at least {figures.used}",
		"overrun": figures,
		"related": pools.related(figures.shares),
		"always": true,
	}
}
