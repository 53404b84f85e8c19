# METADATA
# title: A pod contradicts its PriorityClass or RuntimeClass
# description: >-
#   Admission copies `priority`, `preemptionPolicy`, `overhead` and a `nodeSelector` from the pod's classes, and refuses
#   a pod that states other values.
# custom:
#   level: error
#   help: Remove the field from the pod, or name a class that has this value.
#   kinds: [workload]
#   needs: [node.k8s.io/RuntimeClass, scheduling.k8s.io/PriorityClass]
#   example: |
#     {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: reports}, value: 100}
#     ---
#     apiVersion: batch/v1
#     kind: Job
#     metadata: {name: export}
#     spec:
#       template:
#         spec:
#           restartPolicy: Never
#           priorityClassName: reports
#           preemptionPolicy: Never
#           containers: [{name: app, image: export}]
package audit.rules.admission.class_conflict

import data.audit.core.admission.subject
import data.audit.core.pod.effective
import data.audit.core.pod.workload
import data.audit.core.view

object_findings contains {"at": at, "message": message, "related": [related]} if {
	some conflict in _conflicts

	# After the loop, which finds nothing in most workloads.
	# regal ignore:non-loop-expression
	subject.judged
	at := workload.at(array.concat(["spec"], conflict.path))
	message := concat("", [
		$`{subject.pods} will be refused: {concat(" ", conflict.path)} is {conflict.written}, `,
		$"but {conflict.class.label} sets {conflict.wanted}",
	])
	related := {"location": view.at(conflict.class, conflict.class_path), "message": "the class"}
}

# https://github.com/kubernetes/kubernetes/blob/v1.34.3/plugin/pkg/admission/priority/admission.go
_conflicts contains _conflict(["priority"], written, _priority_class, ["value"], wanted) if {
	_priority_class
	written := subject.written("priority")
	is_number(written)
	wanted := _of_priority_class("value", 0)
	is_number(wanted)
	written != wanted
}

_conflicts contains _conflict(["preemptionPolicy"], written, _priority_class, ["preemptionPolicy"], wanted) if {
	_priority_class
	written := subject.written("preemptionPolicy")
	wanted := _of_priority_class("preemptionPolicy", "PreemptLowerPriority")
	_differ(written, wanted)
}

# https://github.com/kubernetes/kubernetes/blob/v1.34.3/plugin/pkg/admission/runtimeclass/admission.go
_conflicts contains _conflict(["overhead"], _listed(written), class, ["overhead", "podFixed"], _listed(wanted)) if {
	written := workload.spec.overhead
	written != {}
	class := effective.runtime_class
	wanted := class.overhead.podFixed
	not _same_amounts(written, wanted)
	not _overhead_to_come
}

_conflicts contains _conflict(["nodeSelector", key], $`"{written}"`, class, path, $`"{wanted}"`) if {
	class := shape.get("node.k8s.io/RuntimeClass", "", workload.spec.runtimeClassName)
	some key, wanted in class.scheduling.nodeSelector
	written := subject.written("nodeSelector")[key]
	is_string(key)
	_differ(written, wanted)
	path := ["scheduling", "nodeSelector", key]
}

_conflict(path, written, class, class_path, wanted) := {
	"path": path,
	"written": written,
	"class": class,
	"class_path": class_path,
	"wanted": wanted,
}

_priority_class := shape.get("scheduling.k8s.io/PriorityClass", "", workload.spec.priorityClassName)

_of_priority_class(field, unset) := value if {
	value := inventory.at(view.at(_priority_class, [field]))
} else := unset

_differ(written, wanted) if {
	written != wanted
	every value in [written, wanted] {
		is_string(value)
		not view.not_known_yet(value)
	}
}

_same_amounts(a, b) if {
	object.keys(a) == object.keys(b)
	amounts.above(a, b) == []
	amounts.above(b, a) == []
}

_overhead_to_come if {
	start := array.concat(workload.path, ["spec", "overhead"])
	some problem in workload.left_out
	array.slice(problem.path, 0, count(start)) == start
}

_listed(sizes) := "none" if {
	sizes == {}
} else := concat(" and ", sort([$"{amount} of {name}" | some name, amount in sizes]))
