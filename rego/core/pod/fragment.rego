# METADATA
# description: Tells a whole workload from a piece of one, such as a patch, which may lack any field.
package audit.core.pod.fragment

import data.audit.core.pod.workload

# The workload is of a built-in kind, and the API server will get it as it is written.
whole if {
	_has_what_its_kind_requires
	not workload.item.may_be_patch
}

_has_what_its_kind_requires if input._audit.type in {"Pod", "ReplicationController"}

_has_what_its_kind_requires if {
	startswith(input._audit.type, "apps/")
	workload.item.spec.selector
}

_has_what_its_kind_requires if {
	input._audit.type == "batch/Job"
	workload.spec.restartPolicy
}

_has_what_its_kind_requires if {
	input._audit.type == "batch/CronJob"
	workload.item.spec.schedule
	workload.spec.restartPolicy
}

# The workload lacks something that every whole one has, so what else it leaves out may be written elsewhere.
partial if {
	regex.match(`^(apps|batch)/`, input._audit.type)
	not _has_what_its_kind_requires
}

partial if {
	some entry in workload.spec.containers
	not entry.image
}
