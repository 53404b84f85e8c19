package audit.rules.quota.invalid_policy_test

import data.audit.lib.testing

rule := "quota/invalid-policy"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `"storage" is not a resource`)
}

test_quiet_with_a_known_key if {
	testing.quiet(rule, replace(testing.example(rule), `{storage`, `{requests.storage`))
}

test_names_the_key_that_was_meant if {
	[finding] := testing.findings(rule, replace(testing.example(rule), `{storage`, `{request.storage`))
	endswith(finding.message, `; did you mean "requests.storage"?`)
}
