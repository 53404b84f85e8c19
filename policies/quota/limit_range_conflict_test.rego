package audit.rules.quota.limit_range_conflict_test

import data.audit.lib.testing

rule := "quota/limit-range-conflict"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `default cpu request: 100m and 200m`)
}

test_quiet_when_no_container_needs_it if {
	testing.quiet(rule, replace(testing.example(rule), `resources: {}`, `resources: {requests: {cpu: 1}}`))
}
