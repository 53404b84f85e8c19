package audit.rules.placement.zone_loss_test

import data.audit.lib.testing

rule := "placement/zone-loss"

test_fires_for_each_zone if {
	[a, b] := testing.findings(rule, testing.example(rule))
	[a.subject, b.subject] == ["a", "b"]

	# The fifth node would be in zone a.
	startswith(a.help, `grow pool "general" from 4 to at least 6 nodes`)
	startswith(b.help, `grow pool "general" from 4 to at least 5 nodes`)
}

test_quiet_with_a_zone_to_spare if testing.quiet(rule, replace(testing.example(rule), "replicas: 9", "replicas: 8"))

test_quiet_with_one_zone if testing.quiet(rule, replace(testing.example(rule), "[a, b]", "[a]"))
