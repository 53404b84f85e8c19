package audit.rules.sidecar.hot_upgrade_doubles_test

import data.audit.lib.testing

rule := "sidecar/hot-upgrade-doubles"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `"proxy-1" and "proxy-2"`)
}

test_quiet_with_a_cold_upgrade if {
	testing.quiet(rule, replace(testing.example(rule), `upgradeType: HotUpgrade`, `upgradeType: ColdUpgrade`))
}
