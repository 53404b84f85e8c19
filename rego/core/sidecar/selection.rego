# METADATA
# description: OpenKruise's part of audit.core.pod.selection.
# custom:
#   needs: [apps.kruise.io/SidecarSet]
package audit.core.sidecar.selection

by_labels if input._audit.cluster.sidecar.sets != []

compared_labels contains key if {
	not input._audit.local.sidecar.excluded
	some index in input._audit.local.sidecar.selected
	sidecar_set := input._audit.cluster.sidecar.sets[index]
	not sidecar_set.paused
	some key in sidecar_set.compared_labels
}
