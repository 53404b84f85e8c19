package audit.rules.sidecar.implausible_size_test

import data.audit.lib.testing

rule := "sidecar/implausible-size"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `gives 100 cores`)
}

test_quiet_with_the_unit if {
	testing.quiet(rule, replace(testing.example(rule), `100)`, `100m)`))
}
