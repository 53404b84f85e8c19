# METADATA
# description: A Pod that runs already, and for which no manifest's template stands, keeps its place.
# custom:
#   needs: [nodes]
package audit.core.placement.foreign

import data.audit.core.placement.template
import data.audit.core.pod.container
import data.audit.core.pod.effective
import data.audit.core.pod.own
import data.audit.core.pod.resize
import data.audit.core.pod.workload
import data.audit.core.quota.owners

_is_pod if {
	input._audit.type == "Pod"
	not workload.finished
}

# The workload of a snapshot that this Pod represents, as type/name.
represents := concat("/", [owner.type, owner.name]) if {
	_is_pod
	owners.stand_in(workload.item)
	owner := owners.charged_for(workload.item)
	shape.get(owner.type, input._audit.namespace, owner.name).snapshot
}

is_foreign if {
	_is_pod
	template.fields.bound
	_has_no_template
	not is_run
}

# It is of a run that a manifest's CronJob or ScaledJob started, and that template is placed afresh.
is_run if {
	_is_pod
	workload.item.owner.type == "batch/Job"
	_starter.type in {"batch/CronJob", "keda.sh/ScaledJob"}
	shape.get(_starter.type, input._audit.namespace, _starter.name).snapshot == false
}

# If the dump lacks the Job: a CronJob names it after itself and the time.
_starter := object.get(job, "owner", {}) if {
	job := shape.get("batch/Job", input._audit.namespace, workload.item.owner.name)
} else := {"type": "keda.sh/ScaledJob", "name": name} if {
	name := workload.item.metadata.labels["scaledjob.keda.sh/name"]
} else := {"type": "batch/CronJob", "name": regex.replace(workload.item.owner.name, `-\d+$`, "")} if {
	regex.match(`-\d+$`, workload.item.owner.name)
}

_has_no_template if not owners.stand_in(workload.item)

_has_no_template if represents

# What it shares with the other pods of its entry in the scene. One that cannot be read has a gap in its namespace.
traits := {
	"requests": _requests,
	"ports": template.fields.ports,
	"priority": template.priority,
	"moves": _moves,
	"budgets": template.budgets,
} if {
	is_foreign
	workload.problems == []
}

_requests := _as_admitted if {
	not workload.spec
} else := resize.resources.requests if {
	resize.resources
} else := _as_admitted if {
	workload.exported
	input._audit.local.quota.limit_ranges != []
} else := effective.resources.requests

# No default or webhook of today changes a Pod that runs.
_as_admitted := kube.pod_resources(containers, pod_level, object.get(spec, "overhead", {})).requests if {
	spec := workload.item.spec
	pod_level := object.get(spec, "resources", own.none)
	containers := [{"role": container.role(list, c), "requests": object.union(c.resources.limits, c.resources.requests)} |
		some list in ["initContainers", "containers"]
		some c in spec[list]
	]
}

default _moves := false

# Its controller makes it again on another node, and the default scheduler places that at once.
_moves if {
	workload.exported
	owner := workload.item.owner
	not regex.match(`(^|/)(DaemonSet|Job|Node)$`, owner.type)
	object.get(template.fields, "scheduler", "default-scheduler") == "default-scheduler"
	object.get(template.priority, "value", 0) >= 0
}
