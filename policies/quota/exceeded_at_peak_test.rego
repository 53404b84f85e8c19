package audit.rules.quota.exceeded_at_peak_test

import data.audit.lib.testing

rule := "quota/exceeded-at-peak"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `2500m of requests.cpu while rolling out`)
}

test_quiet_with_room_for_the_surge if {
	testing.quiet(rule, replace(testing.example(rule), `requests.cpu: 2`, `requests.cpu: 2.5`))
}
