package audit.rules.reservation.evaluation_failed_test

import data.audit.lib.testing

rule := "reservation/evaluation-failed"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "spec"
	contains(finding.message, `key "storage": "4GB" is not a quantity`)
}

test_quantity_is_quiet if testing.quiet(rule, replace(example, "4GB", "4G"))

test_negative_fires if testing.fires(rule, replace(example, "4GB", "-4G"))

test_absent_key_fires if testing.fires(rule, replace(example, "storage: 4GB", ""))

test_the_value_is_shown if {
	[related] := testing.findings(rule, example)[0].related
	[related.location.line, related.location.column] == [4, 17]
}

test_a_cluster_scoped_application_fires if {
	testing.fires(rule, `
{apiVersion: v1, kind: PersistentVolume, metadata: {name: a}}
---
{apiVersion: audit.k8s.local/v1alpha1, kind: Reservation, metadata: {name: a},
  spec: {kind: PersistentVolume, resources: {storage: "1"}}}`)
}
