package audit.rules.constraint.wrong_cluster_test

import data.audit.lib.testing

rule := "constraint/wrong-cluster"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `is for service "gke" and the cluster's is "eks"`)
}

test_the_same_service_is_quiet if {
	testing.quiet(rule, replace(testing.example(rule), "gke", "eks"))
}

test_an_unknown_service_is_checked if {
	testing.quiet(rule, replace(testing.example(rule), "provider: eks", "source-node: gpu-1"))
}

test_a_service_that_cannot_be_detected_is_checked if {
	testing.quiet(rule, replace(testing.example(rule), "gke", "generic"))
}
