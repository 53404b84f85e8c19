package audit.rules.graph.invalid_structure_test

import data.audit.lib.testing

rule := "graph/invalid-structure"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, `unknown key "dependsOn"`)
}

test_near_miss_is_quiet if {
	near := replace(example, "dependsOn: [database]", "readyWhen: []")
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
