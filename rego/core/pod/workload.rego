# METADATA
# description: The workload of the object phase, and its pod template as written.
package audit.core.pod.workload

import data.audit.core.pod.container
import data.audit.core.pod.selection
import data.audit.core.quota.owners
import data.audit.core.view

item := shape.read(input._audit.id)

# Where a kind keeps its pod template, if not at spec.template. Of several places, the one that is set counts.
_template_paths := {
	"Pod": [[]],
	"PodTemplate": [["template"]],
	"batch/CronJob": [["spec", "jobTemplate", "spec", "template"]],
	"keda.sh/ScaledJob": [["spec", "jobTargetRef", "template"]],
	"apps.kruise.io/AdvancedCronJob": [
		["spec", "template", "jobTemplate", "spec", "template"],
		["spec", "template", "broadcastJobTemplate", "spec", "template"],
	],
	"apps.kruise.io/UnitedDeployment": [
		["spec", "template", "deploymentTemplate", "spec", "template"],
		["spec", "template", "statefulSetTemplate", "spec", "template"],
		["spec", "template", "advancedStatefulSetTemplate", "spec", "template"],
		["spec", "template", "cloneSetTemplate", "spec", "template"],
	],
}

# The object that holds the template. A Rollout can borrow another workload's.
source := item if not item.spec.workloadRef

source := shape.get(_lenders[kind], item.namespace, ref.name) if {
	ref := item.spec.workloadRef
	kind := object.get(ref, "kind", "Deployment")
}

# https://github.com/argoproj/argo-rollouts/blob/9f8d111d8/rollout/templateref.go
_lenders := {"Deployment": "apps/Deployment", "ReplicaSet": "apps/ReplicaSet", "PodTemplate": "PodTemplate"}

path := [candidate |
	some candidate in _template_paths[source.type]
	object.get(source, candidate, false)
][0] if {
	_template_paths[source.type]
} else := ["spec", "template"]

# The fields that could not be read. With any, the workload is left out of the figures.
problems := array.concat(_beside_borrowed_template, _of_pod_template) if {
	item.spec.workloadRef
} else := view.located(item, [view.invalid(["spec", "template"], "missing", "set, unless there is a workloadRef")]) if {
	item.type == "argoproj.io/Rollout"
	not item.spec.template
} else := view.located(item, _blocking) if {
	item.problems != []
	_blocking != []
} else := view.located(item, _labels_to_come) if {
	selection.by_labels
} else := []

_beside_borrowed_template := view.located(item, [problem |
	some problem in item.problems
	array.slice(problem.path, 0, 2) != ["spec", "template"] # Argo Rollouts leaves an empty one there.
	not problem in _borrower_strategy_to_come
])

_borrower_strategy_to_come := [problem |
	some problem in item.problems
	not view.refused(problem)
	_part_beside_template(problem.path) == "strategy"
]

default _of_pod_template := []

# A PodTemplate is no workload, so only the Rollout that borrows it can report its problems.
_of_pod_template := view.located(source, _blocking) if source.type == "PodTemplate"

_blocking := [problem | some problem in source.problems; not _part_to_come(problem)]

# [{"part", "problem"}]: the parts of the template that are not known yet, but without which its pods can be priced.
to_come := [{"part": part, "problem": view.located(source, [problem])[0]} |
	some problem in source.problems
	part := _part_to_come(problem)
]

_part_to_come(problem) := part if {
	not view.refused(problem)
	array.slice(problem.path, 0, count(path)) == path
	part := _part(array.slice(problem.path, count(path), count(problem.path)))
	not _decides_sidecars(part)
}

_part_to_come(problem) := part if {
	not view.refused(problem)
	part := _part_beside_template(problem.path)
}

_part_beside_template(["spec", "volumeClaimTemplates", _, "spec", "resources", "requests", "storage"]) := "amount"

_part_beside_template(steps) := "strategy" if {
	steps[0] == "spec"
	steps[1] in {"strategy", "updateStrategy"}
}

_part_beside_template(["spec", field]) := "amount" if endswith(field, "JobsHistoryLimit")

_part(["metadata"]) := "labels"

_part(["metadata", "labels"]) := "labels"

_part(["metadata", "annotations"]) := "annotations"

_part(["spec", "volumes"]) := "volumes"

_part(["spec", "volumes", _]) := "volumes"

_part(steps) := "affinity" if array.slice(steps, 0, 2) == ["spec", "affinity"]

_part(steps) := "amount" if {
	steps[1] in {"containers", "initContainers"}
	steps[3] == "resources"
}

_part(steps) := "amount" if array.slice(steps, 0, 2) in {["spec", "resources"], ["spec", "overhead"]}

_part(steps) := "amount" if {
	steps[1] == "volumes"
	array.slice(steps, 3, 9) == ["ephemeral", "volumeClaimTemplate", "spec", "resources", "requests", "storage"]
}

# The problems of the amounts, and of the update strategy, that are left out while the rest of the workload counts.
left_out := array.concat(_borrowed_amounts_to_come, view.located(item, _borrower_strategy_to_come)) if {
	item.spec.workloadRef
} else := [open.problem | some open in to_come; open.part in {"amount", "strategy"}] if {
	source.problems != []
} else := []

# A Rollout borrows only the template, so the lender's strategy does not matter to it.
_borrowed_amounts_to_come := [open.problem | some open in to_come; open.part == "amount"]

strategy_unknown if {
	some problem in left_out
	_part_beside_template(problem.path) == "strategy"
}

# The resources whose requests or limits are not known yet, in the `resources` at these steps of the template.
unknown_amounts(steps, kind) := {name |
	start := array.concat(path, steps)
	some problem in left_out
	array.slice(problem.path, 0, count(start)) == start
	some name in _names_below(array.slice(problem.path, count(start), count(problem.path)), kind)
}

# A placeholder for more than one quantity could hold any of the usual resources.
_names_below(steps, kind) := container.ordinary if steps in {[], [kind]}

_names_below([kind, name], kind) := {name}

_decides_sidecars("labels") if selection.by_labels

# Which labels the pods will have is not known at all.
labels_unknown if {
	some problem in source.problems
	not view.refused(problem)
	problem.path == array.slice(array.concat(path, ["metadata", "labels"]), 0, count(problem.path))
}

# A graph renders a pending mapping of strings as one entry with a pending key.
labels_unknown if {
	some key, _ in labels
	contains(key, "<pending: ")
}

# Those of the pod template, as far as they can be read.
labels := object.get(source, path, {}).metadata.labels

# The labels that leave open what is injected.
_labels_to_come := [{"code": code, "path": at, "field": concat(".", at), "found": value} |
	some key, value in labels
	code := _to_come(key, value)
	at := array.flatten([path, ["metadata", "labels"], [key | not contains(key, "<pending: ")]])
]

_to_come(key, value) := "pending" if {
	item.created
	contains(value, "<pending: ")
} else := "placeholder" if {
	contains(value, "${")
	key in selection.compared_labels
}

# The pod template: undefined if it cannot be read, or if the workload's owner is charged and judged in its place.
template := object.get(source, path, null) if {
	problems == []
	not owners.stand_in(item)
	_source_is_readable
	object.get(source, path, false)
}

_source_is_readable if source.id == item.id

_source_is_readable if _blocking == []

finished if item.status.phase in {"Succeeded", "Failed"}

# A Pod that was read from a cluster has been through every webhook.
exported if item.status.phase != ""

# The spec of the pods that admission will see.
spec := template.spec if not finished

# A place in the pod template.
at(steps) := {"object": source.id, "path": array.concat(path, steps)}
