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

_h100 := `
apiVersion: aicr.run/v1alpha2
kind: Snapshot
measurements:
  - {type: K8s, subtypes: [{subtype: node, data: {provider: eks}}]}
  - {type: GPU, subtypes: [{subtype: hardware, data: {model: NVIDIA H100}}]}
---
`

_result := `
apiVersion: aicr.run/v1alpha2
kind: RecipeResult
criteria: {service: eks, accelerator: gb200}
constraints: [{name: K8s.node.provider, value: eks}]
`

test_another_accelerator_fires_and_is_still_checked if {
	testing.fires("constraint/wrong-cluster", concat("", [_h100, _result]))
	testing.report(concat("", [_h100, _result])).constraints[0].status == "pass"
}

test_the_same_accelerator_is_quiet if {
	testing.quiet("constraint/wrong-cluster", concat("", [_h100, replace(_result, "gb200", "h100")]))
}

_overlay := `
apiVersion: aicr.run/v1alpha2
kind: RecipeMetadata
metadata: {name: a}
spec: {criteria: {service: gke}}
`

test_a_snapshot_with_no_overlay_fires if testing.fires("constraint/wrong-cluster", concat("", [_h100, _overlay]))

test_a_snapshot_with_an_overlay_is_quiet if {
	testing.quiet("constraint/wrong-cluster", concat("", [_h100, replace(_overlay, "gke", "eks")]))
}
