package audit.rules.quota.rollout_stalls_test

import data.audit.lib.testing

rule := "quota/rollout-stalls"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `needs 500m of requests.cpu`)
}

test_quiet_when_a_pod_may_stop_first if {
	testing.quiet(rule, replace(testing.example(rule), `maxUnavailable: 0`, `maxUnavailable: 1`))
}
