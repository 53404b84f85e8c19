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

# The gaps of the LimitRanges that may or may not be created. They matter only to a container that would take a default.
limit_ranges contains _gap(each) if {
	some each in kro.gaps(input.name)
	each.type == "LimitRange"
}

# What was left out could have been charged to a tenant's pool.
hides_applications if {
	some each in kro.gaps(input.name)
	_could_be_application(each.type)
}

_could_be_application("")

_could_be_application(type) if _is_application(type)

_gap(each) := gap.reported(each.reason, each, each.at, each.message) if {
	each.reported
} else := gap.new(each.reason, each, each.at, each.message)

# An instance, a Graph or a kind that is itself unknown could hold anything.
_matters(each) if each.type == ""

_matters(each) if each.type in _costly

_matters(each) if each.type in data.audit.catalog.quota.pod_makers.make_pods

_matters(each) if {
	some declaration in data.audit.catalog.operator.declarations
	each.type == $"{declaration.spec.group}/{declaration.spec.kind}"
}

_matters(each) if _is_application(each.type)

# Any other object matters only where a quota counts its kind.
_matters(each) if keys.canonical($"count/{each.counted_as}") in _limited

_matters(each) if {
	each.type == "Service"
	some key in _limited
	startswith(key, "services.")
}

_is_application(type) if startswith(type, "apps.cozystack.io/")

_is_application(type) if input._audit.cluster.reservation.kinds[type]

_costly := owners.modelled | {
	"apps.kruise.io/AdvancedCronJob", "apps.kruise.io/BroadcastJob", "apps.kruise.io/UnitedDeployment",
	"PersistentVolumeClaim", "resource.k8s.io/ResourceClaim", "helm.toolkit.fluxcd.io/HelmRelease",
}

_limited contains limit.key if {
	some quota in input._audit.local.quota.quotas
	some limit in quota.limits
}
