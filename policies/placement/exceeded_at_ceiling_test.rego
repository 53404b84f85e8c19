package audit.rules.placement.exceeded_at_ceiling_test

import data.audit.lib.testing

rule := "placement/exceeded-at-ceiling"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	[finding.field, finding.overrun.excess] == ["spec.maxReplicas", "4"]
}

test_quiet_when_the_pool_grows_enough if testing.quiet(rule, replace(testing.example(rule), "max: 4", "max: 5"))
