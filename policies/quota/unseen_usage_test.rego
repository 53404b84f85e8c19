package audit.rules.quota.unseen_usage_test

import data.audit.lib.testing

rule := "quota/unseen-usage"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `shows 2 of requests.cpu in use, but the inputs account for 500m`)
}

test_quiet_when_they_agree if {
	testing.quiet(rule, replace(testing.example(rule), `requests.cpu: 2`, `requests.cpu: 500m`))
}
