# METADATA
# description: >-
#   What a user's Reservation reserves is held against no quota, although the pods that it stands for will be. So it
#   leaves the namespace incomplete where a quota limits the same thing.
# custom:
#   needs: [audit.k8s.local/Reservation]
package audit.core.quota.declared

import data.audit.core.quota.gap
import data.audit.core.quota.keys
import data.audit.core.reservation.cozystack
import data.audit.core.view

gaps contains object.union(gap.new("pod-making-kind", item, view.at(item, ["kind"]), message), {"help": _help}) if {
	some application in input.facts.reservation
	not startswith(application.type, cozystack.type_of(""))
	unseen := [$"{amount} of {key}" |
		some key, amount in application.outcome.amounts
		_quota_keys(key) & _limited != set()
	]
	unseen != []
	item := shape.read(application.values.object)
	message := $`{item.label} reserves {concat(", ", unseen)} by a Reservation, which is not held against a quota`
}

_help := "The pods that it stands for will be charged to the quota, so leave that much room in it."

_limited contains limit.key if {
	some quota in input._audit.local.quota.quotas
	some limit in quota.limits
}

# The keys of a quota that a Reservation's key stands for.
_quota_keys(key) := {canonical |
	some spelling in [key, $"requests.{key}", $"limits.{key}"]
	canonical := keys.canonical(spelling)
}
