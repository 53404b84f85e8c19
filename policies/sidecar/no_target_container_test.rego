package audit.rules.sidecar.no_target_container_test

import data.audit.lib.testing

rule := "sidecar/no-target-container"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `"^main$" matches none of ["app"]`)
}

test_quiet_when_a_name_matches if {
	testing.quiet(rule, replace(testing.example(rule), `^main$`, `^app$`))
}
