package audit.rules.reservation.incomplete_test

import data.audit.lib.testing

rule := "reservation/incomplete"

budget := split(testing.example(rule), "---\n")[0]

disk := "{apiVersion: apps.cozystack.io/v1alpha1, kind: VMDisk, metadata: {name: a, namespace: tenant-acme}}\n"

rules(report) := [finding.rule | some finding in report.findings]

test_fires if testing.fires(rule, testing.example(rule))

test_known_value_is_quiet if testing.quiet(rule, replace(testing.example(rule), "${source.data.size}", "1Gi"))

test_applications_in_a_snapshot_fire_once_at_the_budget if {
	[finding] := audit.check(budget, concat("---\n", [replace(disk, "acme", "acme-dev"), disk])).findings
	[finding.rule, finding.field] == [rule, "spec.resourceQuotas"]
	contains(finding.message, "its schema is not among the inputs (the first of 2 applications left out)")
}

test_an_application_with_its_own_finding_is_quiet if {
	rules(testing.report(concat("---\n", [budget, disk]))) == ["reservation/no-definition"]
}

test_an_invalid_declaration_in_a_snapshot_is_one_finding if {
	definition := `{apiVersion: cozystack.io/v1alpha1, kind: ApplicationDefinition, metadata: {name: d},
  spec: {application: {kind: VMDisk}, consumption: {resources: {cpu: "1 +"}}}}`
	rules(audit.check(budget, concat("---\n", [disk, definition]))) == ["reservation/invalid-declaration"]
}

test_an_application_outside_any_pool_is_quiet if rules(audit.check(budget, replace(disk, "acme", "other"))) == []
