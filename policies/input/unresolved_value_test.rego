package audit.rules.input.unresolved_value_test

import data.audit.lib.testing

rule := "input/unresolved-value"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `spec.replicas is "${REPLICAS}"`)
}

test_quiet_with_a_number if {
	testing.quiet(rule, replace(testing.example(rule), `${REPLICAS}`, `2`))
}
