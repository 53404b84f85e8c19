package audit.rules.sidecar.zero_result_test

import data.audit.lib.testing

rule := "sidecar/zero-result"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `gives 0`)
}

test_quiet_with_a_floor if {
	testing.quiet(rule, replace(testing.example(rule), `cpu/2`, `"max(cpu/2, 50m)"`))
}
