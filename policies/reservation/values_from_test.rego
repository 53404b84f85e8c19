package audit.rules.reservation.values_from_test

import data.audit.lib.testing

rule := "reservation/values-from"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "spec.valuesFrom[1]"
	contains(finding.message, `takes values from ConfigMap "sizes"`)
}

test_platform_values_is_quiet if testing.quiet(rule, replace(example, "sizes", "cozystack-values"))

test_other_release_is_quiet if testing.quiet(rule, replace(example, "group: apps.cozystack.io", "group: example.com"))
