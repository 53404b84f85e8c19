package audit.rules.sidecar.duplicate_container_test

import data.audit.lib.testing

rule := "sidecar/duplicate-container"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `two containers named "app"`)
}

test_quiet_with_another_name if {
	testing.quiet(rule, replace(testing.example(rule), `- name: app`, `- name: setup`))
}
