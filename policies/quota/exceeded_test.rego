package audit.rules.quota.exceeded_test

import data.audit.lib.testing

rule := "quota/exceeded"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `reserves 1500m of requests.cpu, 500m over the 1 of quota "compute"`)
}

test_quiet_when_exactly_full if {
	testing.quiet(rule, replace(testing.example(rule), `replicas: 3`, `replicas: 2`))
}
