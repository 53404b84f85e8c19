package audit.rules.constraint.truncated_nodes_test

import data.audit.lib.testing

rule := "constraint/truncated-nodes"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, "(+3 more)")
}

test_a_label_that_is_not_read_may_be_cut if {
	testing.quiet(rule, replace(testing.example(rule), "pool=a", "zone=a"))
}
