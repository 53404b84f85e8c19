package audit.rules.injector.refused_test

import data.audit.lib.testing

rule := "injector/refused"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `vault.hashicorp.com/agent-inject is "enabled"`)
}

test_a_boolean_is_quiet if testing.quiet(rule, replace(testing.example(rule), "inject: enabled", `inject: "T"`))
