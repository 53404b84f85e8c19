# METADATA
# description: For the target phase, each cluster quota's figures over the namespaces that it selects.
# custom:
#   needs: [quota.openshift.io/ClusterResourceQuota]
package audit.core.cluster_quota.sums

import data.audit.core.cluster_quota.selection
import data.audit.core.quota.breakdown
import data.audit.core.quota.gap

_index := input._audit.cluster.cluster_quota

# [{"quota", "namespaces", "complete", "gaps", "usage", "rolling"}], where usage is as for a namespace's own quota.
quotas := [_sum(quota, selection.members(i), _gaps(i)) | some i, quota in _index.quotas]

_gaps(i) := array.concat([gap.of_problem(problem) | some problem in _index.problems[i]], selection.gaps(i))

_sum(quota, names, gaps) := object.union(whole, {
	"gaps": gaps,
	"usage": [object.union_n([whole, limit, _use(_uses(quota, j, names))]) | some j, limit in quota.limits],
	"rolling": [each | some name in names; some each in selection.facts[name].rolling],
}) if {
	incomplete := [name | some name in names; selection.facts[name].complete == false]
	whole := {"quota": quota, "namespaces": names, "complete": (count(gaps) + count(incomplete)) == 0}
}

_uses(quota, j, names) := array.concat(
	[usage[j] | some name in names; usage := selection.facts[name].usage[quota.id]],
	[_only_given |
		quota.limits[j].key in {"configmaps", "count/serviceaccounts"}
		quota.scopes == []
		some name in names
		not selection.facts[name]
	],
)

# What a namespace without objects is charged under the keys that count what the control plane adds.
_only_given := {
	"total": "1", "ceiling": "1", "peak": "1", "given": 1,
	"parts": {figure: {"largest": [], "count": 1} | some figure in _figures},
}

_figures := ["total", "ceiling", "peak"]

_use(uses) := object.union({figure: quantity.sum([use[figure] | some use in uses]) | some figure in _figures}, {
	"given": sum([use.given | some use in uses]),
	"parts": {figure: _parts([use.parts[figure] | some use in uses]) | some figure in _figures},
	"too_large": breakdown.largest([pod | some use in uses; some pod in use.too_large], 1),
})

# The largest of all are among the largest of each.
_parts(of_each) := {
	"largest": breakdown.largest([part | some parts in of_each; some part in parts.largest], breakdown.listed),
	"count": sum([parts.count | some parts in of_each]),
}
