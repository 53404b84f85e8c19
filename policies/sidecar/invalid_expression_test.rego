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

test_a_long_expression_leaves_room_for_the_cause if {
	nested := concat("", [concat("", ["(" | some _ in numbers.range(1, 3000)]), "1"])
	[finding] := testing.findings(rule, replace(testing.example(rule), "memory - 64Mi", nested))
	contains(substring(finding.message, 0, 300), "nested deeper than the limit")
}
