package audit.rules.graph.undeclared_reference_test

import data.audit.lib.testing

rule := "graph/undeclared-reference"

example := testing.example(rule)

test_fires_once if {
	[finding] := testing.findings(rule, example)
	contains(finding.message, `"HOME" is not declared`)
}

test_near_miss_is_quiet if {
	near := replace(example, `"${HOME}"`, `'${"${HOME}"}'`)
	testing.quiet(rule, near)
	testing.report(near).summary.errors == 0
}
