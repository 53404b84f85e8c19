package audit.rules.constraint.unresolved_reference_test

import data.audit.lib.testing

rule := "constraint/unresolved-reference"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `names the mixin "os-ubuntu"`)
}

test_an_overlay_for_another_cluster_is_quiet if {
	testing.quiet(rule, replace(testing.example(rule), "intent: training", "service: gke"))
}

test_base_need_not_be_in_the_input if {
	testing.quiet(rule, replace(testing.example(rule), "mixins: [os-ubuntu]", "base: base"))
}

test_a_missing_base_fires if testing.fires(rule, replace(testing.example(rule), "mixins: [os-ubuntu]", "base: eks"))
