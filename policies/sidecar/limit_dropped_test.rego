package audit.rules.sidecar.limit_dropped_test

import data.audit.lib.testing

rule := "sidecar/limit-dropped"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `container "app" has no cpu limit`)
}

test_quiet_when_targets_have_limits if {
	testing.quiet(rule, replace(testing.example(rule), `{requests: {cpu: 500m}}`, `{limits: {cpu: 500m}}`))
}
