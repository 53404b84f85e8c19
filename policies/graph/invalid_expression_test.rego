package audit.rules.graph.invalid_expression_test

import data.audit.lib.testing

rule := "graph/invalid-expression"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, "does not parse")
}

test_near_miss_is_quiet if {
	near := replace(example, `port}"`, `port)}"`)
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
