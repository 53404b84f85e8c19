package audit.rules.reservation.unbounded_key_test

import data.audit.lib.testing

rule := "reservation/unbounded-key"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "spec.resourceQuotas"
	contains(finding.message, `reserves 2Ti of storage, which its budget leaves unlimited although tenant-root`)
}

test_bounded_here_is_quiet if testing.quiet(rule, replace(example, "cpu: 8", "cpu: 8, storage: 0"))

test_bounded_nowhere_is_quiet if testing.quiet(rule, replace(example, ", storage: 1Ti", ""))

reserving(key) := concat("", [
	example, `---
{apiVersion: audit.k8s.local/v1alpha1, kind: Reservation, metadata: {name: a},
  spec: {group: apps.cozystack.io, kind: VMDisk, resources: {`,
	key, `: "1"}}}`,
])

test_only_the_bounded_class_fires if {
	testing.fires(rule, reserving("dedicated-cpu"))
	every key in ["hugepages-2Mi", "overcommitted-memory"] {
		testing.quiet(rule, reserving(key))
		testing.fires(rule, replace(reserving(key), "cpu: 8", "memory: 8Gi"))
	}
}
