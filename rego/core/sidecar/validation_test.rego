package audit.core.sidecar.validation_test

import data.audit.core.fixture_test as fx
import data.audit.core.sidecar.injection_test as sets

plain := sets.injecting(sets.proxy({}))

changed(spec) := object.union(plain, {"spec": spec})

canary(name, base, strategy) := fx.annotated(
	sets.set_of(name, {"containers": [sets.proxy({})], "updateStrategy": {"type": strategy}}),
	{"apps.kruise.io/sidecarset-canary": "true", "apps.kruise.io/sidecarset-base": base},
)

test_refused_sets_inject_nothing if {
	every item in [
		json.remove(plain, ["spec/selector"]),
		changed({"selector": {"matchExpressions": [{"key": "app", "operator": "In"}]}}),
		changed({"namespaceSelector": {}}),
		changed({"containers": []}),
		changed({"initContainers": [sets.proxy({})]}),
		object.union(plain, {"metadata": {"name": "has.dot"}}),
		sets.injecting({"name": "proxy"}),
		sets.injecting(sets.proxy({"podInjectPolicy": "Sometimes"})),
		sets.injecting(sets.proxy({"shareVolumePolicy": {"type": "Enabled"}})),
		sets.injecting(sets.proxy({"volumeMounts": [{"name": "gone", "mountPath": "/data"}]})),
		sets.injecting(sets.proxy({"volumeDevices": [{"name": "gone", "devicePath": "/dev/data"}]})),
		sets.injecting(sets.proxy({"resources": {"requests": {"cpu": 2}, "limits": {"cpu": 1}}})),
		canary("next", "next", "NotUpdate"),
		canary("next", "mesh", "RollingUpdate"),
	] {
		fx.rules([item, fx.pod({})]) == ["sidecar/invalid-sidecarset"]
		sets.cpu([item, fx.pod({})]) == {}
	}
}

test_a_canary_cannot_be_a_base if {
	first := canary("next", "mesh", "NotUpdate")
	fx.rules([plain, first]) == []
	fx.rules([plain, first, canary("last", "next", "NotUpdate")]) == ["sidecar/invalid-sidecarset"]
}

test_a_policy_needs_limits_or_requests_even_if_empty if {
	fx.rules([sets.injecting(sets.sized({"limits": {}}))]) == []
	fx.rules([sets.injecting(sets.sized({}))]) == ["sidecar/invalid-policy"]
	fx.rules([sets.injecting(object.union(sets.half, {"resources": {"limits": {}}}))]) == []
	capital := object.union(sets.half, {"resourcesPolicy": {"targetContainersMode": "Sum"}})
	fx.rules([sets.injecting(capital)]) == ["sidecar/invalid-policy"]
}

test_a_fixed_namespace_discards_the_selector_unread if {
	item := changed({"namespace": "default", "namespaceSelector": {}})
	fx.rules([item, fx.pod({})]) == []
	sets.cpu([item, fx.pod({})]) == {"proxy": ""}
}

test_an_unknown_field_is_sized_as_dropped if {
	objects := [sets.injecting(sets.sized({"requests": {"cpu": "cpu/2", "storage": "1Gi"}})), fx.pod({})]
	fx.rules(objects) == ["sidecar/unknown-field"]
	fx.report(objects).sidecars[0].requests == {"cpu": "500m"}
}

second(spec) := fx.specified("SidecarSet", "second", object.union({"containers": [sets.proxy({})]}, spec))

conflict(objects) := "sidecar/name-conflict" in rules if rules := fx.rules(objects)

test_when_selectors_overlap if {
	every term, want in {
		{"key": "app", "operator": "In", "values": ["db"]}: false,
		{"key": "app", "operator": "In", "values": ["db", "web"]}: true,
		{"key": "app", "operator": "NotIn", "values": ["web"]}: false,
		{"key": "app", "operator": "NotIn", "values": ["db"]}: true,
		{"key": "app", "operator": "DoesNotExist"}: false,
		{"key": "app", "operator": "Exists"}: true,
		{"key": "tier", "operator": "In", "values": ["db"]}: true,
		# Both can match one pod, but OpenKruise takes them as disjoint.
		{"key": "tier", "operator": "Exists"}: false,
	} {
		conflict([plain, second({"selector": {"matchExpressions": [term]}})]) == want
	}
}

test_namespaces_part_two_sets_only_if_both_have_one if {
	elsewhere := second({"selector": plain.spec.selector, "namespace": "b"})
	conflict([plain, elsewhere]) == true
	conflict([changed({"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "a"}}}), elsewhere]) == false
}

test_a_paused_set_holds_its_names_and_a_refused_one_does_not if {
	rival := second({"selector": plain.spec.selector})
	conflict([changed({"injectionStrategy": {"paused": true}}), rival]) == true
	conflict([changed({"namespaceSelector": {}}), rival]) == false
	conflict([sets.native(sets.proxy({})), rival]) == false
}
