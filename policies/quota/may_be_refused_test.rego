package audit.rules.quota.may_be_refused_test

import data.audit.lib.testing

rule := "quota/may-be-refused"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	finding.level == "warning"
	finding.overrun.used == "2500m"
	contains(finding.help, "istio-sidecar-injector")
}

test_an_overrun_without_them_is_an_error if {
	text := replace(testing.example(rule), "limits.cpu: 1", "limits.cpu: 400m")
	testing.quiet(rule, text)
	testing.fires("quota/exceeded", text)
}
