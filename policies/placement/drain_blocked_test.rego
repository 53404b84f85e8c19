package audit.rules.placement.drain_blocked_test

import data.audit.core.fixture_test as fx
import data.audit.core.placement.fixture_test as p
import data.audit.lib.testing

rule := "placement/drain-blocked"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	finding.field == "spec.minAvailable"
}

test_quiet_with_a_pod_to_spare if testing.quiet(rule, replace(testing.example(rule), "replicas: 2", "replicas: 3"))

budget(name, spec) := {
	"apiVersion": "policy/v1",
	"kind": "PodDisruptionBudget",
	"metadata": {"name": name},
	"spec": object.union({"selector": {}}, spec),
}

found(name, objects) := p.found(name, array.concat([p.steady("db", 4, 0, {}), p.pool(2)], objects), [])

blocks(spec, others) := count(found("drain-blocked", array.concat([budget("db", spec)], others)))

test_what_allows_no_eviction if {
	every spec in [{}, {"maxUnavailable": 0}, {"maxUnavailable": "0%"}, {"minAvailable": "80%"}, {"minAvailable": 9}] {
		blocks(spec, []) == 1
	}
	every spec in [{"maxUnavailable": "1%"}, {"minAvailable": "75%"}, {"minAvailable": 0}, {"selector": null}] {
		blocks(spec, []) == 0
	}
}

test_an_autoscaler_may_make_room if {
	target := {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db"}
	scaler := fx.specified("HorizontalPodAutoscaler", "db", {"scaleTargetRef": target, "maxReplicas": 5})
	blocks({"minAvailable": 4}, [scaler]) == 0
	blocks({"minAvailable": "80%"}, [scaler]) == 0
	blocks({"minAvailable": "100%"}, [scaler]) == 1
}

test_pods_that_are_not_counted_may_make_up_a_number if {
	unseen := {"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": "x"}}
	blocks({"minAvailable": 4}, [unseen]) == 0
	blocks({"minAvailable": 4}, [p.daemon("logs", 0, {})]) == 0
	blocks({"maxUnavailable": 0}, [unseen]) == 1
}

test_two_budgets_for_one_pod if {
	[finding] := found("drain-blocked", [budget(name, {"maxUnavailable": 1}) | some name in ["b", "a"]])
	finding.resource.name == "b"
}

test_quiet_with_one_node if p.found("drain-blocked", [p.steady("db", 1, 0, {}), budget("db", {}), p.pool(1)], []) == []

test_a_budget_that_cannot_be_read_is_said_to_be_so if {
	every spec in [{"minAvailable": "${N}"}, {"minAvailable": "all"}, {"selector": {"matchLabels": {"a b": "c"}}}] {
		blocks(spec, []) == 0
		count(found("unknown", [budget("db", spec)])) == 1
	}
}
