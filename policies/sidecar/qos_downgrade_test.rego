package audit.rules.sidecar.qos_downgrade_test

import data.audit.lib.testing

rule := "sidecar/qos-downgrade"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `Burstable`)
}

test_quiet_with_a_guaranteed_sidecar if {
	testing.quiet(rule, replace(testing.example(rule), `{requests: {cpu: 100m}}`, `{limits: {cpu: 100m, memory: 64Mi}}`))
}
