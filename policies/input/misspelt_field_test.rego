package audit.rules.input.misspelt_field_test

import data.audit.lib.testing

rule := "input/misspelt-field"

test_names_the_field_that_was_meant if {
	[finding] := testing.findings(rule, testing.example(rule))
	endswith(finding.message, `spec.Replicas is not a field; did you mean "replicas"?`)
}

test_the_field_itself_is_quiet if testing.quiet(rule, replace(testing.example(rule), "Replicas", "replicas"))

test_a_key_that_resembles_nothing_is_quiet if testing.quiet(rule, replace(testing.example(rule), "Replicas", "copies"))
