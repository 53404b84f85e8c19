package audit.rules.sidecar.malformed_literal_test

import data.audit.lib.testing

rule := "sidecar/malformed-literal"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `"200MB"`)
}

test_quiet_with_a_known_suffix if {
	testing.quiet(rule, replace(testing.example(rule), `200MB`, `200Mi`))
}
