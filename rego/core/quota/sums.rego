# METADATA
# description: The namespace's three figures, and those of each quota against its limits.
package audit.core.quota.sums

import data.audit.core.quota.hooks
import data.audit.core.quota.objects
import data.audit.core.quota.scopes

# Each workload, claim and Service that is charged, with its `charges` and its `row` among the contributors.
sources := sources_for(_unscoped)

sources_for(quota) := array.flatten([[fact | some fact in _workloads; fact.row], hooks.sources(quota), objects.sources])

_unscoped := {"scopes": []}

# What a Helm hook is charged depends on the quota's scope, so those are kept apart.
_workloads := [fact | some fact in input.facts.quota; not hooks.is_queued(fact)]

_charges_of(facts) := [charge | some fact in facts; some charge in array.concat(fact.charges, fact.implied)]

_charges := array.flatten([
	_charges_of(_workloads),
	[source.charges[0] | some source in objects.sources],
	objects.counted,
])

add_up(charges, figure) := amounts.weighted_sum([[charge.counts[figure], charge.each] | some charge in charges])

# Most charges are the same in every figure, and are added up once.
_figures(charges) := {figure: amounts.sum([steady, add_up(varying, figure)]) |
	some figure in ["total", "ceiling", "peak"]
} if {
	steady := add_up([charge | some charge in charges; _is_steady(charge.counts)], "total")
	varying := [charge | some charge in charges; not _is_steady(charge.counts)]
}

_is_steady(counts) if {
	counts.total == counts.ceiling
	counts.total == counts.peak
}

figures := _figures(array.concat(_charges, _charges_of(hooks.sources(_unscoped))))

# Charges that no scope can tell apart are added up once, however many quotas there are.
_classes := [{"example": alike[0], "figures": _figures(alike)} |
	some alike in pairs.group([[scopes.class(charge), charge] | some charge in _charges])
]

# Every quota is judged on its own, over the charges in its scope.
_seen_by(quota) := figures if {
	quota.scopes == []
} else := {figure: amounts.sum([each[figure] | some each in seen]) | some figure in object.keys(figures)} if {
	of_hooks := _figures([charge | some charge in _charges_of(hooks.sources(quota)); scopes.sees(quota, charge)])
	seen := array.concat([class.figures | some class in _classes; scopes.sees(quota, class.example)], [of_hooks])
}

_all := [{"quota": quota, "usage": [_usage(quota, limit, seen) | some limit in quota.limits]} |
	some quota in input._audit.local.quota.quotas
	seen := _seen_by(quota)
]

quotas := [each | some each in _all; not each.quota.shared]

# The namespace's part of each cluster quota, which only the target phase can judge.
shared := [each | some each in _all; each.quota.shared]

_usage(quota, limit, seen) := {
	"quota": quota,
	"key": limit.key,
	"written": limit.written,
	"at": limit.at,
	"hard": limit.hard,
	"total": object.get(seen.total, limit.key, "0"),
	"ceiling": object.get(seen.ceiling, limit.key, "0"),
	"peak": object.get(seen.peak, limit.key, "0"),
}

usage := [use | some each in quotas; some use in each.usage]
