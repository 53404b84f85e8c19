package audit.rules.sidecar.invalid_policy_test

import data.audit.lib.testing

rule := "sidecar/invalid-policy"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `requests.cpu is 0.5, but must be a string`)
}

test_quiet_when_quoted if {
	testing.quiet(rule, replace(testing.example(rule), `0.5`, `"0.5"`))
}
