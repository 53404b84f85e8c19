package audit.rules.graph.duplicate_kind_test

import data.audit.lib.testing

rule := "graph/duplicate-kind"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, "both make the kind kro.run/Site")
}

test_near_miss_is_quiet if {
	near := replace(example, "v2,", "v2, group: web.example.com,")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
