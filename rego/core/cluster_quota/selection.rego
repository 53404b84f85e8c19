# METADATA
# description: For the target phase, the namespaces that each cluster quota selects, and why there may be more.
# custom:
#   needs: [quota.openshift.io/ClusterResourceQuota]
package audit.core.cluster_quota.selection

import data.audit.core.quota.gap
import data.audit.core.view

_index := input._audit.cluster.cluster_quota

facts := {fact.namespace: fact | some fact in input.facts.cluster_quota}

_manifests := {item.name: item | some item in shape.all("Namespace")}

_names := (object.keys(facts) | object.keys(_manifests)) | {each.namespace | some each in _unseen; each.namespace != ""}

_verdicts := {name: selector.selecting(_index.selectors, name) | some name in _names}

_selected := pairs.group([[$"{i}", name] | some name in sort(_names); some i in _verdicts[name].selected])

_undecided := pairs.group([[$"{i}", name] |
	some name in sort(_names)
	_cause[name]
	some i in _verdicts[name].undecided
])

# The namespaces of the quota at a position of the index, sorted.
members(i) := object.get(_selected, $"{i}", [])

# Why that quota's sums hold only a part, besides the reasons that its namespaces' rows give.
gaps(i) := array.concat(
	[_doubt(_index.quotas[i], name, _cause[name]) | some name in object.get(_undecided, $"{i}", [])],
	[each | some each in _unseen; _is_in_no_row(each, members(i))],
)

_unseen := [each | some each in input._audit.gaps; each.reason != "generated-secrets"]

_is_in_no_row(each, names) if {
	each.namespace == ""
	not _has_row(names)
}

# Its namespace could not be evaluated.
_is_in_no_row(each, names) if {
	each.namespace in names
	not facts[each.namespace]
}

_has_row(names) if facts[names[_]]

# By namespace: why its labels or annotations may not be what the inputs show. One that merely has no Namespace has none.
_cause[name] := {"item": item} if some name, item in _manifests

_cause[name] := {"gap": hiding[0]} if {
	some name in (_names - object.keys(_manifests))
	hiding := [each | some each in _hiding; _may_hide(each, name)]
}

_hiding := [each | some each in _unseen; not each.reason in {"evaluation-failed", "refused", "unseen-values"}]

_may_hide(each, name) if each.namespace in {"", name}

# One build often holds the Namespaces of many others.
_may_hide(each, _) if each.reason == "build-failed"

_doubt(quota, name, cause) := gap.new("unresolved-value", cause.item, view.at(cause.item, ["metadata"]), message) if {
	message := $`{quota.title} may select namespace "{name}", as a label or annotation that it reads is not known`
} else := object.union(cause.gap, {"message": message}) if {
	message := $`{quota.title} may select namespace "{name}", whose Namespace may be missing: {cause.gap.message}`
}
