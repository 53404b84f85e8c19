package audit.rules.graph.version_dependent_test

import data.audit.lib.testing

rule := "graph/version-dependent"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, "refused by some versions")
}

test_near_miss_is_quiet if {
	near := replace(example, "${${HOME}}", "$${HOME}")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
