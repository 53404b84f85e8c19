package audit.rules.constraint.corrupt_labels_test

import data.audit.lib.testing

rule := "constraint/corrupt-labels"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `node "gpu-1" is listed under both`)
}

test_values_on_different_nodes_are_quiet if {
	testing.quiet(rule, replace(testing.example(rule), "b|gpu-1", "b|cpu-1"))
}
