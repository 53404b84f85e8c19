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
	_may_differ(name)
	some i in _verdicts[name].undecided
])

# The namespaces of the quota at a position of the index, sorted.
members(i) := object.get(_selected, $"{i}", [])

# Why that quota's sums hold only a part, besides the reasons that its namespaces' rows give.
gaps(i) := array.flatten([
	[_unreadable(_index.quotas[i], _manifests[name]) | some name in undecided],
	[_missing(_index.quotas[i], absent) | absent != []],
	[each | some each in _unseen; _is_in_no_row(each, members(i))],
]) if {
	undecided := object.get(_undecided, $"{i}", [])
	absent := [name | some name in undecided; not _manifests[name]]
}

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

_has_row(names) if {
	some name in names
	facts[name]
}

# A namespace that merely has no Namespace has no labels or annotations either.
_may_differ(name) if _manifests[name]

_may_differ(name) if _hidden_by[name]

# By namespace: the first gap that its Namespace may be in.
_hidden_by[name] := hiding[0] if {
	some name in (_names - object.keys(_manifests))
	hiding := [each | some each in _hiding; _may_hide(each, name)]
}

_hiding := [each | some each in _unseen; not each.reason in {"evaluation-failed", "refused", "unseen-values"}]

_may_hide(each, name) if each.namespace in {"", name}

# One build often holds the Namespaces of many others.
_may_hide(each, _) if each.reason == "build-failed"

_unreadable(quota, item) := gap.new("unresolved-value", item, view.at(item, ["metadata"]), message) if {
	message := $`{quota.title} may select namespace "{item.name}", as a label or annotation that it reads is not known`
}

# The first stands for all, since one failed build can put every namespace in doubt for every quota.
_missing(quota, names) := object.union(cause, {"message": message}) if {
	cause := _hidden_by[names[0]]
	others := concat("", [$" and {count(names) - 1} more" | count(names) > 1])
	message := $`{quota.title} may select namespace "{names[0]}"{others}, whose Namespace may be missing: {cause.message}`
}
