package audit.rules.admission.pod_security_test

import data.audit.lib.testing

rule := "admission/pod-security"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	finding.message == `the pods of Deployment/shop/web will be refused by Pod Security "baseline:latest": privileged`
	finding.notes == [`privileged: container "app" must not set securityContext.privileged=true`]
	finding.field == "spec.template.spec.containers[0].securityContext.privileged"
	finding.related[0].location.line == 5
}

test_points_at_what_is_written_first if {
	later := testing.findings(rule, concat("", [testing.example(rule), "      hostPID: true\n"]))
	endswith(later[0].field, ".privileged")
	earlier := testing.findings(rule, replace(testing.example(rule), "containers:", "hostPID: true\n      containers:"))
	endswith(earlier[0].field, ".hostPID")
}

test_unset_fields_are_only_notes if {
	[finding] := testing.findings(rule, replace(testing.example(rule), "baseline", "restricted"))
	endswith(finding.message, `"restricted:latest": privileged`)
	count(finding.notes) == 5
}

test_quiet_when_the_level_allows_it if testing.quiet(rule, replace(testing.example(rule), "baseline", "privileged"))
