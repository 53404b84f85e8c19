package audit.rules.graph.no_such_kind_test

import data.audit.lib.testing

rule := "graph/no-such-kind"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, `did you mean "ConfigMap"?`)
}

test_near_miss_is_quiet if {
	near := replace(example, "ConfigMpa", "ConfigMap")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
