package audit.rules.reservation.invalid_values_test

import data.audit.lib.testing

rule := "reservation/invalid-values"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "spec.storage"
	contains(finding.message, `spec.storage is the number 0.5, not an integer or a string`)
}

test_string_is_quiet if testing.quiet(rule, replace(example, "0.5", "'0.5'"))

test_whole_number_is_quiet if testing.quiet(rule, replace(example, "0.5", "2.0"))

test_list_as_values_fires if testing.fires(rule, replace(example, "{storage: 0.5}", "[1]"))

test_false_as_values_fires if testing.fires(rule, replace(example, "{storage: 0.5}", "false"))
