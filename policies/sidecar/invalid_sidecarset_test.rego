package audit.rules.sidecar.invalid_sidecarset_test

import data.audit.lib.testing

rule := "sidecar/invalid-sidecarset"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `its selector is empty`)
}

test_quiet_with_a_selector if {
	testing.quiet(rule, replace(testing.example(rule), `selector: {}`, `selector: {matchLabels: {app: web}}`))
}
