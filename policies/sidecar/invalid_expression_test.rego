package audit.rules.sidecar.invalid_expression_test

import data.audit.lib.testing

rule := "sidecar/invalid-expression"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `calculation result is negative`)
}

test_quiet_with_a_floor if {
	testing.quiet(rule, replace(testing.example(rule), `memory - 64Mi`, `"max(memory - 64Mi, 0)"`))
}
