# METADATA
# description: Which of the things that expansion left out of a namespace make its figures incomplete.
# custom:
#   needs: [graph]
package audit.core.graph.expansion

import data.audit.core.quota.gap
import data.audit.core.quota.keys
import data.audit.core.quota.owners

gaps contains _gap(each) if {
	some each in kro.gaps(input.name)
	_matters(each)
}

_gap(each) := gap.reported(each.reason, each, each.at, each.message) if {
	each.reported
} else := gap.new(each.reason, each, each.at, each.message)

# An instance, a Graph or a kind that is itself unknown could hold anything.
_matters(each) if each.type == ""

_matters(each) if each.type in _costly

_matters(each) if each.type in data.audit.catalog.quota.pod_makers

_matters(each) if startswith(each.type, "apps.cozystack.io/")

_matters(each) if input._audit.cluster.reservation.kinds[each.type]

# Any other object matters only where a quota counts its kind.
_matters(each) if keys.canonical($"count/{each.counted_as}") in _limited

_matters(each) if {
	each.type == "Service"
	some key in _limited
	startswith(key, "services.")
}

_costly := owners.modelled | {
	"apps.kruise.io/AdvancedCronJob", "apps.kruise.io/BroadcastJob", "apps.kruise.io/UnitedDeployment",
	"PersistentVolumeClaim", "resource.k8s.io/ResourceClaim", "helm.toolkit.fluxcd.io/HelmRelease",
}

_limited contains limit.key if {
	some quota in input._audit.local.quota.quotas
	some limit in quota.limits
}
