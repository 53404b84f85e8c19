package audit.rules.reservation.overcommitted_test

import data.audit.lib.testing

rule := "reservation/overcommitted"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "spec.resourceQuotas.cpu"
	contains(finding.message, `carve out 9 of cpu, more than its budget of 8`)
}

test_exact_fit_is_quiet if testing.quiet(rule, replace(example, "cpu: 9", "cpu: 8"))

test_through_an_unbounded_tenant_fires if {
	testing.fires(rule, replace(example, "namespace: tenant-acme", "namespace: tenant-acme-x"))
}

test_sibling_is_quiet if testing.quiet(rule, replace(example, "namespace: tenant-acme", "namespace: tenant-root"))

test_it_is_not_also_over_budget if testing.quiet("reservation/over-budget", example)
