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

surging(version, bounds) := object.union(daemon, {"apiVersion": $"apps.kruise.io/{version}"}) if {
	rolling := object.union(bounds, {"rollingUpdateType": "Surging"})
	daemon := fx.whole("DaemonSet", {"updateStrategy": {"rollingUpdate": rolling}})
}

test_what_kruise_refuses_of_surging if {
	fx.rules([surging("v1alpha1", {})]) == []
	every item in [surging("v1alpha1", {"maxUnavailable": 1}), surging("v1alpha1", {"maxSurge": 0})] {
		fx.rules([item]) == ["quota/invalid-resources"]
	}
}

test_only_v1alpha1_has_surging if {
	fx.rules([surging("v1beta1", {})]) == ["quota/invalid-resources"]
	fx.figures([surging("v1beta1", {}), fx.node("a", {})], "pods") == ["1", "1", "1"]
}

test_a_variable_in_a_step_leaves_the_borrowed_pods_counted if {
	[lender, borrower] := borrowing(fx.workload("Deployment", {"replicas": 0}))
	objects := [lender, object.union(borrower, {"spec": {"strategy": {"canary": {"steps": [{"setWeight": "${W}"}]}}}})]
	fx.figures(objects, "pods") == ["3", "3", "3"]
	fx.gaps(objects) == {"unresolved-value"}
}

test_the_strategy_of_a_lender_is_not_borrowed if {
	lender := fx.workload("Deployment", {"replicas": 0, "strategy": {"rollingUpdate": {"maxSurge": "${SURGE}"}}})
	fx.figures(borrowing(lender), "pods") == ["3", "3", "4"]
}

stall_help(item) := [finding.help |
	some finding in fx.report([item, fx.quota({"pods": 4})]).findings
	finding.rule == "quota/rollout-stalls"
][0]

test_max_unavailable_is_advised_only_where_it_helps if {
	contains(stall_help(rollout(4, {"maxUnavailable": 0})), "maxUnavailable")
	stall_help(rollout(4, {"steps": [{"setWeight": 20}]})) == "raise pods to at least 5"
	stall_help(routed([])) == "raise pods to at least 8"
}
