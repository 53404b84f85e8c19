# METADATA
# description: The room that rollouts need in a quota, beyond the total.
package audit.core.quota.room

import data.audit.core.quota.scopes

# One quota's usage, with `rooms` on each key in which a rollout could stall: the two largest, each {"resource",
# "amount"}. With the second, advice on the workload that needs most still knows what the others need.
added(usage, facts) := [_with_rooms(use, needs) | some use in usage] if {
	tight := [use | some use in usage; _is_tight(use)]
	quota := tight[0].quota
	needs := [{"resource": fact.row.resource, "amounts": _needed(quota, fact, rollout)} |
		some fact in facts
		some rollout in fact.rollout
	]
} else := usage

_is_tight(use) if quantity.compare(use.peak, use.hard) >= 0

_with_rooms(use, needs) := object.union(use, {"rooms": _two_largest(rooms)}) if {
	_is_tight(use)
	rooms := [{"resource": need.resource, "amount": need.amounts[use.key]} | some need in needs]
} else := use

_two_largest(rooms) := [rooms[i] | some i in array.slice(quantity.rank([room.amount | some room in rooms]), 0, 2)]

# The extra pods, and the ReplicaSet or ControllerRevision that every update makes.
_needed(quota, fact, rollout) := amounts.weighted_sum(array.concat(
	[[pods, charge.each] |
		pods := max([headroom.pods | some headroom in rollout.headroom])
		some charge in fact.charges
		scopes.sees(quota, charge)
	],
	[[1, {rollout.revision_key: "1"}] | quota.scopes == []],
))
