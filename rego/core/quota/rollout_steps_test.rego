package audit.core.quota.rollout_steps_test

import data.audit.core.fixture_test as fx

rollout(replicas, canary) := fx.workload("Rollout", {"replicas": replicas, "strategy": {"canary": canary}})

routed(steps) := rollout(4, {"trafficRouting": {}, "steps": steps})

peak(item) := fx.figures([item], "pods")[2]

stalls(item, hard) := "quota/rollout-stalls" in rules if rules := fx.rules([item, fx.quota(hard)])

experiment := {"experiment": {"templates": [{"replicas": 3}, {}]}}

test_an_experiment_runs_beside_the_canary_of_its_step if {
	peak(rollout(4, {"steps": [experiment]})) == "8"
	peak(rollout(4, {"steps": [{"setWeight": 20}, experiment]})) == "9"
	peak(routed([experiment, {"setWeight": 50}])) == "8"
	peak(routed([{"setWeight": 30}, experiment])) == "10"
}

test_a_canary_scale_holds_until_it_is_given_back if {
	peak(routed([{"setCanaryScale": {"replicas": 2}}])) == "8"
	peak(routed([{"setCanaryScale": {"replicas": 6}}, experiment])) == "14"
	peak(routed([{"setCanaryScale": {"weight": 75}}, experiment])) == "11"
	given_back := {"setCanaryScale": {"matchTrafficWeight": true}}
	peak(routed([{"setCanaryScale": {"replicas": 6}}, given_back, experiment])) == "10"
}

test_a_preview_can_be_larger_than_the_set if {
	every preview, want in {1: "4", 5: "7"} {
		peak(fx.workload("Rollout", {"replicas": 2, "strategy": {"blueGreen": {"previewReplicaCount": preview}}})) == want
	}
}

test_a_weight_stalls_only_if_one_more_pod_comes_closer if {
	every weight, want in {0: false, 10: true, 20: true, 25: false, 40: true, 50: false, 90: true, 100: false} {
		stalls(rollout(4, {"steps": [{"setWeight": weight}]}), {"pods": 4}) == want
	}
}

test_a_weight_does_not_stall_with_room_or_without_a_surge if {
	stalls(rollout(4, {"steps": [{"setWeight": 20}]}), {"pods": 5}) == false
	stalls(rollout(4, {"maxSurge": 0, "steps": [{"setWeight": 20}]}), {"pods": 4}) == false
}

test_an_experiment_stalls_without_room if {
	stalls(rollout(4, {"steps": [experiment]}), {"pods": 7}) == true
	stalls(rollout(4, {"steps": [experiment]}), {"pods": 8}) == false
}

test_an_update_needs_room_for_a_revision if {
	every kind, key in {"Deployment": "count/replicasets.apps", "StatefulSet": "count/controllerrevisions.apps"} {
		stalls(fx.workload(kind, {}), {key: 1}) == true
		stalls(fx.workload(kind, {}), {key: 2}) == false
	}
}

test_a_bare_replica_set_has_no_revisions if {
	stalls(fx.workload("ReplicaSet", {}), {"count/replicasets.apps": 1}) == false
}

borrowing(lender) := [lender, fx.specified("Rollout", "web", {"replicas": 3, "workloadRef": fx.reference(lender)})]

test_a_pod_template_lends_its_pod if {
	template := fx.new("PodTemplate", "web", {"template": fx.template({})})
	fx.total(borrowing(template), "requests.cpu") == "3"
	fx.total([template], "pods") == "0"
	broken := fx.template({"containers": [fx.container("app", {"memory": "1GB"}, {})]})
	fx.rules(borrowing(fx.new("PodTemplate", "web", {"template": broken}))) == ["quota/invalid-resources"]
}

test_a_surging_kruise_daemon_set if {
	every type, want in {"Surging": "2", "Standard": "1"} {
		daemon := fx.workload("DaemonSet", {"updateStrategy": {"rollingUpdate": {"rollingUpdateType": type}}})
		fx.figures([object.union(daemon, {"apiVersion": "apps.kruise.io/v1alpha1"}), fx.node("a", {})], "pods")[2] == want
	}
}
