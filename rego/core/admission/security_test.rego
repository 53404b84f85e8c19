package audit.core.admission.security_test

import data.audit.core.admission.fixture_test as given
import data.audit.core.fixture_test as fixture

baseline := given.level("baseline")

restricted := given.level("restricted")

refused := ["pod-security"]

unset := ["pod-security-unset"]

probing := given.deployment(given.running({"readinessProbe": {"tcpSocket": {"host": "db", "port": 1}}}))

test_workloads_with_a_pod_are_judged if {
	template := fixture.template(given.privileged)
	every item in [
		fixture.pod(given.privileged),
		fixture.whole("DaemonSet", {"template": template}),
		fixture.workload("Rollout", {"template": template}),
		fixture.specified("CronJob", "web", {"jobTemplate": {"spec": {"template": template}}}),
	] {
		given.rules([baseline, item], []) == refused
	}
}

test_an_autoscaler_gives_a_workload_pods if {
	idle := object.union(given.deployment(given.privileged), {"spec": {"replicas": 0}})
	given.rules([baseline, idle], []) == []
	scaler := given.custom("keda.sh/v1alpha1", "ScaledObject", {"spec": {"scaleTargetRef": {"name": "web"}}})
	given.rules([baseline, idle, scaler], []) == refused
}

test_what_the_cluster_has_already_is_not_judged if {
	given.rules([baseline, object.union(fixture.pod(given.privileged), {"status": {"phase": "Running"}})], []) == []
	given.rules([baseline], [given.deployment(given.privileged)]) == []
}

test_a_part_is_not_judged if {
	database := given.custom("postgresql.cnpg.io/v1", "Cluster", {"spec": {"instances": 1, "storage": {"size": "1Gi"}}})
	given.rules([restricted, database], []) == []
}

test_a_borrowed_template_is_judged_where_it_is_written if {
	rollout := fixture.specified("Rollout", "canary", {"workloadRef": {"kind": "Deployment", "name": "web"}})
	lender := object.union(given.deployment(given.privileged), {"spec": {"replicas": 0}})
	[finding] := given.findings([baseline, rollout, lender], [])
	startswith(finding.message, "the pods of Rollout/default/canary ")
	finding.resource.kind == "Deployment"
	given.rules([baseline, rollout], [lender]) == refused
}

test_a_fragment_leaves_nothing_unset if {
	given.rules([restricted, fixture.workload("Deployment", {})], []) == []
	given.rules([restricted, given.deployment({})], []) == unset
}

test_a_pod_that_does_not_decode_is_not_judged if {
	every odd in [{"hostPID": "yes"}, {"securityContext": []}, {"tolerations": 1}] {
		given.rules([restricted, given.deployment(object.union(given.privileged, odd))], []) == []
	}
}

test_a_placeholder_switches_off_only_its_own_check if {
	context := {"privileged": "${DEBUG}", "runAsUser": "${UID}", "capabilities": {"add": ["${CAPABILITY}"]}}
	open := given.running({"securityContext": context, "ports": [{"containerPort": "${PORT}"}]})
	given.rules([baseline, given.deployment(open)], []) == []
	[finding] := given.findings([baseline, given.deployment(object.union(open, {"hostPID": true}))], [])
	endswith(finding.message, `"baseline:latest": host namespaces`)
}

test_a_placeholder_is_not_unset if {
	every context in ["${CONTEXT}", {"allowPrivilegeEscalation": "${NO}", "capabilities": {"drop": "${ALL}"}}] {
		spec := object.union(given.running({"securityContext": context}), {"securityContext": "${POD}"})
		given.rules([restricted, given.deployment(spec)], []) == []
	}
}

test_a_placeholder_for_the_level_or_its_version if {
	every labels in [{given.enforce: "${LEVEL}"}, {given.enforce: "baseline", $"{given.enforce}-version": "v1.${MINOR}"}] {
		given.rules([given.namespace(labels), given.deployment(given.privileged)], []) == []
	}
}

test_a_placeholder_in_another_label_changes_nothing if {
	labelled := given.namespace({given.enforce: "baseline", "pod-security.kubernetes.io/warn": "${LEVEL}"})
	given.rules([labelled, given.deployment(given.privileged)], []) == refused
}

test_null_is_unset if {
	spec := object.union(given.running({"securityContext": null}), {"securityContext": {"runAsNonRoot": null}})
	given.rules([restricted, given.deployment(spec)], []) == unset
}

test_the_server_decides_the_version if {
	given.rules([baseline, probing], [fixture.kubernetes(33)]) == []
	given.rules([baseline, probing], [fixture.kubernetes(34)]) == refused
	given.rules([baseline, probing], [fixture.kubernetes(99)]) == refused
}

test_snapshots_that_disagree_state_no_version if {
	given.rules([baseline, probing], [fixture.kubernetes(34), fixture.kubernetes(35)]) == []
}

test_a_pod_that_a_newer_server_admits if {
	root := given.deployment({"hostUsers": false, "securityContext": {"runAsUser": 0}})
	given.rules([restricted, root], [fixture.kubernetes(34)]) == refused
	given.rules([restricted, root], []) == unset
	pinned := given.namespace({given.enforce: "restricted", $"{given.enforce}-version": "v1.34"})
	given.rules([pinned, root], []) == refused
}

test_the_reasons_are_the_newest_version_s if {
	[finding] := given.findings([baseline, object.union(probing, {"spec": {"template": {"spec": {"hostIPC": true}}}})], [])
	endswith(finding.message, "host namespaces, probe or lifecycle host")
}

test_signs_of_a_mutator if {
	every sign in [
		given.custom("mutations.gatekeeper.sh/v1", "ModifySet", {}),
		given.custom("kyverno.io/v1", "Policy", {"spec": {"rules": [{"mutate": {"foreach": []}, "validate": {}}]}}),
		given.custom("policies.kyverno.io/v1", "MutatingPolicy", {}),
		given.custom("admissionregistration.k8s.io/v1beta1", "MutatingAdmissionPolicy", {}),
		given.custom("route.openshift.io/v1", "Route", {}),
		fixture.annotated(restricted, {"openshift.io/sa.scc.mcs": "s0"}),
	] {
		given.rules([restricted, given.deployment({}), sign], []) == []
		given.rules([restricted, given.deployment({})], [sign]) == []
	}
}

test_what_is_no_sign_of_a_mutator if {
	every other in [
		given.custom("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", {}),
		given.custom("kyverno.io/v1", "ClusterPolicy", {"spec": {"rules": [{"mutate": {}, "validate": {"deny": {}}}]}}),
		given.custom("kyverno.io/v1", "ClusterPolicy", {"spec": {"rules": "mutate"}}),
	] {
		given.rules([restricted, given.deployment({}), other], []) == unset
	}
}

sidecar_set(fields) := fixture.specified("SidecarSet", "logs", {
	"selector": {"matchLabels": {"app": "web"}},
	"containers": [object.union({"name": "shipper", "image": "shipper"}, fields)],
	"volumes": [{"name": "logs", "hostPath": {"path": "/var/log"}}],
})

mounting := sidecar_set({"volumeMounts": [{"name": "logs", "mountPath": "/logs"}]})

test_a_sidecar_s_volume_counts_if_it_is_added if {
	[finding] := given.findings([baseline, mounting, given.deployment({"volumes": [{"name": "cache"}]})], [])
	endswith(finding.message, "hostPath volumes; without its sidecars the pod would pass")
	finding.field == "spec.template.spec"
	finding.related[1].message == "SidecarSet/logs adds this"
	given.rules([baseline, sidecar_set({}), given.deployment({})], []) == []
	given.rules([baseline, mounting, given.deployment({"volumes": [{"name": "logs"}]})], []) == []
}

test_a_sidecar_does_not_shift_the_field if {
	[finding] := given.findings([baseline, mounting, given.deployment(given.privileged)], [])
	finding.field == "spec.template.spec.containers[0].securityContext.privileged"
	not contains(finding.message, "sidecars")
}

test_a_replaced_container_is_not_judged if {
	given.rules([baseline, sidecar_set({"name": "app"}), given.deployment(given.privileged)], []) == []
}

hardened := object.union(
	given.running({"securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}}),
	{"securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}}},
)

test_a_sidecar_that_leaves_fields_unset if {
	[finding] := given.findings([restricted, sidecar_set({}), given.deployment(hardened)], [])
	finding.rule == "admission/pod-security-unset"
	endswith(finding.message, "without its sidecars the pod would pass")
	count(finding.related) == 2
}

test_a_mesh_s_containers_are_left_out if {
	meshed := given.namespace({given.enforce: "restricted", "istio-injection": "enabled"})
	given.rules([meshed, given.deployment(hardened)], []) == []
	given.rules([meshed, given.deployment(given.privileged)], []) == refused
}

test_a_claim_template_replaces_the_volume_of_its_name if {
	template := fixture.template({"volumes": [{"name": "data", "hostPath": {"path": "/data"}}]})
	given.rules([baseline, fixture.whole("StatefulSet", {"template": template})], []) == refused
	claims := [object.union(fixture.claim("1Gi", {}), {"metadata": {"name": "data"}})]
	claiming := fixture.whole("StatefulSet", {"template": template, "volumeClaimTemplates": claims})
	given.rules([baseline, claiming], []) == []
}
