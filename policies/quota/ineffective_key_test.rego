package audit.rules.quota.ineffective_key_test

import data.audit.lib.testing

rule := "quota/ineffective-key"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `"limits.nvidia.com/gpu"`)
}

test_quiet_with_the_requests_key if {
	testing.quiet(rule, replace(testing.example(rule), `limits.nvidia`, `requests.nvidia`))
}
