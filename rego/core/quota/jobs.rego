# METADATA
# description: How many Jobs the workload runs and keeps, and how many pods each of them has.
package audit.core.quota.jobs

import data.audit.core.pod.workload
import data.audit.core.quota.keda

_spec := workload.item.spec

# How many Jobs run, as [total, ceiling]. Undefined for a kind that has none.
runs := [1, 1] if input._audit.type == "batch/Job"

runs := [0, _cron_runs] if input._audit.type == "batch/CronJob"

runs := _scaled_runs if input._audit.type == "keda.sh/ScaledJob"

# A written maximum includes the minimum, but the default comes on top of it.
# https://github.com/kedacore/keda/blob/8b4f083ca/apis/keda/v1alpha1/scaledjob_types.go
_scaled_runs := [0, 0] if {
	keda.paused(workload.item)
} else := [min([least, most]), most] if {
	least := object.get(_spec, "minReplicaCount", 0)
	most := object.get(_spec, "maxReplicaCount", least + 100)
}

# A run that a dump shows in progress is charged as the Job that it is.
_cron_runs := 0 if {
	_spec.suspend
} else := 0 if {
	_is_running
} else := 1

_is_running if {
	some status in _dumped
	not _done(status)
}

# A CronJob's next run is in no sum while one is in progress, but it will come.
run_to_come if {
	input._audit.type == "batch/CronJob"
	_is_running
	not _spec.suspend
	size > 0
}

# The statuses of the workload's Jobs in a dump.
_dumped := [object.get(shape.get("batch/Job", input._audit.namespace, name), "status", {}) |
	some name in inventory.children(input._audit.id, "batch/Job")
]

_job := _spec.jobTemplate.spec if {
	_spec.jobTemplate
} else := object.get(_spec, "jobTargetRef", _spec)

_parallelism := object.get(_job, "parallelism", 1)

# The pods that one Job runs at a time.
size := 0 if {
	_job.suspend
} else := 0 if {
	_done(workload.item.status)
} else := max([0, min([_parallelism, left])]) if {
	left := _job.completions - object.get(workload.item, ["status", "succeeded"], 0)
} else := _parallelism

_done(status) if _ended(status, "Complete")

_done(status) if _ended(status, "Failed")

_ended(status, outcome) if {
	some condition in status.conditions
	condition.type == outcome
	condition.status in {"True", true}
}

# {"jobs", "pods"}: the finished Jobs that a CronJob will keep beyond those in a dump. Retries of a pod are not counted.
# https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/controller/cronjob/cronjob_controllerv2.go
kept := {"jobs": succeeded + failed, "pods": pods} if {
	input._audit.type == "batch/CronJob"
	not _spec.suspend
	not _job.ttlSecondsAfterFinished == 0
	size > 0
	succeeded := _still_to_keep("successfulJobsHistoryLimit", 3, "Complete")
	failed := _still_to_keep("failedJobsHistoryLimit", 1, "Failed")
	pods := (succeeded * object.get(_job, "completions", size)) + (failed * size)
}

_still_to_keep(field, usual, outcome) := max([0, object.get(_spec, field, usual) - count(held)]) if {
	not ["spec", field] in {problem.path | some problem in workload.left_out}
	held := [status | some status in _dumped; _ended(status, outcome)]
} else := 0
