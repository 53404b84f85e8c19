package audit.rules.sidecar.injection_paused_test

import data.audit.lib.testing

rule := "sidecar/injection-paused"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `is paused`)
}

test_quiet_when_only_updates_are_paused if {
	testing.quiet(rule, replace(testing.example(rule), `injectionStrategy`, `updateStrategy`))
}
