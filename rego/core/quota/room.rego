# METADATA
# description: The room that rollouts need in a quota, beyond the total.
package audit.core.quota.room

import data.audit.core.quota.scopes

# What one more pod of a workload adds to a quota's key.
per_pod(use, fact) := quantity.sum([charge.each[use.key] |
	some charge in fact.charges
	scopes.sees(use.quota, charge)
])

# The usage, with `rooms` on each key in which a rollout could stall: the two largest, as {"resource", "amount"}.
# With the second, advice on the workload that needs most still knows what the others need.
added(usage, facts) := [_with_rooms(use, facts) | some use in usage]

_with_rooms(use, facts) := object.union(use, {"rooms": _two_largest(rooms)}) if {
	quantity.compare(use.peak, use.hard) >= 0
	rooms := [{"resource": fact.row.resource, "amount": _needed(use, fact, rollout)} |
		some fact in facts
		some rollout in fact.rollout
	]
} else := use

_two_largest(rooms) := [rooms[i] | some i in array.slice(quantity.rank([room.amount | some room in rooms]), 0, 2)]

_needed(use, _, rollout) := "1" if {
	use.key == rollout.revision_key
	use.quota.scopes == []
}

_needed(use, fact, rollout) := quantity.mul(per_pod(use, fact), pods) if {
	not use.key == rollout.revision_key
	pods := max([headroom.pods | some headroom in rollout.headroom])
}
