package audit.rules.sidecar.namespace_excluded_test

import data.audit.lib.testing

rule := "sidecar/namespace-excluded"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `injects nothing in its namespace`)
}

test_quiet_in_another_namespace if {
	testing.quiet(rule, replace(testing.example(rule), `kube-system`, `shop`))
}
