package audit.rules.sidecar.fractional_memory_test

import data.audit.lib.testing

rule := "sidecar/fractional-memory"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `gives 53687091200m`)
}

test_quiet_with_an_even_share if {
	testing.quiet(rule, replace(testing.example(rule), `10%`, `25%`))
}
