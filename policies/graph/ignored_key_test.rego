package audit.rules.graph.ignored_key_test

import data.audit.lib.testing

rule := "graph/ignored-key"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, `did you mean "includeWhen"?`)
}

test_near_miss_is_quiet if {
	near := replace(example, "includWhen", "includeWhen")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
