package audit.rules.graph.invalid_schema_test

import data.audit.lib.testing

rule := "graph/invalid-schema"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, `did you mean "integer"?`)
}

test_near_miss_is_quiet if {
	near := replace(example, "port: int ", "port: integer ")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
