# METADATA
# description: Why the workload's pods are beyond what the bounds and the packer know of the scheduler.
# custom:
#   needs: [nodes]
package audit.core.placement.unknown

import data.audit.core.placement.template
import data.audit.core.pod.daemon
import data.audit.core.pod.effective
import data.audit.core.pod.injectors
import data.audit.core.pod.workload
import data.audit.core.quota.counts
import data.audit.core.quota.nodes
import data.audit.core.view

# {"reason", "at", "why"}, and perhaps "help" and "related". Undefined for a workload that can be placed.
cause := object.union({"reason": "unmodelled"}, _unmodelled) if {
	_unmodelled
} else := template.undeclared

_unmodelled := _scheduling if {
	_scheduling
} else := _size if {
	_size
} else := _constraints

_field(name, why) := {"at": workload.at(["spec", name]), "why": why}

_pod(why) := {"at": workload.at(["spec"]), "why": why}

_scheduling := _field("schedulerName", $"the scheduler {json.marshal(template.fields.scheduler)} places them") if {
	template.fields.scheduler != "default-scheduler"
} else := _field("schedulingGates", "they wait for a controller to lift their scheduling gates") if {
	template.fields.gated
} else := _field("nodeName", "a nodeName bypasses the scheduler") if {
	template.fields.node
} else := _field("resourceClaims", "they claim devices") if {
	workload.spec.resourceClaims != []
} else := _pod($"a DeviceClass provides their {min(devices)}") if {
	devices := nodes.from_device_classes & object.keys(effective.resources.requests)
	devices != set()
} else := _field("runtimeClassName", $"the RuntimeClass {json.marshal(name)} is not among the inputs") if {
	name := workload.spec.runtimeClassName
	name != ""
	not effective.runtime_class
} else := _pod($"the annotation {key} of their Namespace changes where they may run") if {
	key := input._audit.local.placement.steered[0]
}

_size := object.union(_pod($"{autoscaler.label} changes their requests"), {"related": related}) if {
	autoscaler := [each | some name in _names; some each in input._audit.local.placement.resized[lower(name)]][0]
	related := [{"location": view.at(autoscaler, ["spec", "targetRef"]), "message": "the autoscaler"}]
} else := {"at": problem.at, "why": view.complaint(problem)} if {
	problem := [each | some each in workload.left_out; _sizes_pod(each.path)][0]
} else := _pod("the size of a container that is injected into them is not known") if {
	injectors.gaps != set()
} else := _pod("a default that they take from a LimitRange is not known yet") if {
	some name in input._audit.local.quota.defaults.unknown.requests
	some c in effective.containers
	not c.requests[name]
} else := _pod($`their request of {min(effective.unknown)} is not known yet`) if {
	some c in effective.containers
	count(c.unknown.requests) > 0
}

# As Kind/name. A part is resized through its instance, or through the workload that the operator makes of it.
_names := array.flatten([
	$"{kind}/{split(name, `:`)[0]}",
	[$"{made}/{workload.item.name}" | counts.is_part; some made in ["DaemonSet", "Deployment", "StatefulSet"]],
]) if {
	input._audit.local.placement.resized != {}
	[kind, _, name] := split(input._audit.label, "/")
}

# A limit matters only where it gives the request, and the last choice above sees that.
_sizes_pod(path) if {
	"requests" in path
	not "storage" in path
}

_sizes_pod(path) if "overhead" in path

_sizes_pod(path) if path[count(path) - 1] == "resources"

_sizes_pod(path) if array.slice(path, 0, count(workload.path) + 2) == array.concat(workload.path, ["spec", "resources"])

_constraints := _pod(template.reading.error) if {
	template.reading.error
} else := _pod(template.fields.error) if {
	template.fields.error
} else := _pod("a DaemonSet's pods are not placed against inter-pod constraints") if {
	daemon.per_node
	template.reading.inter_pod
} else := _pod($"each of them has its own {min(keys)}") if {
	keys := _per_pod_labels & {key | some key in template.reading.label_keys}
	keys != set()
}

_per_pod_labels := {
	"apps.kubernetes.io/pod-index",
	"batch.kubernetes.io/job-completion-index",
	"statefulset.kubernetes.io/pod-name",
}
