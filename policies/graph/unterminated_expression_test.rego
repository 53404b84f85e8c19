package audit.rules.graph.unterminated_expression_test

import data.audit.lib.testing

rule := "graph/unterminated-expression"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, "never closed")
}

test_near_miss_is_quiet if {
	near := replace(example, `metadata.name"`, `metadata.name}"`)
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
