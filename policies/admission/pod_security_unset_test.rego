package audit.rules.admission.pod_security_unset_test

import data.audit.lib.testing

rule := "admission/pod-security-unset"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, "allowPrivilegeEscalation != false, unrestricted capabilities")
	finding.field == "spec.template.spec"
}

test_quiet_under_baseline if testing.quiet(rule, replace(testing.example(rule), "restricted", "baseline"))

test_quiet_when_a_value_is_forbidden if {
	testing.quiet(rule, replace(testing.example(rule), "image: web", "image: web, securityContext: {runAsNonRoot: false}"))
}
