# METADATA
# description: Which SidecarSets inject into the workload's pods.
# custom:
#   needs: [apps.kruise.io/SidecarSet]
package audit.core.sidecar.matching

import data.audit.core.pod.workload

_index := input._audit.cluster.sidecar

_local := input._audit.local.sidecar

# The indexes of the sets whose selector matches the labels of the pod template. The workload's own do not count.
by_labels := selector.matching(_index.selectors, workload.template.metadata.labels)

# The same, and for a workload that cannot be read those that may match once it can.
possible := by_labels if {
	workload.problems == []
} else := [i | some i, each in _index.sets; _may_match(each)] if {
	workload.problems != []
}

_may_match(each) if selector.matches(each.selector, workload.labels)

_may_match(_) if workload.labels_unknown

_may_match(each) if {
	some key in each.compared_labels
	regex.match(`\$\{|<pending: `, workload.labels[key])
}

# Of by_labels, those whose namespace selector matches too.
selected := [i | some i in by_labels; i in _local.selected]

_active := [each | some i in selected; each := _index.sets[i]; not each.paused]

# A canary replaces its base entirely.
would_inject := [each | some each in _active; not each.name in bases] if {
	_active != []
	workload.spec
	not _injected_already
	bases := {each.base | some each in _active}
}

_injected_already if workload.exported

# The output of `audit render`, in which a policy would now find the containers of later injectors too.
_injected_already if {
	some list in ["containers", "initContainers"]
	workload.spec[list][_].image == "injected"
}

_injected_already if {
	input._audit.type == "Pod"
	workload.template.metadata.annotations["kruise.io/sidecarset-injected-list"]
}

sets := would_inject if {
	not _local.excluded
	would_inject != []
}
