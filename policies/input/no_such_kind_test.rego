package audit.rules.input.no_such_kind_test

import data.audit.lib.testing

rule := "input/no-such-kind"

test_says_what_to_write if {
	[finding] := testing.findings(rule, testing.example(rule))
	endswith(finding.message, "removed in 1.25; write apiVersion: policy/v1")
}

test_an_older_cluster_serves_it if {
	testing.quiet(rule, concat("---\n", [testing.example(rule), "serverVersion: {gitVersion: v1.24.17}\n"]))
}

test_a_pod_security_policy_has_no_namespace if {
	[finding] := testing.findings(rule, `{apiVersion: policy/v1beta1, kind: PodSecurityPolicy, metadata: {name: base}}`)
	startswith(finding.message, "PodSecurityPolicy/base is refused")
}
