package audit.rules.sidecar.revision_pinned_test

import data.audit.lib.testing

rule := "sidecar/revision-pinned"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `stored revision`)
}

test_quiet_without_a_pin if {
	testing.quiet(rule, replace(testing.example(rule), `{revision: {customVersion: v1}}`, `{}`))
}
