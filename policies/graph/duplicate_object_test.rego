package audit.rules.graph.duplicate_object_test

import data.audit.lib.testing

rule := "graph/duplicate-object"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, "ConfigMap/shop/site is created by Graph/shop/site twice")
}

test_near_miss_is_quiet if {
	near := replace(example, `name}"`, `name}-2"`)
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
