package audit.rules.sidecar.limit_range_violation_test

import data.audit.lib.testing

rule := "sidecar/limit-range-violation"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `has a cpu request of 50m`)
}

test_quiet_with_a_floor if {
	testing.quiet(rule, replace(testing.example(rule), `cpu/10`, `"max(cpu/10, 100m)"`))
}
