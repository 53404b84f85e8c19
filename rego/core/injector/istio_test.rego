package audit.core.injector.istio_test

import data.audit.core.fixture_test as fx
import data.audit.core.injector.fixture_test as ix

meshed := ix.namespace({"istio-injection": "enabled"}, {})

both := {"istio-init", "istio-proxy"}

values(tree) := ix.config_map("istio-sidecar-injector", tree)

sized(cpu) := values({"global": {"proxy": {"resources": {"limits": {"cpu": cpu}}}}})

installed(spec) := object.union(fx.specified("IstioOperator", "mesh", spec), version) if {
	version := {"apiVersion": "install.istio.io/v1alpha1"}
}

test_a_config_map_is_complete if {
	ix.size([meshed, values({}), fx.pod({})], "istio-proxy") == [{}, {}]
	ix.size([meshed, sized(0.5), fx.pod({})], "istio-proxy") == [{"cpu": "500m"}, {"cpu": "500m"}]
}

test_a_configuration_that_cannot_be_trusted_counts_as_none if {
	every configuration in [
		[sized("1"), ix.elsewhere(sized("3"))],
		[sized("${CPU}")],
		[sized("lots")],
		[values([])],
		[values({"pilot": {"cni": {"enabled": "${CNI}"}}})],
		[values({"global": {"tag": "${TAG}"}})],
		[fx.new("ConfigMap", "istio-sidecar-injector", {"data": {"values": "{"}})],
		[fx.new("ConfigMap", "istio-sidecar-injector", {})],
		[installed({"profile": "${PROFILE}"})],
		[installed({"values": {"global": {"proxy": "${PROXY}"}}})],
		[installed({"tag": "1.30.3", "values": {"global": "${GLOBAL}"}})],
		[values({"sidecarInjectorWebhook": {"neverInjectSelector": [{"matchLabels": {"batch": true}}]}})],
		[values({"sidecarInjectorWebhook": {"alwaysInjectSelector": [{"matchExpressions": {"key": "a"}}]}})],
		[values({"pilot": {"env": ["ENABLE_NATIVE_SIDECARS"]}})],
	] {
		ix.assumed(array.concat([meshed, fx.pod({})], configuration)) == both
	}
}

test_equal_configurations_are_one if {
	ix.assumed([meshed, fx.pod({}), sized("1"), ix.elsewhere(sized("1000m"))]) == set()
}

test_a_placeholder_in_a_setting_that_is_not_read_does_no_harm if {
	ix.assumed([meshed, fx.pod({}), values({"global": {"hub": "${HUB}"}})]) == set()
}

test_a_config_map_beats_an_operator if {
	ix.size([meshed, fx.pod({}), installed({}), sized("1")], "istio-proxy")[1] == {"cpu": "1"}
}

test_the_demo_profile if {
	ix.size([meshed, fx.pod({}), installed({"profile": "demo"})], "istio-proxy") == [
		{"cpu": "10m", "memory": "40Mi"},
		{"cpu": "2", "memory": "1Gi"},
	]
}

test_namespaces_by_default if {
	by_default := values({"sidecarInjectorWebhook": {"enableNamespacesByDefault": true}})
	ix.names([by_default, fx.pod({})]) == both
	ix.names([by_default, fx.pod({}), ix.namespace({"istio-injection": "disabled"}, {})]) == set()
	ix.names([values({}), fx.pod({})]) == set()
}

test_auto_inject_disabled_needs_a_wish if {
	webhook := {"alwaysInjectSelector": [{}, {"matchLabels": {"tier": "front"}}]}
	manual := values({"global": {"proxy": {"autoInject": "disabled"}}, "sidecarInjectorWebhook": webhook})
	ix.names([meshed, manual, fx.pod({})]) == set()
	ix.names([meshed, manual, ix.pod({"tier": "front"}, {})]) == both
	ix.names([meshed, manual, ix.pod({}, {"sidecar.istio.io/inject": "true"})]) == both
}

test_an_old_istio_has_no_native_proxy if {
	every tree, native in {
		{"global": {"tag": "1.26.2-distroless"}}: false,
		{"global": {"tag": "1.27.0"}}: true,
		{"global": {"tag": "latest"}}: true,
		{"global": {"tag": "1.24.0"}, "pilot": {"env": {"ENABLE_NATIVE_SIDECARS": true}}}: true,
		{"pilot": {"env": {"ENABLE_NATIVE_SIDECARS": "false"}}}: false,
	} {
		object.get(ix.rows([meshed, values(tree), fx.pod({})])["istio-proxy"], "init", false) == native
	}
}

test_an_operator_tells_the_version_too if {
	every spec, native in {
		{"tag": "1.26.2"}: false,
		{"tag": "1.30.3", "values": {"global": {"tag": "1.26.2"}}}: true,
		{"compatibilityVersion": "1.26"}: false,
		{"values": {"compatibilityVersion": "1.25"}}: false,
		{"compatibilityVersion": "1.27"}: true,
	} {
		object.get(ix.rows([meshed, installed(spec), fx.pod({})])["istio-proxy"], "init", false) == native
	}
}

test_only_false_keeps_the_proxy_from_being_native if {
	old := values({"global": {"tag": "1.26.2"}})
	ix.rows([meshed, old, ix.pod({}, {"sidecar.istio.io/nativeSidecar": "True"})])["istio-proxy"].init
}

test_an_opt_out_without_quotes_is_read_as_meant if {
	ix.names([meshed, ix.pod({}, {"sidecar.istio.io/inject": false})]) == set()
}

test_no_interception_no_init_container if {
	ix.names([meshed, ix.pod({}, {"sidecar.istio.io/interceptionMode": "NONE"})]) == {"istio-proxy"}
}

test_a_redefined_sidecar_template_cannot_be_sized if {
	objects := [meshed, fx.pod({}), values({"sidecarInjectorWebhook": {"templates": {"sidecar": "spec: {}"}}})]
	ix.names(objects) == set()
	fx.gaps(objects) == {"mesh-injection"}
}

test_a_placeholder_leaves_the_pod_without_a_proxy if {
	every objects in [
		[meshed, ix.pod({}, {"sidecar.istio.io/proxyCPU": "${CPU}"})],
		[meshed, ix.pod({"sidecar.istio.io/inject": "${MESH}"}, {})],
		[meshed, ix.pod({}, "${ANNOTATIONS}")],
		[meshed, fx.pod({"hostNetwork": "${HOST}"})],
		[ix.namespace({"istio.io/rev": "${REVISION}"}, {}), fx.pod({})],
		[ix.namespace({"istio-injection": "${MESH}"}, {}), fx.pod({}), fx.workload("Deployment", {})],
	] {
		ix.names(objects) == set()
		fx.gaps(objects) == {"unresolved-value"}
		ix.troubles(objects) == ["input/unresolved-value"]
	}
}

test_a_placeholder_does_not_matter_to_a_pod_that_opts_out if {
	revision := ix.namespace({"istio.io/rev": "${REVISION}"}, {})
	fx.gaps([revision, ix.pod({"sidecar.istio.io/inject": "false"}, {})]) == set()
	fx.gaps([revision, ix.pod({}, {"sidecar.istio.io/inject": "false"})]) == set()
}

test_a_placeholder_in_an_override_leaves_out_only_that_value if {
	override := fx.container("istio-proxy", {}, {"cpu": "${CPU}"})
	proxy := ix.rows([meshed, fx.pod({"containers": [fx.container("app", {}, {}), override]})])["istio-proxy"]
	[proxy.limits, proxy.unknown] == [{"memory": "1Gi"}, ["limits.cpu", "requests.cpu"]]
}

test_a_negative_size_is_refused if {
	ix.troubles([meshed, ix.pod({}, {"sidecar.istio.io/proxyCPU": "-1"})]) == ["injector/refused"]
}
