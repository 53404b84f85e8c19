package audit.rules.graph.weak_random_test

import data.audit.lib.testing

rule := "graph/weak-random"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, "repeats after 8 characters")
}

test_near_miss_is_quiet if {
	near := replace(example, "(24,", "(8,")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
