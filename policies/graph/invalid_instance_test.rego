package audit.rules.graph.invalid_instance_test

import data.audit.lib.testing

rule := "graph/invalid-instance"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, "spec.port must be at most 65535, not the number 80800")
}

test_near_miss_is_quiet if {
	near := replace(example, "80800", "65535")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
