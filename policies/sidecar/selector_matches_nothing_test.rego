package audit.rules.sidecar.selector_matches_nothing_test

import data.audit.lib.testing

rule := "sidecar/selector-matches-nothing"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `SidecarSet/mesh selects none`)
}

test_quiet_when_it_selects if {
	testing.quiet(rule, replace(testing.example(rule), `app: shop`, `app: web`))
}
