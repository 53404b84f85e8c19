# METADATA
# description: What the scheduler reads of the workload's pod, besides its requests.
# custom:
#   needs: [nodes]
package audit.core.placement.template

import data.audit.core.pod.effective
import data.audit.core.pod.injectors
import data.audit.core.pod.workload
import data.audit.core.quota.nodes

# The argument of placement.read.
ref := object.union_n(array.flatten([
	{"at": workload.at([])},
	[{"runtime_class": scheduling} | scheduling := effective.runtime_class.scheduling],
	[{"controller": {"tolerations": nodes.daemon_tolerations}} | nodes.is_daemon_set],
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
priority := {"class": _class_name, "value": value, "never": _never} if {
	value := _value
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

_never := fields.preemption_policy == "Never" if {
	fields.preemption_policy
} else := _class.never if {
	_class
} else := false

# The indexes of the namespace's disruption budgets that select the pod.
budgets := selector.matching(selectors, object.get(workload.source, labels_path, {})) if {
	selectors := input._audit.local.placement.selectors
	selectors != []
	labels_path := array.concat(workload.path, ["metadata", "labels"])
} else := []
