package audit.rules.reservation.unknown_field_test

import data.audit.lib.testing

rule := "reservation/unknown-field"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "spec.storge"
	contains(finding.message, `sets spec.storge, which its schema does not have; did you mean "storage"?`)
}

test_known_is_quiet if testing.quiet(rule, replace(example, "storge", "storage"))

test_exempt_kind_is_quiet if testing.quiet(rule, replace(example, "VMDisk", "Bucket"))

test_many_are_counted if {
	fields := concat(", ", [sprintf("f%d: 1", [n]) | some n in numbers.range(1, 25)])
	findings := testing.findings(rule, replace(example, "storge: 5Gi", fields))
	count(findings) == 21
	contains(findings[0].message, "sets 5 more fields")
}
