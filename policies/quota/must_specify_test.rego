package audit.rules.quota.must_specify_test

import data.audit.lib.testing

rule := "quota/must-specify"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `container "app" has no requests.memory`)
}

test_quiet_when_the_value_is_set if {
	testing.quiet(rule, replace(testing.example(rule), `{cpu: 500m}`, `{memory: 0}`))
}
