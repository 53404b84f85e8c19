package audit.rules.reservation.no_definition_test

import data.audit.lib.testing

rule := "reservation/no-definition"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "kind"
	contains(finding.message, `kubectl get applicationdefinitions,virtualmachineclusterinstancetypes`)
}

test_exempt_kind_is_quiet if testing.quiet(rule, replace(example, "VMDisk", "Bucket"))

test_a_definition_in_a_snapshot_is_quiet if {
	definition := `{apiVersion: cozystack.io/v1alpha1, kind: ApplicationDefinition, metadata: {name: disk},
		spec: {application: {kind: VMDisk}}}`
	audit.check(example, definition).findings == []
}

test_an_implied_module_points_at_its_flag if {
	text := replace(replace(example, "VMDisk", "Tenant"), "storage: 5Gi", "monitoring: true")
	[finding] := testing.findings(rule, text)
	finding.field == "spec.monitoring"
}
