package audit.rules.placement.unknown_test

import data.audit.core.placement.fixture_test as p
import data.audit.lib.testing

rule := "placement/unknown"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	finding.field == "spec.template.spec.schedulerName"
}

test_quiet_for_the_default_scheduler if testing.quiet(rule, replace(testing.example(rule), "gang-", "default-"))

test_quiet_for_a_member_of_a_group if {
	p.found("unknown", [p.steady("a", 3, 1, {}), p.steady("b", 3, 1, {}), p.pool(1)], []) == []
}

test_points_at_the_undeclared_label if {
	[finding] := p.found("unknown", [p.steady("db", 1, 1, p.spreading("db", p.zone, {})), p.pool(1)], [])
	finding.field == "spec.template.spec.topologySpreadConstraints[0].topologyKey"
}
