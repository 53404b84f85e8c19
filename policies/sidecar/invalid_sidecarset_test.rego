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

test_a_name_is_used_once if {
	selected := replace(testing.example(rule), "selector: {}", "selector: {matchLabels: {app: web}}")
	[finding] := testing.findings(rule, concat("", [selected, "    - {name: proxy, image: other}\n"]))
	contains(finding.message, `container "proxy" is declared twice`)
	finding.field == "spec.containers[1].name"
}
