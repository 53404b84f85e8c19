package audit.core.quota.gaps_test

import data.audit.core.fixture_test as fx

custom(api_version, kind, spec) := fx.new(kind, "thing", {"apiVersion": api_version, "spec": spec})

test_a_claim_without_a_class_matters_only_to_a_quota_on_classes if {
	item := fx.new("PersistentVolumeClaim", "data", fx.claim("1Gi", {}))
	fx.gaps([item, fx.quota({"requests.storage": "9Gi"})]) == set()
	fx.gaps([item, fx.quota({"fast.storageclass.storage.k8s.io/requests.storage": "9Gi"})]) == {"unknown-storage-class"}
}

test_references_to_nothing if {
	target := {"apiVersion": "apps/v1", "kind": "Deployment", "name": "gone"}
	every item in [
		fx.specified("HorizontalPodAutoscaler", "web", {"scaleTargetRef": target, "maxReplicas": 2}),
		fx.specified("Rollout", "web", {"workloadRef": target}),
		fx.pod({"resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": "gone"}]}),
	] {
		fx.gaps([item]) == {"missing-reference"}
	}
}

test_what_leaves_a_row_complete if {
	every item in [
		fx.pod({"priorityClassName": "gone"}),
		fx.pod({"runtimeClassName": "gone", "overhead": {"cpu": 1}}),
		fx.specified("VerticalPodAutoscaler", "web", {"updatePolicy": {"updateMode": "Off"}}),
		custom("example.com/v1", "Widget", {"containers": [{"name": "no-image"}]}),
		custom("argoproj.io/v1alpha1", "Application", {"source": {"path": "apps"}, "destination": {"namespace": "default"}}),
	] {
		fx.gaps([item]) == set()
	}
}

test_a_vertical_autoscaler_is_on_by_default if {
	fx.gaps([fx.specified("VerticalPodAutoscaler", "web", {})]) == {"vertical-autoscaler"}
}

test_kinds_that_make_pods_unless_a_dump_shows_them if {
	every item, reason in {
		custom("example.com/v1", "Widget", {"deep": [fx.template({})]}): "unmodelled-kind",
		fx.workload("BroadcastJob", {}): "unmodelled-kind",
		custom("kubevirt.io/v1", "VirtualMachine", {}): "pod-making-kind",
		custom("kro.run/v1alpha1", "WebApp", {}): "pod-making-kind",
	} {
		fx.gaps([item]) == {reason}
		fx.total([item], "pods") == "0"
		fx.gaps([item, fx.owned(fx.pod({}), item)]) == set()
		fx.total([item, fx.owned(fx.pod({}), item)], "pods") == "1"
	}
}

test_a_chart_marks_the_namespace_that_it_installs_in if {
	every item in [
		custom("helm.toolkit.fluxcd.io/v2", "HelmRelease", {"targetNamespace": "shop"}),
		custom("argoproj.io/v1alpha1", "Application", {"sources": [{"chart": "web"}], "destination": {"namespace": "shop"}}),
	] {
		{row.namespace: row.complete | some row in fx.report([item]).reservations} == {"default": true, "shop": false}
	}
}

test_a_gap_is_a_warning_only_beside_a_quota_and_no_error if {
	fx.rules([fx.workload("DaemonSet", {})]) == []
	fx.rules([fx.asking({"memory": "1GB"}, {}), fx.quota({"pods": 1})]) == ["quota/invalid-resources"]
}

test_a_daemon_set_whose_placement_is_refused_leaves_a_gap if {
	terms := [{"matchExpressions": [{"key": "zone", "operator": "Among", "values": ["a"]}]}]
	affinity := {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}
	daemon := fx.workload("DaemonSet", {"template": fx.template({"affinity": affinity})})
	fx.gaps([daemon, fx.node("a", {})]) == {"invalid-field"}
}

test_a_placement_of_the_wrong_type_is_explained if {
	every spec, want in {
		{"nodeSelector": {"gpu": true}}: "nodeSelector has a bool where it takes a string; put the value in quotes",
		{"tolerations": {"key": "gpu"}}: "tolerations has a value of the wrong type (object)",
	} {
		[refusal] := fx.report([fx.workload("DaemonSet", {"template": fx.template(spec)}), fx.node("a", {})]).findings
		endswith(refusal.message, want)
	}
}
