# METADATA
# description: The namespace's PodDisruptionBudgets, each with the pods that it selects.
# related_resources:
#   - https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/controller/disruption/disruption.go
# custom:
#   needs: [policy/PodDisruptionBudget]
package audit.core.placement.budgets

import data.audit.core.placement.entries

# A drain moves pods to another node, so it takes two.
judged if input._audit.cluster.placement.nodes >= 2

items := input._audit.local.placement.budgets if judged

# The entries whose pods a drain evicts and that some budget selects.
guarded := [entry | judged; some entry in entries.listed; entry.budgets != []; entry.class in {"steady", "foreign"}]

# {"item", "pods", "ceiling", "daemons"}: the pods at today's counts and with each autoscaler at its maximum, and
# whether a DaemonSet's are counted beside them.
selecting := [{
	"item": items[i],
	"pods": sum([entry.pods | some entry in selected]),
	"ceiling": sum([object.get(entry, ["ceiling", "pods"], entry.pods) | some entry in selected]),
	"daemons": i in _with_daemons,
} |
	some key, selected in pairs.group([[$"{i}", entry] | some entry in guarded; some i in entry.budgets])
	i := to_number(key)
]

_with_daemons contains i if {
	some entry in entries.listed
	entry.class == "daemon"
	some i in entry.budgets
}
