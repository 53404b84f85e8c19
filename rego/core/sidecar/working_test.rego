package audit.core.sidecar.working_test

import data.audit.core.fixture_test as fx

_working(policy, containers) := row.working if {
	sidecar := {"name": "proxy", "image": "proxy", "resourcesPolicy": policy}
	spec := {"selector": {"matchLabels": {"app": "web"}}, "containers": [sidecar]}
	[row] := fx.report([fx.specified("SidecarSet", "mesh", spec), fx.pod({"containers": containers})]).sidecars
}

test_a_step_has_the_targets_their_aggregate_and_the_result if {
	policy := {
		"targetContainersMode": "max",
		"targetContainersNameRegex": "^app",
		"resourcesExpr": {"requests": {"cpu": "cpu/2"}},
	}
	containers := [fx.container(name, {"cpu": cpu}, {}) | some [name, cpu] in [["app", 1], ["app-2", 3], ["log", 8]]]
	_working(policy, containers) == [{
		"key": "requests.cpu",
		"containers": ["app", "app-2"],
		"mode": "max",
		"aggregate": "3",
		"expression": "cpu/2",
		"result": "1500m",
	}]
}

test_a_skipped_limit_names_the_unlimited_target if {
	policy := {"targetContainersMode": "sum", "resourcesExpr": {"limits": {"cpu": "cpu/2"}}}
	[step] := _working(policy, [fx.container("app", {}, {"cpu": 1}), fx.container("log", {}, {})])
	step.unlimited == "log"
	object.filter(step, ["aggregate", "result"]) == {}
}

test_an_unknown_amount_is_no_zero if {
	policy := {"targetContainersMode": "sum", "resourcesExpr": {"requests": {"cpu": "cpu/2"}}}
	[step] := _working(policy, [fx.container("app", {"cpu": "${CPU}"}, {})])
	object.filter(step, ["aggregate", "result", "unlimited"]) == {}
}
