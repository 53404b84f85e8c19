package audit.rules.constraint.invalid_expression_test

import data.audit.lib.testing

rule := "constraint/invalid-expression"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `>= needs a version, and "latest" is not one`)
}

test_versions_on_both_sides_are_quiet if {
	testing.quiet(rule, replace(testing.example(rule), "latest", "1.29"))
}

test_an_unquoted_negation_is_empty if {
	[finding] := testing.findings(rule, replace(testing.example(rule), `">= 1.30 || >= latest"`, "!drain "))
	contains(finding.message, "is empty; quote")
}

test_a_range_may_not_hold_a_build if {
	testing.fires(rule, replace(testing.example(rule), "|| >= latest", "|| ^1.34.3-gke.1"))
}

test_helm_has_no_double_equals if {
	testing.fires(rule, `{apiVersion: v2, name: shop, version: 1.0.0, kubeVersion: "== 1.33.1"}`)
}
