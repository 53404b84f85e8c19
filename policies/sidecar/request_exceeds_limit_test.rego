package audit.rules.sidecar.request_exceeds_limit_test

import data.audit.lib.testing

rule := "sidecar/request-exceeds-limit"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `requests 250m of cpu, above its limit of 100m`)
}

test_quiet_when_they_are_equal if {
	testing.quiet(rule, replace(testing.example(rule), `cpu: 100m`, `cpu: 250m`))
}
