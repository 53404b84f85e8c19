package audit.core.pod.effective_test

import data.audit.core.fixture_test as fx

cpu(objects) := [fx.total(objects, "requests.cpu"), fx.total(objects, "limits.cpu")]

pod(resources, containers) := fx.pod({"resources": resources, "containers": containers})

test_when_the_pod_level_request_is_defaulted if {
	objects := [
		fx.limit_range({"defaultRequest": {"cpu": "100m"}, "default": {"cpu": "500m"}}),
		pod({"limits": {"cpu": 2}}, [fx.container("app", {}, {})]),
	]
	every minor, want in {33: ["100m", "500m"], 34: ["2", "2"], 36: ["2", "2"], 37: ["100m", "2"]} {
		cpu(array.concat(objects, [fx.kubernetes(minor)])) == want
	}
}

test_the_pod_level_limit_is_defaulted_if_every_container_has_one if {
	limited := fx.container("app", {"cpu": "200m"}, {"cpu": "500m"})
	cpu([fx.kubernetes(37), pod({"requests": {"cpu": 1}}, [limited])]) == ["1", "1"]
	cpu([fx.kubernetes(37), pod({"requests": {"cpu": "300m"}}, [limited])]) == ["300m", "500m"]
	cpu([fx.kubernetes(37), pod({"requests": {"cpu": 1}}, [limited, fx.container("free", {}, {})])]) == ["1", "500m"]
	cpu([fx.kubernetes(36), pod({"requests": {"cpu": 1}}, [limited])]) == ["1", "500m"]
}

test_a_late_default_covers_the_sidecars if {
	proxy := fx.container("proxy", {"cpu": "100m"}, {})
	objects := [
		fx.specified("SidecarSet", "mesh", {"selector": {"matchLabels": {"app": "web"}}, "containers": [proxy]}),
		fx.pod({"resources": {"limits": {"cpu": 2}}}),
	]
	"sidecar/pod-resources-exceeded" in fx.rules(objects)
	later := array.concat(objects, [fx.kubernetes(37)])
	fx.rules(later) == []
	cpu(later) == ["1100m", "2"]
}

test_a_late_default_can_be_above_the_limit if {
	fx.rules([fx.kubernetes(37), fx.pod({"resources": {"limits": {"cpu": "500m"}}})]) == ["quota/invalid-resources"]
}

test_empty_pod_level_resources_make_a_pod_best_effort_until_1_37 if {
	objects := [fx.pod({"resources": {}}), object.union(fx.quota({"pods": 0}), {"spec": {"scopes": ["BestEffort"]}})]
	fx.rules(objects) == ["quota/exceeded"]
	fx.rules(array.concat(objects, [fx.kubernetes(37)])) == []
}

test_a_limit_range_takes_huge_pages_from_the_containers if {
	bounds := fx.limit_range({"type": "Pod", "max": {"hugepages-2Mi": "64Mi"}})
	every pages, want in {"64Mi": [], "66Mi": ["quota/limit-range"]} {
		app := fx.container("app", {}, {"memory": "1Mi", "hugepages-2Mi": pages})
		fx.rules([bounds, pod({"limits": {"memory": "1Gi", "hugepages-2Mi": "128Mi"}}, [app])]) == want
	}
}

test_too_many_huge_pages_are_shown_at_the_containers if {
	bounds := fx.limit_range({"type": "Pod", "max": {"hugepages-2Mi": "64Mi"}})
	app := fx.container("app", {}, {"memory": "1Mi", "hugepages-2Mi": "66Mi"})
	[finding] := fx.report([bounds, pod({"limits": {"memory": "1Gi", "hugepages-2Mi": "128Mi"}}, [app])]).findings
	finding.field == "spec.containers"
}
