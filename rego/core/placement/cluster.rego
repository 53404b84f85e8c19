# METADATA
# description: What the placement of every workload depends on, worked out once.
# custom:
#   needs: [nodes]
package audit.core.placement.cluster

import data.audit.catalog.placement.autoscalers

# Undefined for a target with no usable Node and no pool, which switches the whole area off.
index := object.union(_sizes, {
	"priority_classes": object.union(_held_classes, _built_in_classes),
	"provisioners": _signs(autoscalers.provisioner),
	"group_autoscalers": _signs(autoscalers.group),
}) if {
	_has_nodes
}

_sizes := placement.cluster()

_has_nodes if _sizes.usable > 0

_has_nodes if _sizes.declared

_built_in_classes := {
	"system-cluster-critical": {"value": 2000000000, "never": false},
	"system-node-critical": {"value": 2000001000, "never": false},
}

_held_classes := {item.name: {"value": value, "never": object.get(item, "preemptionPolicy", "") == "Never"} |
	some item in shape.all("scheduling.k8s.io/PriorityClass")
	value := object.get(item, "value", 0)
	regex.match(`^-?\d{1,10}$`, json.marshal(value))
}

# Each is a phrase that names what the target shows.
_signs(signs) := array.flatten([
	[$"an object of {type}" | some type in inventory.types(); some pattern in signs.types; glob.match(pattern, [], type)],
	[$"{each.type}/{each.namespace}/{each.name}" |
		some each in signs.objects
		inventory.has(each.type, each.namespace, each.name)
	],
	[$"Node/{kube.node_with(sign)}" | some sign in signs.nodes; kube.node_with(sign)],
])
