package audit.rules.graph.unsolvable_time_test

import data.audit.lib.testing

rule := "graph/unsolvable-time"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, "sets no timer")
}

test_near_miss_is_quiet if {
	near := replace(
		example,
		"time.now() >= timestamp('2030-01-01T00:00:00Z')",
		"time.now() - timestamp('2030-01-01T00:00:00Z') >= duration('0s')",
	)
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
