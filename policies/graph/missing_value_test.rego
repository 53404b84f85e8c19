package audit.rules.graph.missing_value_test

import data.audit.lib.testing

rule := "graph/missing-value"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, "reads schema.spec.port, which has no value")
}

test_near_miss_is_quiet if {
	near := replace(example, "port: integer", "port: integer | default=80")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
