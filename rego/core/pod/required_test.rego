package audit.core.pod.required_test

import data.audit.core.fixture_test as fx

refused := ["quota/invalid-resources"]

imageless := {"containers": [{"name": "app"}]}

deployment(spec) := fx.whole("Deployment", {"template": fx.template(spec)})

test_a_container_needs_an_image if {
	fx.rules([deployment(imageless)]) == refused
	fx.rules([deployment({"initContainers": [{"name": "setup"}]})]) == refused
	fx.rules([fx.pod({"containers": [{"name": "app", "image": ""}]})]) == refused
	fx.rules([fx.workload("ReplicationController", {"template": fx.template(imageless)})]) == refused
}

test_a_blank_or_a_variable_is_an_image if {
	every image in [" ", "${IMAGE}"] {
		fx.rules([deployment({"containers": [{"name": "app", "image": image}]})]) == []
	}
}

test_a_fragment_needs_no_image if {
	job := {"template": fx.template(imageless)}
	fx.rules([fx.workload("Deployment", job)]) == []
	fx.rules([fx.workload("Job", job)]) == []
	whole_job := object.union(job, {"template": {"spec": {"restartPolicy": "Never"}}})
	fx.rules([fx.workload("Job", whole_job)]) == refused
	fx.rules([fx.specified("CronJob", "report", {"jobTemplate": {"spec": whole_job}})]) == []
	fx.rules([fx.specified("CronJob", "report", {"schedule": "@daily", "jobTemplate": {"spec": whole_job}})]) == refused
}

test_a_custom_kind_needs_no_image if fx.rules([fx.whole("CloneSet", {"template": fx.template(imageless)})]) == []

triggered(path) := fx.annotated(deployment(imageless), {"image.openshift.io/triggers": triggers}) if {
	triggers := json.marshal([{"fieldPath": $"spec.template.spec.{path}.image"}])
}

test_a_trigger_fills_in_the_image_that_it_names if {
	fx.rules([triggered(`containers[?(@.name=="app")]`)]) == []
	fx.rules([triggered("containers[0]")]) == []
	fx.rules([triggered(`containers[?(@.name=="other")]`)]) == refused
}

test_istio_fills_in_its_image_only_in_a_pod if {
	proxy := {"containers": [{"name": "istio-proxy"}]}
	fx.rules([fx.pod(proxy)]) == []
	fx.rules([deployment(proxy)]) == refused
}

test_a_refused_workload_is_still_demand_and_meets_no_limit_range if {
	objects := [deployment(imageless), fx.limit_range({"maxLimitRequestRatio": {"cpu": 2}})]
	fx.rules(objects) == refused
	fx.total(objects, "pods") == "1"
}

stateful(modes) := fx.whole("StatefulSet", {"volumeClaimTemplates": [fx.claim("1Gi", {"accessModes": modes})]})

test_access_modes if {
	every modes in [null, [], "ReadWriteOnce", ["RWO"], ["ReadWriteOncePod", "ReadOnlyMany"]] {
		fx.rules([stateful(modes)]) == refused
	}
	every modes in [["ReadWriteOnce", "ReadOnlyMany"], ["ReadWriteOncePod"], ["${MODE}"], "${MODES}"] {
		fx.rules([stateful(modes)]) == []
	}
}

test_only_a_whole_workload_needs_access_modes if {
	claim := fx.claim("1Gi", {"accessModes": null})
	fx.rules([deployment({"volumes": [{"name": "tmp", "ephemeral": {"volumeClaimTemplate": claim}}]})]) == refused
	fx.rules([fx.new("PersistentVolumeClaim", "data", claim)]) == []
	fx.rules([fx.workload("StatefulSet", {"volumeClaimTemplates": [claim]})]) == []
}

test_a_replaced_volume_needs_no_access_modes if {
	volume := {"name": "data", "ephemeral": {"volumeClaimTemplate": fx.claim("1Gi", {"accessModes": null})}}
	claim := object.union(fx.claim("1Gi", {}), {"metadata": {"name": "data"}})
	spec := {"template": fx.template({"volumes": [volume]}), "volumeClaimTemplates": [claim]}
	fx.rules([fx.whole("StatefulSet", spec)]) == []
}

test_the_message_names_what_is_wrong if {
	claim := object.union(fx.claim("1Gi", {"accessModes": null}), {"metadata": {"name": "data"}})
	[of_claim] := fx.report([fx.whole("StatefulSet", {"volumeClaimTemplates": [claim]})]).findings
	endswith(of_claim.message, `claim template "data" has no accessModes`)
	[of_image] := fx.report([deployment({"containers": [{"name": "app", "image": {"tag": "1"}}]})]).findings
	endswith(of_image.message, `container "app" has an image that is not a string`)
}
