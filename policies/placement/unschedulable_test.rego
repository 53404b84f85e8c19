package audit.rules.placement.unschedulable_test

import data.audit.core.fixture_test as fx
import data.audit.core.placement.fixture_test as p
import data.audit.lib.testing

rule := "placement/unschedulable"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	endswith(finding.message, "7 pods of 1500m cpu; 3 nodes with 3720m free hold 6")
	startswith(finding.help, `grow pool "general" from 3 to at least 4 nodes, or run at most 6 pods`)
	[finding.field, finding.overrun.excess] == ["spec.replicas", "1"]
}

test_quiet_with_the_count_that_it_names if testing.quiet(rule, replace(testing.example(rule), "count: 3", "count: 4"))

test_says_why_nodes_are_not_eligible if {
	declared := p.pools([{"count": 2}, {"name": "db", "count": 1, "labels": {"db": "y"}, "taints": [taint]}])
	[finding] := p.found("unschedulable", [p.steady("db", 1, 1, {"nodeSelector": {"db": "y"}}), declared], [])
	finding.field == "spec.template.spec"
	finding.notes == [
		"not eligible: 2 nodes that its node selector or node affinity does not match",
		"not eligible: 1 node with the taint db:NoSchedule, which it does not tolerate",
	]
}

taint := {"key": "db", "effect": "NoSchedule"}

test_names_no_count_where_none_helps if {
	apart := p.steady("db", 3, 1, p.avoiding([p.term("db", p.zone)]))
	[finding] := p.found("unschedulable", [apart, p.pools([{"count": 2, "zones": ["a", "b"]}])], [])
	finding.help == "run at most 2 pods, or make the anti-affinity preferred"
}

test_relates_the_autoscaler_that_sets_the_count if {
	target := {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db"}
	scaler := fx.specified("HorizontalPodAutoscaler", "db", {"scaleTargetRef": target, "minReplicas": 5, "maxReplicas": 9})
	[finding] := p.found("unschedulable", [p.steady("db", 1, 1, {}), scaler, p.pool(1)], [])
	[each.message | some each in finding.related] == ["this minimum gives the number of pods"]
}
