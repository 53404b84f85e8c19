# METADATA
# description: What the scheduler reads of the workload's pod, besides its requests.
# custom:
#   needs: [nodes]
package audit.core.placement.template

import data.audit.core.pod.daemon
import data.audit.core.pod.effective
import data.audit.core.pod.injectors
import data.audit.core.pod.workload

# The argument of placement.read.
ref := object.union_n(array.flatten([
	{"at": workload.at([])},
	[{"runtime_class": scheduling} | scheduling := effective.runtime_class.scheduling],
	[{"controller": {"tolerations": daemon.tolerations}} | daemon.per_node],
]))

reading := placement.read(ref)

daemon_nodes := placement.daemon_nodes(ref)

fields := placement.pod(workload.at(["spec"]), _lasting)

default _lasting := null

# Only a container that is written somewhere can have ports.
_lasting := [_written(c) | some c in injectors.containers; c.role != "init"] if injectors.containers

_written(c) := c.sidecar.written if {
	c.sidecar
} else := effective.at(c) if {
	not c.sidecar
}

# A Pod that admission has seen states its priority, also if its class is not among the inputs.
priority := {"class": _class_name, "value": _value, "never": _never} if {
	is_number(_value)
} else := {"class": _class_name, "unknown": true, "never": _never}

_value := fields.priority if {
	fields.priority
} else := 0 if {
	_class_name == ""
} else := _class.value

_class_name := name if {
	name := object.get(workload.source, workload.path, {}).spec.priorityClassName
	name != ""
} else := input._audit.cluster.quota.default_priority_class

_class := input._audit.cluster.placement.priority_classes[_class_name]

default _never := false

_never if fields.preemption_policy == "Never"

_never if _class.never

# The indexes of the namespace's disruption budgets that select the pod.
budgets := selector.matching(selectors, object.get(workload.source, labels_path, {})) if {
	selectors := input._audit.local.placement.selectors
	selectors != []
	labels_path := array.concat(workload.path, ["metadata", "labels"])
} else := []

# {"reason", "at", "why", "help"}: a label of nodes that the pod relies on, and that the pools do not declare.
undeclared := object.union(_label_words(label), {"reason": "undeclared-label", "at": at}) if {
	label := reading.undeclared
	at := workload.at(array.concat(["spec"], label.path))
}

_label_words(label) := {
	"why": "they ask for a node by its name, and the nodes of a declared pool have no real names",
	"help": "Select by a label that the pool declares, or give the Nodes in a snapshot.",
} if {
	label.by_name
} else := {
	"why": $"they rely on the node label {label.key}, which the pools do not declare",
	"help": $"Add {label.key} to the `labels` of each pool whose nodes have it, or for a zone give its `zones`.",
}
