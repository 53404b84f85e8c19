# METADATA
# description: In a target without usable Nodes, the declared pools say how many pods a DaemonSet has.
# custom:
#   needs: [nodePools]
package audit.core.placement.pools

import data.audit.core.placement.template

stand_for_nodes if input._audit.cluster.placement.usable == 0

# As kube.node_fit gives it, with `matching` for the standing nodes and `most` for every pool at its largest.
daemon_placement := object.filter(template.reading, ["error", "to_come"]) if {
	template.reading.error
} else := {"undeclared": template.undeclared} if {
	template.undeclared
} else := {"matching": template.daemon_nodes.standing, "most": template.daemon_nodes.full}
