package audit.rules.sidecar.unknown_field_test

import data.audit.lib.testing

rule := "sidecar/unknown-field"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `spec.namespace is not a field`)
}

test_quiet_in_v1alpha1 if {
	testing.quiet(rule, replace(testing.example(rule), `v1beta1`, `v1alpha1`))
}
