# METADATA
# title: Sub-tenants' budgets exceed their parent's
# description: >-
#   A sub-tenant's quota is carved out of the nearest budget above it, whether or not it is used. Here the
#   carve-outs alone are more than that budget.
# custom:
#   level: error
#   figure: carved
#   needs: [application]
#   help: Lower the quotas of the sub-tenants, or raise this one.
#   example: |
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: Tenant
#     metadata: {name: acme, namespace: tenant-root}
#     spec: {resourceQuotas: {cpu: 8}}
#     ---
#     apiVersion: apps.cozystack.io/v1alpha1
#     kind: Tenant
#     metadata: {name: dev, namespace: tenant-acme}
#     spec: {resourceQuotas: {cpu: 9}}
package audit.rules.reservation.overcommitted

import data.audit.core.reservation.pools

target_findings contains finding if {
	some overrun in pools.overruns
	overrun.overcommitted
	figures := overrun.figures
	finding := {
		"at": overrun.at,
		"message": concat("", [
			$"the sub-tenants of {figures.namespace} carve out {overrun.carved} of {figures.key}, ",
			$"more than its budget of {figures.limit} ({overrun.qualifier}{overrun.reserved} is also reserved)",
		]),
		"subject": figures.key,
		"label": sprintf("%s carved out", [overrun.carved]),
		"help": sprintf("lower the sub-tenants' quotas, or raise %s to at least %s", [figures.key, figures.used]),
		"overrun": figures,
		"related": pools.related(figures.shares),
		"always": true,
	}
}
