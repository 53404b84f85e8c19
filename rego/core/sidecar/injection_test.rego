package audit.core.sidecar.injection_test

import data.audit.core.fixture_test as fx

selecting := {"selector": {"matchLabels": {"app": "web"}}}

set_of(name, spec) := fx.specified("SidecarSet", name, object.union(selecting, spec))

proxy(fields) := object.union({"name": "proxy", "image": "proxy"}, fields)

sized(expressions) := proxy({"resourcesPolicy": {"targetContainersMode": "sum", "resourcesExpr": expressions}})

half := sized({"requests": {"cpu": "cpu/2"}})

injecting(sidecar) := set_of("mesh", {"containers": [sidecar]})

native(sidecar) := set_of("mesh", {
	"initContainers": [object.union(sidecar, {"restartPolicy": "Always"})],
	"updateStrategy": {"type": "NotUpdate"},
})

# The cpu request of each injected container.
cpu(objects) := {row.container: object.get(row.requests, "cpu", "") | some row in rows} if {
	rows := fx.report(objects).sidecars
}

test_targets_are_the_running_containers_of_the_pod_itself if {
	running := object.union(fx.container("log", {"cpu": 3}, {}), {"restartPolicy": "Always"})
	inits := [fx.container("setup", {"cpu": 8}, {}), running]
	cpu([injecting(half), fx.pod({"initContainers": inits})]) == {"proxy": "2"}
}

test_a_name_that_any_matching_set_declares_is_no_target if {
	other := set_of("other", {"containers": [proxy({"name": "log"})]})
	apps := [fx.container("app", {"cpu": 1}, {}), fx.container("log", {"cpu": 8}, {})]
	cpu([injecting(half), other, fx.pod({"containers": apps})]).proxy == "500m"
}

test_a_container_that_was_injected_before_is_no_target if {
	copied := object.union(fx.container("old", {"cpu": 8}, {}), {"env": [{"name": "IS_INJECTED", "value": "true"}]})
	app := object.union(fx.container("app", {"cpu": 1}, {}), {"env": [{"name": "DEBUG", "value": "true"}]})
	template := fx.template({"containers": [app, copied]})
	cpu([injecting(half), fx.workload("Deployment", {"template": template})]) == {"proxy": "500m"}
}

test_pod_level_resources_are_not_read if {
	cpu([injecting(half), fx.pod({"resources": {"requests": {"cpu": 8}}})]) == {"proxy": "500m"}
}

test_sidecars_can_break_a_pod_level_request if {
	objects := [injecting(half), fx.pod({"resources": {"limits": {"cpu": 8}}})]
	fx.rules(objects) == ["sidecar/pod-resources-exceeded"]
	cpu(objects) == {"proxy": "500m"}
}

test_a_limit_of_zero_is_a_value_and_none_is_unlimited if {
	constant := injecting(sized({"limits": {"cpu": "200m", "memory": ""}}))
	fx.report([constant, fx.asking({}, {"cpu": 0})]).sidecars[0].limits == {"cpu": "200m"}
	fx.report([constant, fx.asking({}, {})]).sidecars[0].limits == {}
}

test_a_skipped_limit_takes_the_default if {
	bounds := fx.limit_range({"defaultRequest": {"cpu": "10m"}})
	row := fx.report([injecting(sized({"limits": {"cpu": "cpu"}})), bounds, fx.pod({})]).sidecars[0]
	[row.requests, row.limits] == [{"cpu": "10m"}, {}]
}

test_a_pod_that_cannot_be_sized_has_no_rows_and_is_charged_bare if {
	failing := object.union(sized({"requests": {"cpu": "cpu*cpu"}}), {"name": "bad"})
	objects := [set_of("mesh", {"containers": [half, failing]}), fx.pod({}), fx.quota({"memory": "1Gi"})]
	cpu(objects) == {}
	fx.total(objects, "requests.cpu") == "1"
	fx.gaps(objects) == {"sidecar-not-sized"}
	fx.rules(objects) == ["sidecar/evaluation-failed"]
}

test_a_constant_needs_a_target_too if {
	sidecar := object.union(sized({"requests": {"cpu": "50m"}}), {"resourcesPolicy": {"targetContainersNameRegex": "^x"}})
	fx.rules([injecting(sidecar), fx.pod({})]) == ["sidecar/no-target-container"]
}

test_who_owns_a_refusal if {
	fx.rules([injecting(half), fx.pod({}), fx.limit_range({"min": {"cpu": 1}})]) == ["sidecar/limit-range-violation"]
	limited := fx.asking({}, {"cpu": 1})
	whole := injecting(sized({"limits": {"cpu": "cpu"}}))
	fx.rules([whole, limited, fx.limit_range({"type": "Pod", "max": {"cpu": 1}})]) == ["quota/limit-range"]
	fx.rules([injecting(half), limited, fx.quota({"limits.cpu": 9})]) == ["quota/must-specify"]
}

test_a_static_sidecar_keeps_extended_resources if {
	gpu := proxy({"resources": {"limits": {"example.com/gpu": 1}}})
	fx.total([injecting(gpu), fx.pod({})], "requests.example.com/gpu") == "1"
}

test_hot_upgrade_doubles_all_but_a_plain_init_container if {
	hot := {"upgradeStrategy": {"upgradeType": "HotUpgrade"}}
	cpu([native(object.union(half, hot)), fx.pod({})]) == {"proxy-1": "500m", "proxy-2": "500m"}
	cpu([set_of("mesh", {"initContainers": [proxy(hot)]}), fx.pod({})]) == {"proxy": ""}
}

test_the_same_name_replaces_in_one_list_and_clashes_across_them if {
	named := fx.pod({"containers": [fx.container("app", {"cpu": 1}, {}), fx.container("proxy", {"cpu": 8}, {})]})
	fx.total([injecting(half), named], "requests.cpu") == "1500m"
	fx.rules([native(half), named]) == ["sidecar/duplicate-container"]
}

test_a_replaced_container_is_not_validated if {
	# The default limit would be below its request, but the webhook replaces it before validation.
	named := fx.pod({"containers": [fx.container("app", {"cpu": 1}, {}), fx.container("proxy", {"cpu": 8}, {})]})
	fx.rules([injecting(half), named, fx.limit_range({"default": {"cpu": 2}})]) == ["sidecar/container-replaced"]
}

test_which_templates_are_judged if {
	idle := fx.workload("Deployment", {"replicas": 0})
	children := [fx.owned(fx.workload("ReplicaSet", {}), idle), fx.owned(fx.pod({}), fx.workload("ReplicaSet", {}))]
	rows := fx.report(array.concat([injecting(half), idle], children)).sidecars
	[row.workload | some row in rows] == ["Deployment/default/web"]
	cpu([injecting(half), fx.annotated(fx.pod({}), {"kruise.io/sidecarset-injected-list": "mesh"})]) == {}
}

test_a_rollout_is_sized_by_the_template_that_it_borrows if {
	idle := fx.workload("Deployment", {"replicas": 0})
	rollout := fx.specified("Rollout", "next", {"workloadRef": fx.reference(idle)})
	fx.total([injecting(half), idle, rollout], "requests.cpu") == "1500m"
}

test_only_the_labels_of_the_template_count if {
	outside := {"metadata": {"labels": {"app": "web"}}, "spec": {"template": {"metadata": {"labels": {"app": "db"}}}}}
	cpu([injecting(half), object.union(fx.workload("Deployment", {}), outside)]) == {}
}

test_pausing_updates_does_not_pause_injection if {
	cpu([set_of("mesh", {"containers": [half], "updateStrategy": {"paused": true}}), fx.pod({})]) == {"proxy": "500m"}
}

test_the_namespaces_that_the_webhook_skips if {
	every value, want in {"openkruise": {}, "other": {"proxy": "500m"}} {
		labelled := fx.new("Namespace", "default", {"metadata": {"labels": {"control-plane": value}}})
		cpu([injecting(half), fx.pod({}), labelled]) == want
	}
}

test_the_namespace_of_kruise_is_skipped if {
	cpu([injecting(half), object.union(fx.pod({}), {"metadata": {"namespace": "kruise-system"}})]) == {}
}

test_a_paused_canary_replaces_nothing if {
	spec := {"containers": [proxy({})], "updateStrategy": {"type": "NotUpdate"}, "injectionStrategy": {"paused": true}}
	marks := {"apps.kruise.io/sidecarset-canary": "true", "apps.kruise.io/sidecarset-base": "mesh"}
	canary := fx.annotated(set_of("next", spec), marks)
	cpu([injecting(half), canary, fx.pod({})]) == {"proxy": "500m"}
}

labelled(labels) := object.union(fx.pod({}), {"metadata": {"labels": labels}})

test_a_placeholder_in_a_label_matters_only_if_a_selector_compares_it if {
	fx.rules([injecting(half), labelled({"app": "${APP}"})]) == ["input/unresolved-value"]
	fx.gaps([injecting(half), labelled({"app": "${APP}"})]) == {"unresolved-value"}
	cpu([injecting(half), labelled({"version": "${VERSION}"})]) == {"proxy": "500m"}
	elsewhere := set_of("mesh", {"containers": [half], "namespace": "shop"})
	fx.gaps([elsewhere, labelled({"app": "${APP}"})]) == set()
}

test_a_placeholder_in_a_label_of_the_namespace_is_a_doubt if {
	by_tier := set_of("mesh", {"containers": [half], "namespaceSelector": {"matchLabels": {"tier": "gold"}}})
	every labels, doubts in {{"tier": "${TIER}"}: 1, {"tier": "gold", "team": "${TEAM}"}: 0} {
		rules := fx.rules([by_tier, fx.new("Namespace", "default", {"metadata": {"labels": labels}}), fx.pod({})])
		count([rule | some rule in rules; rule == "sidecar/namespace-unknown"]) == doubts
	}
}

test_a_placeholder_in_a_name_refuses_nothing if {
	objects := [set_of("${APP}-mesh", {"containers": [proxy({"name": "${APP}-proxy"})]}), fx.pod({})]
	fx.rules(objects) == []
}

test_a_workload_that_cannot_be_read_is_still_selected if {
	other := labelled({"app": "other"})
	fx.rules([injecting(half), other]) == ["sidecar/selector-matches-nothing"]
	fx.rules([injecting(half), other, fx.workload("Deployment", {"replicas": "3"})]) == ["quota/invalid-resources"]
}

test_an_overflow_is_one_finding if {
	every expr in ["10P*1", "max((memory-16.5Gi)*10%, 64Mi)"] {
		objects := [injecting(sized({"requests": {"memory": expr}})), fx.asking({"memory": "1Gi"}, {})]
		fx.rules(objects) == ["sidecar/overflow"]
	}
	[refusal] := fx.report([injecting(sized({"requests": {"memory": "9Pi*1"}}))]).findings
	contains(refusal.message, "overflows and fails its trial run")
}

test_a_sidecar_that_replaces_the_only_container_has_no_target if {
	[refusal] := fx.report([injecting(object.union(half, {"name": "app"})), fx.pod({})]).findings
	contains(refusal.message, "has no target, as every running container")
}
