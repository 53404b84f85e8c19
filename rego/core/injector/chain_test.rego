package audit.core.injector.chain_test

import data.audit.core.fixture_test as fx
import data.audit.core.injector.fixture_test as ix

meshed := ix.namespace({"istio-injection": "enabled"}, {})

vault(more) := ix.pod({}, object.union({"vault.hashicorp.com/agent-inject": "true"}, more))

linkerd(more) := ix.pod({}, object.union({"linkerd.io/inject": "enabled"}, more))

otel(kind, name, spec) := object.union(fx.specified(kind, name, spec), {"apiVersion": "opentelemetry.io/v1beta1"})

test_an_assumed_size_hides_no_error_of_the_pods_own if {
	too_large := vault({"vault.hashicorp.com/agent-requests-cpu": "1"})
	troubles := ix.troubles([too_large, fx.quota({"limits.memory": "1Gi"})])
	troubles == ["quota/may-be-refused", "quota/may-be-refused", "quota/must-specify"]
}

test_an_override_that_is_refused_either_way_is_an_error if {
	override := fx.container("istio-proxy", {}, {"cpu": "5"})
	pod := fx.pod({"containers": [fx.container("app", {}, {}), override]})
	ix.troubles([meshed, pod, fx.limit_range({"max": {"cpu": "3"}})]) == ["sidecar/limit-range-violation"]
}

test_a_configured_injector_stays_in_the_second_result if {
	configured := ix.injector("vault", [{"name": "AGENT_INJECT_CPU_LIMIT", "value": "3"}])
	limited := ix.with_spec(vault({}), {"containers": [fx.container("app", {}, {"cpu": "1"})]})
	ix.troubles([meshed, configured, limited, fx.quota({"limits.cpu": "3"})]) == ["quota/exceeded"]
	ix.troubles([meshed, configured, limited, fx.quota({"limits.cpu": "4"})]) == ["quota/may-be-refused"]
}

test_a_denial_takes_every_injected_container_away if {
	objects := [meshed, vault({"vault.hashicorp.com/agent-init-first": "maybe"})]
	ix.names(objects) == set()
	fx.gaps(objects) == {"sidecar-not-sized"}
	fx.total(objects, "requests.cpu") == "1"
}

test_one_note_for_each_injector if {
	fx.rules([meshed, vault({}), fx.workload("Deployment", {})]) == ["quota/assumed-size", "quota/assumed-size"]
}

test_a_name_that_is_taken if {
	taken := ix.with_spec(vault({}), {"containers": [fx.container("vault-agent", {}, {})]})
	ix.troubles([taken, ix.injector("vault", [{"name": "AGENT_INJECT_LISTEN"}])]) == ["sidecar/duplicate-container"]
}

test_pod_level_resources if {
	pod := ix.pod({}, {"dapr.io/enabled": "on", "dapr.io/sidecar-cpu-request": "1"})
	ix.troubles([ix.with_spec(pod, {"resources": {"requests": {"cpu": "1500m"}}})]) == ["sidecar/pod-resources-exceeded"]
}

test_the_help_names_the_annotation_to_add if {
	pod := ix.with_spec(ix.pod({}, {"dapr.io/enabled": "YES"}), {"containers": [fx.container("app", {}, {"cpu": 1})]})
	[finding] := fx.report([pod, fx.quota({"limits.cpu": "9"})]).findings
	finding.help == "Set the pod's annotation dapr.io/sidecar-cpu-limit. Dapr has no default for it."
}

test_dapr_is_native_by_its_injectors_variable if {
	native := ix.injector("dapr-sidecar-injector", [{"name": "NATIVE_SIDECAR_ENABLED", "value": "true"}])
	ix.rows([native, ix.pod({}, {"dapr.io/enabled": "true"})]).daprd.init
	row := ix.rows([native, ix.pod({}, {"dapr.io/enabled": "true", "dapr.io/enable-native-sidecar": "no"})]).daprd
	not row.init
}

test_a_vault_variable_that_is_not_literal_is_no_configuration if {
	hidden := ix.injector("vault", [{"name": "AGENT_INJECT_CPU_LIMIT", "valueFrom": {"secretKeyRef": {"name": "s"}}}])
	ix.assumed([hidden, vault({})]) == {"vault-agent", "vault-agent-init"}
}

test_a_vault_patch_of_resources_is_assumed if {
	configured := ix.injector("vault", [{"name": "AGENT_INJECT_LISTEN", "value": ":8080"}])
	ix.assumed([configured, vault({})]) == set()
	patch := {"vault.hashicorp.com/agent-json-patch": `[{"op": "remove", "path": "/resources/limits"}]`}
	ix.assumed([configured, vault(patch)]) == {"vault-agent", "vault-agent-init"}
}

test_vault_refuses_its_system_namespaces if {
	ix.troubles([object.union(vault({}), {"metadata": {"namespace": "kube-system"}})]) == ["injector/refused"]
}

test_linkerd_is_sure_with_all_four_annotations if {
	four := {
		"config.linkerd.io/proxy-cpu-request": "1", "config.linkerd.io/proxy-memory-request": "1Gi",
		"config.linkerd.io/proxy-cpu-limit": "1", "config.linkerd.io/proxy-memory-limit": "1Gi",
	}
	ix.assumed([linkerd(four)]) == set()
	ix.assumed([linkerd(object.remove(four, ["config.linkerd.io/proxy-cpu-limit"]))]) == {"linkerd-init", "linkerd-proxy"}
}

test_linkerd_reads_its_namespace_selector if {
	only_labelled := ix.config_map("linkerd-config", {"proxyInjector": {"namespaceSelector": {"matchLabels": {"a": "b"}}}})
	ix.names([only_labelled, linkerd({})]) == set()
	ix.names([only_labelled, linkerd({}), ix.namespace({"a": "b"}, {})]) == {"linkerd-init", "linkerd-proxy"}
}

test_a_slip_on_the_namespace_is_reported_once if {
	objects := [ix.namespace({}, {"linkerd.io/inject": "true"}), linkerd({}), fx.workload("Deployment", {})]
	ix.troubles(objects) == ["injector/ignored"]
	ix.names(objects) == set()
}

test_a_placeholder_in_any_trigger_leaves_a_gap if {
	every key in [
		"linkerd.io/inject", "dapr.io/enabled", "vault.hashicorp.com/agent-inject", "sidecar.opentelemetry.io/inject",
		"instrumentation.opentelemetry.io/inject-java",
	] {
		objects := [ix.pod({}, {key: "${ON}"})]
		[ix.troubles(objects), fx.gaps(objects)] == [["input/unresolved-value"], {"unresolved-value"}]
	}
}

test_a_namespace_that_is_a_placeholder_leaves_a_gap_for_the_injectors_that_read_it if {
	no_labels := ix.namespace("${LABELS}", {})
	no_annotations := ix.namespace({}, "${ANNOTATIONS}")
	linkerd := ix.pod({}, {"linkerd.io/inject": "enabled"})
	every objects in [
		[no_labels, ix.pod({"sidecar.istio.io/inject": "true"}, {})],
		[no_labels, fx.pod({}), fx.workload("Deployment", {}), fx.new("Namespace", "other", _meshed)],
		[no_labels, linkerd],
		[no_annotations, linkerd],
		[no_annotations, ix.pod({}, {"instrumentation.opentelemetry.io/inject-java": "true"})],
	] {
		[ix.troubles(objects), fx.gaps(objects)] == [["input/unresolved-value"], {"unresolved-value"}]
		ix.names(objects) == set()
	}
	every objects in [
		[no_labels, ix.pod({}, {"dapr.io/enabled": "true"})],
		[no_labels, ix.pod({"sidecar.istio.io/inject": "false"}, {})],
		[no_annotations, ix.pod({"sidecar.istio.io/inject": "true"}, {})],
		[no_annotations, ix.pod({}, {"linkerd.io/inject": "disabled"})],
	] {
		[ix.troubles(objects), fx.gaps(objects)] == [[], set()]
	}
}

_meshed := {"metadata": {"labels": {"istio-injection": "enabled"}}}

test_a_collector_that_cannot_be_read_is_a_finding_and_a_gap if {
	collector := otel("OpenTelemetryCollector", "side", {"mode": "sidecar", "resources": {"limits": {"memory": "1GB"}}})
	objects := [collector, ix.pod({}, {"sidecar.opentelemetry.io/inject": "true"})]
	[ix.troubles(objects), fx.gaps(objects)] == [["quota/invalid-resources"], {"invalid-field"}]
}

test_go_is_assumed_beside_a_configured_java if {
	instrumentation := otel("Instrumentation", "auto", {"java": {"extensions": [{"image": "more"}]}})
	pod := ix.pod({}, {
		"instrumentation.opentelemetry.io/inject-java": "TRUE",
		"instrumentation.opentelemetry.io/inject-go": "default/auto",
		"instrumentation.opentelemetry.io/container-names": "app",
	})
	count(ix.names([instrumentation, pod])) == 3
	ix.assumed([instrumentation, pod]) == {"opentelemetry-auto-instrumentation"}
}

test_a_pod_from_a_cluster_gets_nothing_from_any_injector if {
	logs := {"name": "logs", "image": "logs"}
	sidecars := fx.specified("SidecarSet", "logs", {"selector": {"matchLabels": {"app": "web"}}, "containers": [logs]})
	count(ix.names([meshed, sidecars, vault({})])) == 5
	ix.names([meshed, sidecars, object.union(vault({}), {"status": {"phase": "Running"}})]) == set()
}

test_a_borrowed_pod_template_sets_an_injector_off if {
	template := object.union(fx.template({}), {"metadata": {"annotations": {"dapr.io/enabled": "true"}}})
	lender := {"apiVersion": "v1", "kind": "PodTemplate", "metadata": {"name": "lent"}, "template": template}
	rollout := fx.specified("Rollout", "web", {"workloadRef": {"apiVersion": "v1", "kind": "PodTemplate", "name": "lent"}})
	ix.names([lender, rollout]) == {"daprd"}
}

test_an_empty_switch_is_false if {
	ix.names([vault({"vault.hashicorp.com/agent-pre-populate": ""})]) == {"vault-agent"}
	native := ix.injector("dapr-sidecar-injector", [{"name": "NATIVE_SIDECAR_ENABLED", "value": "true"}])
	row := ix.rows([native, ix.pod({}, {"dapr.io/enabled": "true", "dapr.io/enable-native-sidecar": ""})]).daprd
	not row.init
}

test_white_space_makes_an_annotation_no_quantity if {
	every pod, rule in {
		ix.pod({"sidecar.istio.io/inject": "true"}, {"sidecar.istio.io/proxyCPU": "100m "}): "injector/refused",
		vault({"vault.hashicorp.com/agent-limits-cpu": "1\n"}): "injector/refused",
		linkerd({"config.linkerd.io/proxy-cpu-limit": " 1"}): "injector/ignored",
		ix.pod({}, {"dapr.io/enabled": "true", "dapr.io/sidecar-cpu-limit": "1 "}): "injector/ignored",
	} {
		ix.troubles([pod]) == [rule]
	}
}

test_linkerd_values_of_a_wrong_type_count_as_none if {
	every tree in [
		{"proxy": "${PROXY}"},
		{"proxy": {"resources": {"cpu": "100m"}}},
		{"proxyInjector": "${INJECTOR}"},
		{"proxyInjector": {"namespaceSelector": {"matchExpressions": [{"key": "a", "operator": "In", "values": "${V}"}]}}},
	] {
		ix.assumed([ix.config_map("linkerd-config", tree), linkerd({})]) == {"linkerd-init", "linkerd-proxy"}
	}
}

instrumented(more) := ix.pod({}, {$"instrumentation.opentelemetry.io/{key}": value |
	some key, value in object.union({"inject-java": "true"}, more)
})

test_each_of_several_languages_needs_its_containers_named if {
	two := {"inject-python": "true", "java-container-names": "app"}
	count(ix.names([instrumented(object.union(two, {"python-container-names": "app"}))])) == 2
	every more in [two, {"inject-sdk": "true"}, {"inject-python": "true", "container-names": ""}] {
		objects := [instrumented(more)]
		[ix.names(objects), ix.troubles(objects)] == [set(), ["injector/ignored"]]
	}
}

test_a_placeholder_matters_only_to_its_own_language if {
	unknown := {"python": {"resourceRequirements": {"limits": {"cpu": "${CPU}"}}}}
	pod := instrumented({"inject-python": "true", "container-names": "app"})
	ix.assumed([otel("Instrumentation", "auto", unknown), pod]) == {"opentelemetry-auto-instrumentation-python"}
}
