package audit.rules.constraint.invalid_path_test

import data.audit.lib.testing

rule := "constraint/invalid-path"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `did you mean "K8s.server.version"?`)
}

test_the_right_case_is_quiet if {
	testing.quiet(rule, replace(testing.example(rule), "k8s.server", "K8s.server"))
}
