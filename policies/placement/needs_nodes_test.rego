package audit.rules.placement.needs_nodes_test

import data.audit.lib.testing

rule := "placement/needs-nodes"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	endswith(finding.message, "3 pods of 1500m cpu; 1 node with 4 cpu free holds 2")
}

test_quiet_when_they_fit if testing.quiet(rule, replace(testing.example(rule), "replicas: 3", "replicas: 2"))

test_quiet_beside_no_node_fits if testing.quiet(rule, replace(testing.example(rule), "1500m", "5"))
