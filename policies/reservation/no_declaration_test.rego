package audit.rules.reservation.no_declaration_test

import data.audit.lib.testing

rule := "reservation/no-declaration"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "kind"
	contains(finding.message, `nothing declares what apps.cozystack.io/Ledger reserves`)
}

test_exempt_is_quiet if {
	testing.quiet(rule, replace(example, "{kind: Ledger}", "{kind: Ledger}, consumption: {exempt: true}"))
}

test_an_empty_declaration_hides_the_built_in_one if {
	testing.fires(rule, replace(replace(example, "{kind: Ledger}", "{kind: Ledger}, consumption: {}"), "Ledger", "VMDisk"))
}

test_built_in_kinds_are_matched_exactly if {
	testing.quiet(rule, replace(example, "Ledger", "Bucket"))
	testing.fires(rule, replace(example, "Ledger", "BUCKET"))
}
