package audit.rules.graph.invalid_id_test

import data.audit.lib.testing

rule := "graph/invalid-id"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, `the id "namespace" is a reserved word`)
}

test_near_miss_is_quiet if {
	near := replace(example, "id: namespace", "id: namespaces")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
