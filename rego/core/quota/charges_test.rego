package audit.core.quota.charges_test

import data.audit.core.fixture_test as fx

class_storage := "fast.storageclass.storage.k8s.io/requests.storage"

test_rounding_is_up_and_per_quantity if {
	tiny := fx.template({"containers": [fx.container("app", {"cpu": "100u", "memory": "0.1Gi"}, {})]})
	sums := fx.row([fx.workload("ReplicaSet", {"replicas": 3, "template": tiny})]).total
	[sums["requests.cpu"], sums["requests.memory"]] == ["3m", "322122547200m"]
	claims := [fx.new("PersistentVolumeClaim", name, fx.claim("1500m", {})) | some name in ["a", "b"]]
	fx.total(claims, "requests.storage") == "4"
}

test_sums_pass_the_range_of_milli_values if {
	huge := fx.template({"containers": [fx.container("app", {"memory": "10Pi"}, {})]})
	fx.total([fx.workload("ReplicaSet", {"replicas": 3, "template": huge})], "requests.memory") == "30Pi"
}

test_a_limited_key_is_shown_at_zero if {
	sums := fx.row([fx.quota({"cpu": 1, "count/secrets": 1})])
	[sums.total["requests.cpu"], sums.peak.secrets] == ["0", "0"]
	not sums.total.pods
}

test_an_explicit_zero_request_is_kept if fx.total([fx.asking({"cpu": 0}, {"cpu": 2})], "requests.cpu") == "0"

test_ephemeral_containers_and_empty_dirs_cost_nothing if {
	sums := fx.row([fx.pod({
		"ephemeralContainers": [fx.container("debug", {"cpu": 5}, {})],
		"volumes": [{"name": "tmp", "emptyDir": {"sizeLimit": "1Gi"}}],
	})]).total
	sums["requests.cpu"] == "1"
	not sums["requests.ephemeral-storage"]
}

test_the_pod_level_request_is_defaulted_before_limit_ranges if {
	sums := fx.row([
		fx.limit_range({"defaultRequest": {"memory": "1Mi"}}),
		fx.pod({"resources": {"limits": {"cpu": 2, "memory": "1Gi"}}}),
	]).total
	[sums["requests.cpu"], sums["requests.memory"]] == ["1", "1Gi"]
}

test_overhead_is_added_once_and_only_to_limits_that_exist if {
	class := fx.new("RuntimeClass", "vm", {"overhead": {"podFixed": {"cpu": 1, "memory": "1Mi"}}})
	spec := {"runtimeClassName": "vm", "containers": [fx.container("app", {}, {"cpu": 1})]}
	every extra in [{}, {"overhead": {}}, {"overhead": class.overhead.podFixed}] {
		sums := fx.row([class, fx.pod(object.union(spec, extra))]).total
		[sums["requests.cpu"], sums["limits.cpu"], sums["requests.memory"]] == ["2", "2", "1Mi"]
		not sums["limits.memory"]
	}
}

test_the_class_of_a_claim if {
	fallback := fx.annotated(fx.new("StorageClass", "fast", {}), {"storageclass.kubernetes.io/is-default-class": "true"})
	other := fx.new("PersistentVolumeClaim", "data", fx.claim("1Gi", {"storageClassName": "slow"}))
	fx.total([fx.annotated(other, {"volume.beta.kubernetes.io/storage-class": "fast"})], class_storage) == "1Gi"
	fx.total([fallback, fx.new("PersistentVolumeClaim", "data", fx.claim("1Gi", {}))], class_storage) == "1Gi"
	fx.total([fallback, object.union(other, {"spec": {"storageClassName": ""}})], class_storage) == "0"
}

test_devices if {
	sums := fx.row([fx.specified("ResourceClaim", "devices", {"devices": {"requests": [
		{"exactly": {"deviceClassName": "gpu"}},
		{"exactly": {"deviceClassName": "nic", "allocationMode": "All"}},
		{"firstAvailable": [{"deviceClassName": "gpu", "count": 4}, {"deviceClassName": "gpu", "count": 2}]},
	]}})]).total
	[sums["gpu.deviceclass.resource.k8s.io/devices"], sums["nic.deviceclass.resource.k8s.io/devices"]] == ["5", "32"]
}

test_surge_pods_bring_their_claims if {
	template := fx.template({
		"volumes": [{"name": "tmp", "ephemeral": {"volumeClaimTemplate": fx.claim("1Gi", {})}}],
		"resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": "gpu"}],
	})
	devices := {"requests": [{"exactly": {"deviceClassName": "gpu"}}]}
	objects := [
		fx.workload("Deployment", {"replicas": 2, "template": template}),
		fx.specified("ResourceClaimTemplate", "gpu", {"spec": {"devices": devices}}),
	]
	fx.figures(objects, "requests.storage") == ["2Gi", "2Gi", "3Gi"]
	fx.figures(objects, "count/resourceclaims.resource.k8s.io") == ["2", "2", "3"]
	clones := fx.workload("CloneSet", {"updateStrategy": {"maxSurge": 1}, "volumeClaimTemplates": [fx.claim("1Gi", {})]})
	fx.figures([clones], "persistentvolumeclaims") == ["1", "1", "2"]
}

stateful(spec) := fx.workload("StatefulSet", object.union(spec, {"replicas": 2, "volumeClaimTemplates": [named]})) if {
	named := object.union(fx.claim("1Gi", {}), {"metadata": {"name": "data"}})
}

held(ordinal) := fx.new("PersistentVolumeClaim", $"data-web-{ordinal}", fx.claim("10Gi", {}))

test_a_held_claim_replaces_that_of_its_ordinal if {
	fx.total([stateful({"ordinals": {"start": 5}}), held(6)], "requests.storage") == "11Gi"
	fx.total([stateful({"ordinals": {"start": 5}}), held(0)], "requests.storage") == "12Gi"
	skipping := object.union(stateful({"reserveOrdinals": [0, "2-4"]}), {"apiVersion": "apps.kruise.io/v1beta1"})
	fx.total([skipping, held(5)], "requests.storage") == "11Gi"
	fx.total([skipping, held(3)], "requests.storage") == "12Gi"

	overlapping := object.union(skipping, {"spec": {"reserveOrdinals": [1, "1-3", 2]}})
	fx.total([overlapping, held(4)], "requests.storage") == "11Gi"
	fx.total([overlapping, held(5)], "requests.storage") == "12Gi"
}

test_the_plural_of_a_kind if {
	custom := [fx.new(kind, "a", {"apiVersion": "example.com/v1"}) | some kind in ["Policy", "Gateway", "Class", "Mouse"]]
	definition := fx.new("CustomResourceDefinition", "mice.example.com", {
		"apiVersion": "apiextensions.k8s.io/v1",
		"spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Mouse", "plural": "mice"}},
	})
	sums := fx.row(array.concat(custom, [definition, fx.new("Endpoints", "a", {}), fx.new("Event", "a", {})])).total
	object.keys(sums) == {
		"count/policies.example.com", "count/gateways.example.com", "count/classes.example.com", "count/mice.example.com",
		"count/endpoints", "configmaps", "count/serviceaccounts",
	}
}

test_implied_objects_give_way_to_those_of_the_inputs if {
	sums := fx.row([
		fx.new("ConfigMap", "kube-root-ca.crt", {}),
		fx.new("ServiceAccount", "default", {}),
		fx.specified("Service", "web", {"selector": {"app": "web"}}),
		fx.new("Endpoints", "web", {}),
		fx.specified("Service", "alias", {"type": "ExternalName", "selector": {"app": "web"}}),
		fx.workload("StatefulSet", {}),
		fx.owned(fx.new("ControllerRevision", "web-1", {}), fx.workload("StatefulSet", {})),
	]).total
	every key in ["configmaps", "count/serviceaccounts", "count/endpoints", "count/controllerrevisions.apps"] {
		sums[key] == "1"
	}
}

test_the_api_service_is_counted_only_if_a_quota_names_default if {
	fx.total([fx.quota({"services": 5})], "services") == "0"
	fx.total([object.union(fx.quota({"services": 5}), {"metadata": {"namespace": "default"}})], "services") == "1"
}

test_generated_names_are_no_duplicates if {
	generated := object.union(object.remove(fx.pod({}), ["metadata"]), {"metadata": {"generateName": "run-"}})
	fx.total([generated, generated], "pods") == "2"
}

test_a_kind_of_another_group_is_no_workload if {
	fx.total([object.union(fx.workload("Deployment", {}), {"apiVersion": "example.com/v1"})], "pods") == "0"
}

test_a_claim_template_replaces_what_has_its_name if {
	templates := [object.union(fx.claim(size, {}), {"metadata": {"name": "data"}}) | some size in ["1Gi", "2Gi"]]
	volumes := [{"name": name, "ephemeral": {"volumeClaimTemplate": fx.claim("8Gi", {})}} | some name in ["data", "tmp"]]
	item := fx.workload("StatefulSet", {"volumeClaimTemplates": templates, "template": fx.template({"volumes": volumes})})
	fx.total([item], "requests.storage") == "10Gi"
}

test_a_device_count_of_zero_is_one if {
	requests := [{"name": "a", "exactly": {"deviceClassName": "gpu", "count": 0}}]
	item := fx.specified("ResourceClaim", "one", {"devices": {"requests": requests}})
	fx.total([item], "gpu.deviceclass.resource.k8s.io/devices") == "1"
}

test_a_page_is_whole_bytes if {
	fx.rules([fx.asking({}, {"cpu": 1, "hugepages-2m": "4Mi"})]) == ["quota/invalid-resources"]
}
