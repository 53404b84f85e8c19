# METADATA
# description: OpenShift's ClusterResourceQuotas, as its API server would take or reject them.
# custom:
#   needs: [quota.openshift.io/ClusterResourceQuota]
package audit.core.cluster_quota.quotas

import data.audit.core.pod.container
import data.audit.core.quota.specs
import data.audit.core.view

_all := [_with_unknown_keys(item) | some item in shape.all("quota.openshift.io/ClusterResourceQuota")]

# By the quota's id: a set of {"at", "text"}.
faults := {item.id: found | some item in _all; found := specs.faults(item) | _selector_faults(item); found != set()}

# The views of those that are accepted. Their problems are values that are not known yet.
items := specs.by_name([item | some item in _all; not faults[item.id]])

accepted := [specs.accept(item) | some item in items]

# In the order of items. One that is not known is null, and selects nothing.
selectors := [_selector(item) | some item in items]

_selector(item) := null if {
	_selector_unread(item)
} else := item.spec.selector

_selector_unread(item) if {
	some problem in item.problems
	array.slice(problem.path, 0, 2) in {["spec"], ["spec", "selector"]}
}

# A shape checks the values of a mapping, and a key may be a placeholder too.
_with_unknown_keys(item) := object.union(item, {"problems": array.concat(item.problems, unknown)}) if {
	unknown := [object.union(view.invalid(array.concat(path, [key]), $`"{key}"`, ""), {"code": "placeholder"}) |
		some path in [["spec", "selector", "labels", "matchLabels"], ["spec", "selector", "annotations"]]
		some key, _ in object.get(item, path, {})
		view.not_known_yet(key)
	]
}

# https://github.com/openshift/openshift-apiserver/blob/56aa2d96e/pkg/quota/apis/quota/validation/validation.go
_selector_faults(item) := {{"at": view.at(item, array.concat(["spec", "selector"], path)), "text": text} |
	not _selector_unread(item)
	some [path, text] in _refusals(item.spec.selector)
}

_refusals(written) := array.flatten([
	[[[], "spec.selector has neither labels nor annotations, but must restrict the namespaces"] |
		not written.labels
		written.annotations == {}
	],
	[[["labels"], "spec.selector.labels is empty, but must restrict the namespaces"] |
		count(written.labels.matchLabels) + count(written.labels.matchExpressions) == 0
	],
	[[["labels"], $"spec.selector.labels is not valid: {why}"] | why := selector.error(written.labels)],
	[[["annotations", key], $`"{key}" is not a valid name for an annotation`] |
		some key, _ in written.annotations
		not container.qualified(lower(key))
	],
])
