package audit.rules.sidecar.container_replaced_test

import data.audit.lib.testing

rule := "sidecar/container-replaced"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `container "app" of Deployment/default/web is replaced`)
}

test_quiet_with_another_name if {
	testing.quiet(rule, replace(testing.example(rule), `- name: app`, `- name: proxy`))
}
