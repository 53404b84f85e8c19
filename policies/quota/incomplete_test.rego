package audit.rules.quota.incomplete_test

import data.audit.lib.testing

rule := "quota/incomplete"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `no Node among the inputs`)
}

test_quiet_when_the_count_is_known if {
	testing.quiet(rule, replace(testing.example(rule), `DaemonSet`, `StatefulSet`))
}
