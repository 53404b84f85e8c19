# METADATA
# description: >-
#   Helm runs the Jobs and Pods among a release's hooks one at a time, so under each key only the costliest is charged.
#   What outlasts a finished pod is charged to them all: the Job, the Pod as an object, and its volume claims.
package audit.core.quota.hooks

import data.audit.core.quota.scopes

is_queued(fact) if fact.hook_queue != ""

# The hooks of each release, by name, so that the order of the input does not decide between equals.
_queues := pairs.group([[fact.hook_queue, fact] | some [_, fact] in sort(_named)])

_named := [[fact.row.resource, fact] | some fact in input.facts.quota; is_queued(fact)]

# The facts of the hooks, less what a costlier hook in the quota's scope hides.
sources(quota) := [_without(hook, hidden) |
	some queue in _queues
	costliest := _costliest(queue, quota)
	some position, hook in queue
	hidden := {key | some key, other in costliest; other != position}
]

# By key: the position in the queue of the hook that is charged.
_costliest(queue, quota) := {key: quantity.rank([_running(hook, key, quota) | some hook in queue])[0] |
	keys := {key | some hook in queue; some key, _ in hook.row.pod}
	some key in (keys - {"count/pods"})
}

# What a hook's pods take of one key while they run.
_running(hook, key, quota) := quantity.sum([quantity.mul(charge.each[key], charge.counts.total) |
	some charge in hook.charges
	scopes.sees(quota, charge)
])

_without(hook, keys) := object.union(object.remove(hook, ["charges", "row"]), {
	"charges": [_less(charge, "each", keys) | some charge in hook.charges],
	"row": _less(_less(hook.row, "total", keys), "sidecars", keys),
})

# object.union merges nested objects, so the field has to go before it can come back smaller.
_less(holder, field, keys) := object.union(object.remove(holder, [field]), {field: object.remove(holder[field], keys)})
