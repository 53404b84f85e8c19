package audit.rules.placement.rollout_stalls_test

import data.audit.core.placement.fixture_test as p
import data.audit.lib.testing

rule := "placement/rollout-stalls"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	endswith(finding.message, "3 pods of 2 cpu; 1 node with 4 cpu free holds 2")
}

test_quiet_with_room_for_one_more if testing.quiet(rule, replace(testing.example(rule), "cpu: 4", "cpu: 6"))

test_others_take_all_places_of_its_size if {
	[finding] := p.found("rollout-stalls", [p.deployment("web", 1, 3, {}), p.steady("db", 2, 3, {}), p.pool(3)], [])
	endswith(finding.message, `room on 3 nodes of pool "general" for 3 pods of 3 cpu or more, which is all taken`)
	startswith(finding.help, `grow pool "general" from 3 to at least 4 nodes`)
}

test_quiet_if_it_can_preempt_its_way_in if {
	others := [p.steady("db", 3, 1, {}), p.class("high", 10), p.pool(1)]
	count(p.found("rollout-stalls", array.concat([p.deployment("web", 1, 1, {})], others), [])) == 1
	p.found("rollout-stalls", array.concat([p.deployment("web", 1, 1, {"priorityClassName": "high"})], others), []) == []
}

test_quiet_in_an_elastic_target if testing.quiet(rule, replace(testing.example(rule), "worker", "gk3-worker"))
