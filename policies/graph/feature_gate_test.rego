package audit.rules.graph.feature_gate_test

import data.audit.lib.testing

rule := "graph/feature-gate"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, "CELOmitFunction")
}

test_near_miss_is_quiet if {
	near := replace(example, "omit()", "optional.none()")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
