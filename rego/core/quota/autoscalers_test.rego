package audit.core.quota.autoscalers_test

import data.audit.core.fixture_test as fx

web := fx.workload("Deployment", {"replicas": 2})

hpa(ref) := fx.specified("HorizontalPodAutoscaler", "web", {"scaleTargetRef": target, "maxReplicas": 5}) if {
	target := object.union({"name": "web"}, ref)
}

scaled := fx.specified("ScaledObject", "web", {"scaleTargetRef": {"name": "web"}, "maxReplicaCount": 5})

ceiling(objects) := fx.figures(objects, "pods")[1]

test_a_kind_is_found_in_lower_case_only if {
	ceiling([web, hpa({"apiVersion": "apps/v1", "kind": "deployment"})]) == "5"
	fx.gaps([web, hpa({"apiVersion": "apps/v1", "kind": "DEPLOYMENT"})]) == {"missing-reference"}
}

test_a_target_needs_a_kind_and_a_group if {
	every ref in [{"kind": "Deployment"}, {"kind": "Deployment", "apiVersion": "v1"}, {"apiVersion": "apps/v1"}] {
		fx.rules([web, hpa(ref)]) == ["quota/invalid-resources"]
	}
}

test_a_replication_controller_needs_no_group if {
	ceiling([fx.workload("ReplicationController", {}), hpa({"kind": "ReplicationController"})]) == "5"
}

test_before_1_34_a_target_without_a_group_is_accepted_and_never_found if {
	objects := [web, hpa({"kind": "Deployment"}), fx.kubernetes(33)]
	fx.rules(objects) == []
	fx.gaps(objects) == {"missing-reference"}
}

test_keda_fills_in_an_empty_kind_and_version if {
	ceiling([web, object.union(scaled, {"spec": {"scaleTargetRef": {"apiVersion": "", "kind": ""}}})]) == "5"
}

test_a_paused_object_leaves_its_target_alone if {
	every value, want in {"true": "2", "anything": "2", "false": "5", "0": "5"} {
		ceiling([web, fx.annotated(scaled, {"autoscaling.keda.sh/paused": value})]) == want
	}
	both := {"autoscaling.keda.sh/paused": "true", "autoscaling.keda.sh/paused-replicas": "3"}
	ceiling([web, fx.annotated(scaled, both)]) == "3"
}

hpas(objects) := fx.total(array.concat([web], objects), "count/horizontalpodautoscalers.autoscaling")

test_keda_makes_an_autoscaler_unless_paused if {
	hpas([scaled]) == "1"
	hpas([fx.annotated(scaled, {"autoscaling.keda.sh/paused": "true"})]) == "0"
	hpas([fx.annotated(scaled, {"autoscaling.keda.sh/paused-replicas": "1"})]) == "0"
}

test_the_autoscaler_of_keda_is_counted_once if {
	held := hpa(fx.reference(web))
	hpas([scaled, held]) == "2"
	hpas([scaled, fx.owned(held, scaled)]) == "1"
	hpas([scaled, object.union(held, {"metadata": {"name": "keda-hpa-web"}})]) == "1"
	hpas([object.union(scaled, {"spec": {"advanced": {"horizontalPodAutoscalerConfig": {"name": "web"}}}}), held]) == "1"
}
