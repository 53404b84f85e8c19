package audit.rules.graph.cycle_test

import data.audit.lib.testing

rule := "graph/cycle"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, "first -> second -> first")
}

test_near_miss_is_quiet if {
	near := replace(example, "${first.", "${schema.")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
