package audit.rules.reservation.unknown_preset_test

import data.audit.lib.testing

rule := "reservation/unknown-preset"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "spec.resourcesPreset"
	contains(finding.message, `there is no preset "t1.smal"; did you mean "t1.small"?`)
}

test_known_is_quiet if testing.quiet(rule, replace(example, "t1.smal", "t1.small"))

test_overridden_fires if testing.fires(rule, replace(example, "t1.smal", "t1.smal, resources: {cpu: 1, memory: 1Gi}"))
