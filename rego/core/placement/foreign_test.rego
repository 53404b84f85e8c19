package audit.core.placement.foreign_test

import data.audit.core.fixture_test as fx
import data.audit.core.placement.fixture_test as p

node := p.node("a", {})

db := p.steady("db", 2, 1, {})

old := p.steady("old", 1, 3, {})

test_a_snapshots_workload_is_represented_by_its_pods if {
	p.verdicts([db], [node, old, fx.owned(p.running("old-0", "a", 3, {}), old)]) == {"db": "capacity 1"}
	p.verdicts([db], [node, old, fx.owned(p.running("old-0", "a", 1, {}), old)]) == {"db": "fits"}
}

test_without_pods_it_is_placed_but_gets_no_finding if {
	p.verdicts([db], [node, old]) == {"db": "contended", "old": "contended"}
	[finding] := p.found("needs-nodes", [db], [node, old])
	finding.resource.name == "db"
	p.found("needs-nodes", [fx.quota({})], [node, old, db]) == []
}

test_pods_of_a_snapshot_that_hold_no_room if {
	waiting := json.remove(p.running("waiting", "a", 3, {}), ["spec/nodeName"])
	p.verdicts([db], [node, waiting, p.running("elsewhere", "b", 3, {})]) == {"db": "fits"}
}

test_todays_defaults_do_not_change_a_running_pod if {
	bare := p.running("bare", "a", 0, {"containers": [fx.container("app", {}, {})]})
	p.verdicts([db, fx.limit_range({"defaultRequest": {"cpu": 3}})], [node, bare]) == {"db": "fits"}
}

beside(spec, resident) := p.verdicts(
	[p.steady("db", 2, 1, spec), p.class("high", 10)],
	[node, p.running("big", "a", 3, resident)],
).db

test_a_bound_counts_only_what_cannot_be_preempted if {
	beside({"priorityClassName": "high"}, {}) == "not-packed"
	beside({"priorityClassName": "high", "preemptionPolicy": "Never"}, {}) == "capacity 1"
	beside({"priorityClassName": "high"}, {"priorityClassName": "system-node-critical"}) == "capacity 1"
	beside({"priorityClassName": "absent"}, {}) == "not-packed"
	beside({"priorityClassName": "absent"}, {"priorityClassName": "absent"}) == "capacity 1"
	beside({}, {"priorityClassName": "absent"}) == "not-packed"
	beside({}, {"priorityClassName": "absent", "priority": 5}) == "capacity 1"
}

test_anti_affinity_with_a_resident_works_both_ways if {
	p.verdicts([db], [node, p.running("shy", "a", 0, p.avoiding([p.term("db", p.host)]))]) == {"db": "anti-affinity 0"}
	shy := p.steady("db", 2, 1, p.avoiding([p.term("other", p.host)]))
	[finding] := p.found("needs-nodes", [shy], [node, p.running("other", "a", 0, {})])
	contains(finding.message, "Pod/default/other closes 1 of 1 node")
}

test_a_term_looks_in_its_own_namespace_unless_told if {
	away := object.union(p.running("other", "a", 0, {}), {"metadata": {"namespace": "away"}})
	every example in [
		[{}, "fits"],
		[{"namespaces": ["away"]}, "anti-affinity 0"],
		[{"namespaceSelector": {}}, "anti-affinity 0"],
		[{"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "default"}}}, "fits"],
	] {
		shy := p.steady("db", 2, 1, p.avoiding([object.union(p.term("other", p.host), example[0])]))
		p.verdicts([shy], [node, away]).db == example[1]
	}
}

test_a_daemon_set_beside_foreign_pods if {
	full := [node, p.node("b", {}), p.running("big", "a", 4, {})]
	[finding] := p.found("needs-nodes", [p.daemon("logs", 1, {})], full)
	contains(finding.message, "does not fit on 1 of its 2 nodes: a pod needs 1 cpu, and a has 0 free")
	finding.notes == ["Pod/default/big runs on a already, with 4 cpu"]
	p.verdicts([p.daemon("logs", 1, {"priorityClassName": "system-node-critical"})], full) == {"logs": "not-packed"}
}

nightly(cpu) := fx.specified("CronJob", "nightly", {
	"schedule": "@daily",
	"jobTemplate": {"spec": {"template": p.template("nightly", cpu, {"restartPolicy": "Never"})}},
})

run(name) := fx.specified("Job", name, {"template": p.template("nightly", 3, {"restartPolicy": "Never"})})

pod_of(job) := fx.owned(p.running("run", "a", 3, {}), job)

test_a_run_in_progress_takes_no_room_from_its_cron_job if {
	job := fx.owned(run("by-hand"), nightly(3))
	p.verdicts([nightly(3)], [node, job, pod_of(job)]) == {"nightly": "fits"}
	p.verdicts([nightly(3)], [node, pod_of(run("nightly-29112233"))]) == {"nightly": "fits"}
	p.verdicts([nightly(3)], [node, pod_of(run("other-29112233"))]) == {"nightly": "capacity 0"}
	p.verdicts([db], [node, nightly(3), job, pod_of(job)]) == {"db": "capacity 1"}
}

test_nor_from_its_scaled_job if {
	scaled := fx.specified("ScaledJob", "queue", {"jobTargetRef": run("").spec})
	labelled := object.union(pod_of(run("queue-x7k2p")), {"metadata": {"labels": {"scaledjob.keda.sh/name": "queue"}}})
	p.verdicts([scaled], [node, labelled]) == {"queue": "fits"}
}

test_a_cron_job_is_judged_while_a_run_is_in_progress if {
	job := fx.owned(run("nightly-1"), nightly(3))
	p.verdicts([nightly(5)], [node, job, pod_of(job)]) == {"nightly": "capacity 0"}
	objects := [nightly(5), fx.quota({"requests.cpu": 4}), fx.limit_range({"min": {"cpu": 6}})]
	rules := {finding.rule | some finding in p.report(objects, [job]).findings}
	{"quota/exceeded", "quota/limit-range"} - rules == set()
}
