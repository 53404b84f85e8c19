package audit.rules.quota.invalid_resources_test

import data.audit.lib.testing

rule := "quota/invalid-resources"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `requests.memory is "1GB", but must be a quantity`)
}

test_quiet_with_a_valid_suffix if {
	testing.quiet(rule, replace(testing.example(rule), `1GB`, `1G`))
}
