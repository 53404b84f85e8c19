package audit.rules.reservation.shadowed_declaration_test

import data.audit.lib.testing

rule := "reservation/shadowed-declaration"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "spec.kind"
	contains(finding.message, `Reservation/ledger is ignored`)
}

test_no_consumption_is_quiet if testing.quiet(rule, replace(example, "consumption", "dashboard"))

test_other_group_is_quiet if testing.quiet(rule, replace(example, "group: apps.cozystack.io", "group: example.com"))
