package audit.rules.quota.limit_range_test

import data.audit.lib.testing

rule := "quota/limit-range"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `has a cpu request of 500m, but LimitRange/default/bounds sets a min of 600m`)
}

test_quiet_at_the_minimum if {
	testing.quiet(rule, replace(testing.example(rule), `cpu: 600m`, `cpu: 500m`))
}
