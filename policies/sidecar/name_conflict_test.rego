package audit.rules.sidecar.name_conflict_test

import data.audit.lib.testing

rule := "sidecar/name-conflict"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `container "proxy" is already in SidecarSet/mesh`)
}

test_quiet_with_disjoint_selectors if {
	testing.quiet(rule, replace(testing.example(rule), `tier: edge`, `app: edge`))
}
