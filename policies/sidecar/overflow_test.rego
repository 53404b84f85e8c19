package audit.rules.sidecar.overflow_test

import data.audit.lib.testing

rule := "sidecar/overflow"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `overflows`)
}

test_quiet_within_range if {
	testing.quiet(rule, replace(testing.example(rule), `1e20`, `1e1`))
}
