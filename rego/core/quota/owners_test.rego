package audit.core.quota.owners_test

import data.audit.core.fixture_test as fx

deployment := fx.workload("Deployment", {"replicas": 2})

replica_set := fx.specified("ReplicaSet", "web-abc", {"replicas": 3, "template": fx.template({})})

hashed := fx.owned(object.union(fx.pod({}), {"metadata": {"labels": {"pod-template-hash": "abc"}}}), replica_set)

test_a_pod_finds_its_deployment_by_its_hash if {
	fx.total([deployment, hashed], "pods") == "2"
	fx.total([hashed], "pods") == "1"
}

test_a_pod_finds_its_rollout_by_its_hash if {
	rollout := object.union(deployment, {"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout"})
	item := object.union(fx.pod({}), {"metadata": {"labels": {"rollouts-pod-template-hash": "abc"}}})
	fx.total([rollout, fx.owned(item, replica_set)], "pods") == "2"
	fx.total([rollout, hashed], "pods") == "3"
}

test_a_replica_set_without_its_deployment_is_charged if {
	fx.total([fx.owned(replica_set, deployment), hashed], "pods") == "3"
	sums := fx.row([deployment, fx.owned(replica_set, deployment), hashed]).total
	[sums.pods, sums["count/replicasets.apps"]] == ["2", "1"]
}

test_only_a_controller_owns if {
	item := object.union(fx.pod({}), {"metadata": {"ownerReferences": [fx.reference(replica_set)]}})
	fx.total([replica_set, item], "pods") == "4"
}

test_a_pod_that_a_pod_owns_is_charged if {
	driver := object.union(fx.pod({}), {"metadata": {"name": "driver"}})
	fx.total([driver, fx.owned(fx.pod({}), driver)], "requests.cpu") == "2"
}

test_a_finished_pod_is_only_an_object if {
	sums := fx.row([deployment, object.union(hashed, {"status": {"phase": "Failed"}})]).total
	[sums.pods, sums["count/pods"], sums["requests.cpu"]] == ["2", "3", "2"]
}

test_an_active_job_is_the_run_of_its_cron_job if {
	cron := fx.specified("CronJob", "report", {"jobTemplate": {"spec": {"template": fx.template({})}}})
	job := fx.owned(fx.workload("Job", {}), cron)
	fx.figures([cron, job], "pods") == ["1", "1", "1"]
	done := object.union(job, {"status": {"conditions": [{"type": "Complete", "status": "True"}]}})
	fx.figures([cron, done], "pods") == ["0", "1", "1"]
	fx.figures([cron, done], "count/jobs.batch") == ["1", "5", "5"]
}

test_the_autoscaler_of_keda_is_only_an_object if {
	target := {"scaleTargetRef": fx.reference(deployment)}
	keda := fx.specified("ScaledObject", "web", object.union(target, {"maxReplicaCount": 4}))
	hpa := fx.specified("HorizontalPodAutoscaler", "keda-web", object.union(target, {"maxReplicas": 9}))
	fx.figures([deployment, keda, fx.owned(hpa, keda)], "pods")[1] == "4"
}

test_a_dumped_claim_stands_for_an_implied_one if {
	named := object.union(fx.claim("1Gi", {}), {"metadata": {"name": "data"}})
	clones := fx.workload("CloneSet", {"replicas": 2, "volumeClaimTemplates": [named]})
	held := fx.owned(fx.new("PersistentVolumeClaim", "data-web-x7k", fx.claim("5Gi", {})), clones)
	fx.total([clones, held], "requests.storage") == "6Gi"

	template := fx.template({"volumes": [{"name": "tmp", "ephemeral": {"volumeClaimTemplate": fx.claim("1Gi", {})}}]})
	scratch := fx.owned(fx.new("PersistentVolumeClaim", "one-tmp", fx.claim("5Gi", {})), hashed)
	fx.total([object.union(deployment, {"spec": {"template": template}}), hashed, scratch], "requests.storage") == "6Gi"
}

test_the_status_of_a_quota_is_never_summed if {
	objects := [fx.pod({}), object.union(fx.quota({"pods": 5}), {"status": {"used": {"pods": "4"}}})]
	fx.total(objects, "pods") == "1"
	fx.rules(objects) == ["quota/unseen-usage"]
}
