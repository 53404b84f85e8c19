package audit.rules.quota.suspicious_quantity_test

import data.audit.lib.testing

rule := "quota/suspicious-quantity"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `is "512m"`)
}

test_quiet_with_mebibytes if {
	testing.quiet(rule, replace(testing.example(rule), `512m`, `512Mi`))
}
