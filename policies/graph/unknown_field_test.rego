package audit.rules.graph.unknown_field_test

import data.audit.lib.testing

rule := "graph/unknown-field"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, `schema.spec has no field "prot"; did you mean "port"?`)
}

test_near_miss_is_quiet if {
	near := replace(example, "prot", "port")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
