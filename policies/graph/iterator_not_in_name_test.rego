package audit.rules.graph.iterator_not_in_name_test

import data.audit.lib.testing

rule := "graph/iterator-not-in-name"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, `does not use the iterator "zone"`)
}

test_near_miss_is_quiet if {
	near := replace(example, "{name: site}\n        data", "{name: \"site-${zone}\"}\n        data")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
