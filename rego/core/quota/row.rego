# METADATA
# description: The namespace's row of the reservations table.
package audit.core.quota.row

import data.audit.core.quota.gaps
import data.audit.core.quota.room
import data.audit.core.quota.scopes
import data.audit.core.quota.sums
import data.audit.core.reservation.sums as applications

summed := {
	"namespace": input.name,
	"complete": _gaps == [],
	"total": _figure("total"),
	"ceiling": _figure("ceiling"),
	"peak": _figure("peak"),
	"reserved": _reserved,
	"sidecars": amounts.weighted_sum([[source.row.pods.total, source.row.sidecars] | some source in sums.sources]),
	"quotas": [_quota(each) | some each in sums.quotas],
	"contributors": array.concat([source.row | some source in sums.sources], _declared),
	"incomplete": _gaps,
}

_gaps := [gap | some gap in gaps.found]

# A key that a quota limits is shown even at zero.
_limited := {use.key: "0" | some use in sums.usage}

_figure(name) := object.union(_limited, amounts.sum([sums.figures[name], _reserved]))

# What applications reserve is part of every figure, but is held against no quota.
default _reserved := {}

_reserved := applications.reserved

default _declared := []

_declared := applications.contributors

_quota(each) := {
	"name": each.quota.name,
	"scopes": scopes.described(each.quota),
	"sees": _sees(each.quota),
	"usage": room.added(each.usage, object.get(input.facts, "quota", [])),
	"location": {"object": each.quota.id},
}

_sees(quota) := [] if {
	quota.scopes == []
} else := sort({source.row.resource |
	some source in sums.sources_for(quota)
	some charge in source.charges
	scopes.sees(quota, charge)
})
