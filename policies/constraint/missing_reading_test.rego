package audit.rules.constraint.missing_reading_test

import data.audit.lib.testing

rule := "constraint/missing-reading"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, "the input has no Nodes")
}

test_a_reading_that_is_there_is_quiet if {
	testing.quiet(rule, replace(testing.example(rule), "OS.release.ID", "K8s.server.version"))
}
