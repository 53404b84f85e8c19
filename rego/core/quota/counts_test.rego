package audit.core.quota.counts_test

import data.audit.core.fixture_test as fx

pods(objects) := [to_number(n) | some n in figures] if figures := fx.figures(objects, "pods")

deployment(replicas) := fx.workload("Deployment", {"replicas": replicas, "strategy": {"type": "Recreate"}})

scaler(kind, spec) := fx.specified(kind, "web", object.union({"scaleTargetRef": fx.reference(deployment(1))}, spec))

hpa(least, most) := scaler("HorizontalPodAutoscaler", {"minReplicas": least, "maxReplicas": most})

rollout(strategy) := fx.workload("Rollout", {"replicas": 4, "strategy": strategy})

test_surge_never_exceeds_the_ceiling if {
	pods([fx.workload("Deployment", {"replicas": 2, "strategy": {"rollingUpdate": {"maxSurge": 5}}})]) == [2, 2, 4]
}

test_a_paused_deployment_counts if pods([fx.workload("Deployment", {"paused": true})]) == [1, 1, 2]

test_jobs if {
	job := fx.workload("Job", {"parallelism": 4, "completions": 5})
	pods([object.union(job, {"status": {"succeeded": 3}})]) == [2, 2, 2]
	pods([object.union(job, {"status": {"conditions": [{"type": "Failed", "status": "True"}]}})]) == [0, 0, 0]
	pods([object.union(job, {"status": {"conditions": [{"type": "Failed", "status": "False"}]}})]) == [4, 4, 4]
	pods([fx.workload("Job", {"suspend": true})]) == [0, 0, 0]
}

test_scaled_jobs if {
	target := {"jobTargetRef": {"parallelism": 2, "template": fx.template({})}}
	pods([fx.specified("ScaledJob", "queue", target)]) == [0, 200, 200]
	ranged := fx.specified("ScaledJob", "queue", object.union(target, {"minReplicaCount": 1, "maxReplicaCount": 3}))
	fx.figures([ranged], "count/jobs.batch") == ["1", "3", "3"]
}

test_an_autoscaler_clamps_replicas if {
	pods([deployment(1), hpa(2, 5)]) == [2, 5, 5]
	pods([deployment(9), hpa(2, 5)]) == [5, 5, 5]
	pods([deployment(0), hpa(2, 5)]) == [0, 0, 0]
}

test_an_autoscaler_reaches_zero_only_by_an_outside_metric if {
	fx.rules([deployment(1), hpa(0, 5)]) == ["quota/invalid-resources"]
	fx.rules([deployment(1), object.union(hpa(0, 5), {"spec": {"metrics": [{"type": "External"}]}})]) == []
}

test_keda if {
	bare := fx.specified("ScaledObject", "web", {"scaleTargetRef": {"name": "web"}})
	pods([deployment(0), bare]) == [0, 100, 100]
	pods([deployment(3), fx.annotated(bare, {"autoscaling.keda.sh/paused-replicas": "2"})]) == [2, 2, 2]
	pods([deployment(1), hpa(4, 5), scaler("ScaledObject", {"maxReplicaCount": 8})]) == [4, 8, 8]
}

test_rollouts if {
	pods([rollout({"canary": {}})]) == [4, 4, 5]
	pods([rollout({"canary": {"maxSurge": 1, "trafficRouting": {}}})]) == [4, 4, 8]
	pods([rollout({"blueGreen": {}})]) == [4, 4, 8]
}

test_a_referenced_deployment_keeps_its_pods_unless_scaled_down if {
	every mode, want in {"never": 5, "onsuccess": 2, "progressively": 2} {
		ref := object.union(fx.reference(deployment(3)), {"scaleDown": mode})
		pods([deployment(3), fx.specified("Rollout", "next", {"replicas": 2, "workloadRef": ref})])[0] == want
	}
}

test_clone_sets_in_both_versions if {
	pods([fx.workload("CloneSet", {"replicas": 4})]) == [4, 4, 4]
	beta := fx.workload("CloneSet", {"replicas": 4, "updateStrategy": {"rollingUpdate": {"maxSurge": "30%"}}})
	pods([object.union(beta, {"apiVersion": "apps.kruise.io/v1beta1"})]) == [4, 4, 6]
}

tainted(key, effect) := fx.node("a", {"spec": {"taints": [{"key": $"node.kubernetes.io/{key}", "effect": effect}]}})

daemon(spec) := fx.workload("DaemonSet", {"template": fx.template(spec)})

test_what_a_daemon_set_tolerates if {
	pods([daemon({}), tainted("not-ready", "NoExecute")])[0] == 1
	pods([daemon({}), tainted("not-ready", "NoSchedule")])[0] == 0
	pods([daemon({}), tainted("network-unavailable", "NoSchedule")])[0] == 0
	pods([daemon({"hostNetwork": true}), tainted("network-unavailable", "NoSchedule")])[0] == 1
	pods([daemon({"nodeName": "b"}), fx.node("a", {}), fx.node("b", {})])[0] == 1
}

test_a_daemon_set_surges_unless_on_delete if {
	every type, want in {"RollingUpdate": 2, "OnDelete": 1} {
		strategy := {"type": type, "rollingUpdate": {"maxSurge": "10%"}}
		pods([fx.workload("DaemonSet", {"updateStrategy": strategy}), fx.node("a", {})])[2] == want
	}
}

test_node_fit if {
	fx.rules([fx.pod({}), tainted("not-ready", "NoSchedule")]) == []
	fx.rules([fx.asking({}, {"example.com/gpu": 1}), fx.node("a", {})]) == ["quota/no-node-fits"]
	small := fx.node("b", {"status": {"allocatable": {"cpu": "500m"}}})
	fx.rules([fx.pod({}), fx.node("a", {}), small]) == []
	fx.rules([daemon({}), fx.node("a", {}), small]) == ["quota/no-node-fits"]
	class := fx.new("RuntimeClass", "vm", {"scheduling": {"nodeSelector": {"vm": "yes"}}})
	fx.rules([fx.pod({"runtimeClassName": "vm"}), class, fx.node("a", {})]) == ["quota/no-node-fits"]
}

stalls(objects, hard) := "quota/rollout-stalls" in rules if rules := fx.rules(array.concat(objects, [fx.quota(hard)]))

test_a_rollout_stalls_only_if_no_pod_may_go_first if {
	stalls([fx.workload("Deployment", {"replicas": 3})], {"pods": 3}) == true
	stalls([fx.workload("Deployment", {"replicas": 4})], {"pods": 4}) == false
	stalls([fx.workload("Deployment", {"replicas": 3})], {"pods": 2}) == false
	stalls([fx.workload("CloneSet", {"replicas": 4, "updateStrategy": {"maxSurge": 1}})], {"pods": 4}) == true
	surging := fx.workload("DaemonSet", {"updateStrategy": {"rollingUpdate": {"maxSurge": 1}}})
	stalls([surging, fx.node("a", {})], {"pods": 1}) == true
}

test_a_rollout_stalls_on_the_claims_of_its_pod if {
	template := fx.template({"volumes": [{"name": "tmp", "ephemeral": {"volumeClaimTemplate": fx.claim("2Gi", {})}}]})
	stalls([fx.workload("Deployment", {"template": template})], {"requests.storage": "3Gi"}) == true
}

test_a_second_set_needs_room_for_all_its_pods if {
	stalls([rollout({"blueGreen": {}})], {"pods": 7}) == true
	stalls([rollout({"blueGreen": {}})], {"pods": 8}) == false
	stalls([rollout({"canary": {"trafficRouting": {}, "dynamicStableScale": true}})], {"pods": 4}) == false
}
