package audit.rules.reservation.invalid_instance_type_test

import data.audit.lib.testing

rule := "reservation/invalid-instance-type"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "spec.cpu.guest"
	contains(finding.message, `cpu.guest is the number 0, not a whole number from 1`)
}

test_one_core_is_quiet if testing.quiet(rule, replace(example, "guest: 0", "guest: 1"))
