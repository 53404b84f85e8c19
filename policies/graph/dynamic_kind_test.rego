package audit.rules.graph.dynamic_kind_test

import data.audit.lib.testing

rule := "graph/dynamic-kind"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, `the kind of node "store" is computed`)
}

test_near_miss_is_quiet if {
	near := replace(example, `"${choice.store}"`, "Secret")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
