package audit.rules.quota.unknown_field_test

import data.audit.lib.testing

rule := "quota/unknown-field"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `did you mean "requests"?`)
}

test_quiet_in_lower_case if {
	testing.quiet(rule, replace(testing.example(rule), `Requests`, `requests`))
}
