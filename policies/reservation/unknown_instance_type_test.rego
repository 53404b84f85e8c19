package audit.rules.reservation.unknown_instance_type_test

import data.audit.lib.testing

rule := "reservation/unknown-instance-type"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "spec.instanceType"
	contains(finding.message, `"u1.smal", which is not among the inputs; did you mean "u1.small"?`)
}

test_known_is_quiet if testing.quiet(rule, replace(example, "u1.smal,", "u1.small,"))

test_empty_name_fires if testing.fires(rule, replace(example, "u1.smal,", "'',"))

test_an_invalid_type_is_absent if {
	[finding] := testing.findings(rule, replace(replace(example, "u1.smal,", "u1.small,"), "guest: 1", "guest: 0"))
	contains(finding.message, "which is invalid: cpu.guest is the number 0")
}
