package audit.rules.graph.time_gate_test

import data.audit.lib.testing

rule := "graph/time-gate"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, "wakes at 2030-01-01T02:00:00Z")
}

test_near_miss_is_quiet if {
	near := replace(example, "time.now() -", "timestamp('2031-01-01T00:00:00Z') -")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
