package audit.rules.graph.type_mismatch_test

import data.audit.lib.testing

rule := "graph/type-mismatch"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, "data.value takes string, and ${schema.spec.port} is int")
}

test_near_miss_is_quiet if {
	near := replace(example, "integer", "string")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
