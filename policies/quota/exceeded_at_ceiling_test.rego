package audit.rules.quota.exceeded_at_ceiling_test

import data.audit.lib.testing

rule := "quota/exceeded-at-ceiling"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `2500m of requests.cpu at full scale`)
}

test_quiet_when_the_maximum_fits if {
	testing.quiet(rule, replace(testing.example(rule), `maxReplicas: 5`, `maxReplicas: 4`))
}
