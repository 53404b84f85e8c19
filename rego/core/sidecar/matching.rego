# METADATA
# description: Which SidecarSets inject into the workload's pods.
# custom:
#   needs: [apps.kruise.io/SidecarSet]
package audit.core.sidecar.matching

import data.audit.core.pod.workload

import input._audit.cluster.sidecar as index
import input._audit.local.sidecar as local

# The indexes of the sets whose selector matches the labels of the pod template. The workload's own do not count.
by_labels := selector.matching(index.selectors, workload.template.metadata.labels)

# Those whose namespace selector matches too.
selected := [i | some i in by_labels; i in local.selected]

_active := [each | some i in selected; each := index.sets[i]; not each.paused]

# A canary replaces its base entirely.
would_inject := [each | some each in _active; not each.name in bases] if {
	workload.spec
	not _injected_already
	bases := {each.base | some each in _active}
}

_injected_already if {
	input._audit.type == "Pod"
	workload.template.metadata.annotations["kruise.io/sidecarset-injected-list"]
}

sets := would_inject if {
	not local.excluded
	would_inject != []
}
