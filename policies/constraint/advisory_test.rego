package audit.rules.constraint.advisory_test

import data.audit.lib.testing

rule := "constraint/advisory"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `but it is "v1.31.9"`)
}

test_advice_that_is_met_is_quiet if {
	testing.quiet(rule, replace(testing.example(rule), "v1.31.9", "v1.32.0"))
}

test_a_static_error_is_never_advice if {
	testing.quiet(rule, replace(testing.example(rule), ">= 1.32", ">= latest"))
}

test_replaces_the_error if testing.quiet("constraint/violated", testing.example(rule))
