package audit.rules.constraint.not_applicable_test

import data.audit.lib.testing

rule := "constraint/not-applicable"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `it is for service "gke", not "eks"`)
}

test_a_matching_overlay_is_quiet if {
	testing.quiet(rule, replace(testing.example(rule), "service: gke", "service: eks"))
}

test_intent_is_not_asked_of_a_snapshot if {
	testing.quiet(rule, replace(testing.example(rule), "service: gke", "intent: training"))
}

test_unknown_matches_no_specific_value if {
	[finding] := testing.findings(rule, replace(testing.example(rule), "service: gke", "os: cos"))
	contains(finding.message, `it is for os "cos", and the cluster's is unknown`)
}
