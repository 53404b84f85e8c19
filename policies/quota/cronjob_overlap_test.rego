package audit.rules.quota.cronjob_overlap_test

import data.audit.lib.testing

rule := "quota/cronjob-overlap"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `CronJob/default/report may overlap`)
}

test_quiet_when_forbidden if {
	testing.quiet(rule, replace(testing.example(rule), `Allow`, `Forbid`))
}
