package audit.rules.reservation.legacy_preset_test

import data.audit.lib.testing

rule := "reservation/legacy-preset"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "spec.resourcesPreset"
	contains(finding.message, `"medium"; "c1.small" is the same size`)
}

test_current_name_is_quiet if testing.quiet(rule, replace(example, "medium", "t1.medium"))
