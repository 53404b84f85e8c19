package audit.rules.reservation.over_budget_test

import data.audit.lib.testing

rule := "reservation/over-budget"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "spec.resourceQuotas.storage"
	contains(finding.message, `needs 11Gi of storage, 1Gi over its budget of 10Gi (11Gi reserved, 0 carved out)`)
}

test_exact_fit_is_quiet if testing.quiet(rule, replace(example, "11Gi", "10Gi"))

test_omitted_key_is_quiet if testing.quiet(rule, replace(example, "storage: 10Gi", "cpu: 1"))

test_zero_budget_fires if testing.fires(rule, replace(example, "10Gi", "0"))

test_namespace_below_fires if {
	testing.fires(rule, replace(example, "namespace: tenant-acme", "namespace: tenant-acme-dev-ci"))
}

test_similar_namespace_is_quiet if {
	testing.quiet(rule, replace(example, "namespace: tenant-acme", "namespace: tenant-acme2"))
}

test_the_smaller_spelling_holds if {
	[finding] := testing.findings(rule, replace(example, "storage: 10Gi", "storage: 1Ti, requests.storage: 8Gi"))
	finding.field == "spec.resourceQuotas[requests.storage]"
	finding.overrun.excess == "3Gi"
}

test_a_budget_in_a_snapshot_fires if {
	[budget, disk, definition] := split(example, "---\n")
	[finding] := audit.check(disk, concat("---\n", [budget, definition])).findings
	finding.rule == rule
}

test_shares_add_up if {
	[_, disk, _] := split(example, "---\n")
	more := [replace(replace(disk, "e: data", sprintf("e: d%d", [n])), "11Gi", sprintf("%dGi", [n])) |
		some n in numbers.range(1, 6)
	]
	[finding] := testing.findings(rule, concat("---\n", array.concat([example], more)))
	[share.amount | some share in finding.overrun.shares] == ["11Gi", "6Gi", "5Gi", "4Gi", "3Gi"]
	[finding.overrun.rest, finding.overrun.restCount, finding.overrun.used] == ["3Gi", 2, "32Gi"]
}

test_a_lower_bound_says_so if {
	unknown := "{apiVersion: apps.cozystack.io/v1alpha1, kind: Redis, metadata: {name: r, namespace: tenant-acme}}"
	[finding] := testing.findings(rule, concat("---\n", [example, unknown]))
	contains(finding.message, "needs at least 11Gi")
}
