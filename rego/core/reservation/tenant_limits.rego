# METADATA
# description: The LimitRange that Cozystack's tenant chart puts in the namespace of a Tenant with resourceQuotas.
# custom:
#   needs: [application]
package audit.core.reservation.tenant_limits

_name := "tenant-range-limits"

# Its one item, in the form of a view's, with `at` the Tenant's resourceQuotas. Undefined if the inputs hold it.
# https://github.com/cozystack/cozystack/blob/3c780acd417f/packages/apps/tenant/templates/quota.yaml
implied := {
	"label": $"LimitRange/{input._audit.namespace}/{_name} of {owner.tenant}",
	"at": owner.at,
	"item": {
		"type": "Container",
		"default": {"cpu": "250m", "memory": "128Mi", "ephemeral-storage": "2Gi"},
		"defaultRequest": {"cpu": "25m", "memory": "128Mi", "ephemeral-storage": "50Mi"},
		"min": {},
		"max": {},
		"maxLimitRequestRatio": {},
	},
} if {
	owner := input._audit.cluster.reservation.bounded[input._audit.namespace]
	not inventory.has("LimitRange", input._audit.namespace, _name)
}
