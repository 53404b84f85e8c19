package audit.rules.operator.evaluation_failed_test

import data.audit.lib.testing

rule := "operator/evaluation-failed"

test_points_at_the_field_and_the_expression if {
	[finding] := testing.findings(rule, testing.example(rule))
	finding.field == "spec.replicas"
	finding.related[0].location.line == 7
}

test_a_count_is_quiet if testing.quiet(rule, replace(testing.example(rule), "three", "3"))

test_a_variable_is_unresolved_instead if {
	text := replace(testing.example(rule), "three", `"${REPLICAS}"`)
	testing.quiet(rule, text)
	testing.fires("input/unresolved-value", text)
}
