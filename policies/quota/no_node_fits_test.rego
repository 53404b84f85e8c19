package audit.rules.quota.no_node_fits_test

import data.audit.lib.testing

rule := "quota/no-node-fits"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	contains(finding.message, `it requests 3 of cpu, and small has 2`)
}

test_quiet_for_a_pod_that_is_refused_first if {
	testing.quiet(rule, replace(testing.example(rule), `cpu: 3`, `CPU: 3`))
}

test_quiet_when_it_just_fits if {
	testing.quiet(rule, replace(testing.example(rule), `cpu: 3`, `cpu: 2`))
}

test_quiet_for_a_node_that_gives_no_size if {
	testing.quiet(rule, replace(testing.example(rule), `, status: {allocatable: {cpu: 2}}`, ``))
}
