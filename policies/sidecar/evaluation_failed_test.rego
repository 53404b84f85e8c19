package audit.rules.sidecar.evaluation_failed_test

import data.audit.lib.testing

rule := "sidecar/evaluation-failed"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `with cpu = 500m fails`)
}

test_quiet_for_a_larger_pod if {
	testing.quiet(rule, replace(testing.example(rule), `cpu: 500m`, `cpu: 800m`))
}
