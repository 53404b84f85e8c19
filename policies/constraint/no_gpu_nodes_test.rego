package audit.rules.constraint.no_gpu_nodes_test

import data.audit.lib.testing

rule := "constraint/no-gpu-nodes"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, "no node has the label nvidia.com/gpu.present=true")
}

test_one_gpu_node_is_enough if {
	testing.quiet(rule, replace(testing.example(rule), `"false"`, `"true"`))
}
