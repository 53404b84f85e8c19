package audit.core.quota.jobs_test

import data.audit.core.fixture_test as fx

job := {"template": fx.template({})}

cron(spec, run) := fx.specified("CronJob", "report", object.union(spec, {"jobTemplate": {"spec": template}})) if {
	template := object.union(job, run)
}

ceiling(item) := [fx.figures([item], key)[1] | some key in ["count/jobs.batch", "count/pods", "pods", "requests.cpu"]]

test_kept_jobs_are_charged_only_as_objects if {
	ceiling(cron({}, {})) == ["5", "5", "1", "1"]
	fx.total([cron({}, {})], "count/jobs.batch") == "0"
}

test_history_limits if {
	ceiling(cron({"successfulJobsHistoryLimit": 0, "failedJobsHistoryLimit": 0}, {})) == ["1", "1", "1", "1"]
	ceiling(cron({"successfulJobsHistoryLimit": 2}, {"completions": 3})) == ["4", "8", "1", "1"]
}

test_nothing_is_kept_of_jobs_that_never_run_or_go_at_once if {
	ceiling(cron({"suspend": true}, {})) == ["0", "0", "0", "0"]
	ceiling(cron({}, {"ttlSecondsAfterFinished": 0})) == ["1", "1", "1", "1"]
}

test_a_variable_history_limit_leaves_out_only_that_history if {
	item := cron({"successfulJobsHistoryLimit": "${KEEP}"}, {})
	ceiling(item) == ["2", "2", "1", "1"]
	fx.gaps([item]) == {"unresolved-value"}
}

scaled(spec) := fx.specified("ScaledJob", "queue", object.union(spec, {"jobTargetRef": job}))

test_only_the_default_maximum_adds_to_the_minimum if {
	fx.figures([scaled({"minReplicaCount": 20})], "pods") == ["20", "120", "120"]
	fx.figures([scaled({"minReplicaCount": 20, "maxReplicaCount": 100})], "pods") == ["20", "100", "100"]
}

test_a_paused_scaled_job_runs_nothing if {
	every value, want in {"true": ["0", "0", "0"], "false": ["1", "101", "101"]} {
		fx.figures([fx.annotated(scaled({"minReplicaCount": 1}), {"autoscaling.keda.sh/paused": value})], "pods") == want
	}
}

test_no_jobs_are_guessed_for_a_scaled_job_that_cannot_be_read if {
	objects := [scaled({"maxReplicaCount": "${MOST}"}), fx.quota({"count/jobs.batch": 10})]
	fx.figures(objects, "count/jobs.batch") == ["0", "0", "0"]
	fx.rules(objects) == ["input/unresolved-value"]
}
