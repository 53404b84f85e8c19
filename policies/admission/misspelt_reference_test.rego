package audit.rules.admission.misspelt_reference_test

import data.audit.lib.testing

rule := "admission/misspelt-reference"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `did you mean "checkout"`)
}

test_quiet_when_only_a_suffix_differs if testing.quiet(rule, replace(testing.example(rule), "chekcout", "checkout-api"))
