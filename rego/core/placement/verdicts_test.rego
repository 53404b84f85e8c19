package audit.core.placement.verdicts_test

import data.audit.core.fixture_test as fx
import data.audit.core.placement.fixture_test as p

test_the_largest_number_of_replicas if {
	p.verdicts([p.steady("db", 2147483647, 1, {}), p.pool(3)], []) == {"db": "capacity 12"}
	vast := p.pools([{"count": 1, "allocatable": {"cpu": 1, "memory": 1, "pods": 2147483647}}])
	p.verdicts([p.steady("db", 2147483647, 0, {}), vast], []) == {"db": "fits"}
}

test_a_bound_overlooks_what_passes if {
	gpu := {"containers": [fx.container("app", {}, {"example.com/gpu": 1})]}
	node := object.union(p.node("a", {}), {"status": {"allocatable": {"example.com/gpu": 1}}})
	p.verdicts([p.steady("db", 1, 1, gpu)], [p.tainted(node, "example.com/gpu")]) == {"db": "not-packed"}
	p.verdicts([p.steady("db", 1, 1, {})], [p.tainted(node, "example.com/gpu")]) == {"db": "no-node 0"}
}

test_a_node_without_the_key if {
	nodes := [p.node("a", {p.zone: "a"}), p.node("b", {})]
	p.verdicts([p.steady("db", 6, 1, p.avoiding([p.term("db", p.zone)]))], nodes) == {"db": "anti-affinity 5"}
	p.verdicts([p.steady("db", 5, 1, p.spreading("db", p.zone, {}))], nodes) == {"db": "capacity 4"}
}

spread(more, others) := p.verdicts(
	array.concat([p.steady("db", 4, 1, p.spreading("db", p.host, more))], others),
	[p.node("a", {}), p.node("b", {}), p.tainted(p.node("c", {}), "dedicated")],
).db

test_a_spread_and_its_emptiest_domain if {
	spread({}, []) == "spread 2"
	spread({"maxSkew": 2}, []) == "fits"
	spread({"nodeTaintsPolicy": "Honor"}, []) == "fits"
	spread({"nodeTaintsPolicy": "Honor", "minDomains": 3}, []) == "spread 2"

	# Another workload's pods could fill the empty domain.
	spread({}, [object.union(p.steady("db", 1, 0, {}), {"metadata": {"name": "twin"}})]) == "not-packed"
}

test_a_spread_with_an_empty_selector_counts_no_pod if {
	spread := {"labelSelector": {}, "topologyKey": p.host, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
	objects := [p.steady("db", 4, 1, {"topologySpreadConstraints": [spread]})]
	p.verdicts(objects, [p.node("a", {}), p.tainted(p.node("c", {}), "dedicated")]) == {"db": "fits"}
}

test_a_node_that_may_never_come_is_no_empty_domain if {
	spare := {"name": "gpu", "min": 0, "max": 1, "taints": [{"key": "gpu", "effect": "NoSchedule"}]}
	p.verdicts([p.steady("db", 4, 1, p.spreading("db", p.host, {})), p.pools([{"count": 2}, spare])], []) == {"db": "fits"}
}

test_pods_that_follow_each_other_share_a_domain if {
	together := p.following([p.term("db", p.host)])
	p.verdicts([p.steady("db", 4, 1, together), p.pool(2)], []) == {"db": "fits"}
	p.verdicts([p.steady("db", 5, 1, together), p.pool(2)], []) == {"db": "not-packed"}
}

test_round_robin_finds_what_first_fit_does_not if {
	objects := [p.steady("a", 2, "1500m", {}), p.steady("b", 4, "1250m", {}), p.pool(2)]
	[row.nodes | some row in p.report(objects, []).placement] == [
		{"general-0": 1, "general-1": 1},
		{"general-0": 2, "general-1": 2},
	]
}

test_a_group_takes_no_room_from_the_rest if {
	declared := p.pools([{"count": 1, "labels": {"pool": "a"}}, {"name": "other", "count": 1}])
	confined := {"nodeSelector": {"pool": "a"}}
	objects := [p.steady("a", 3, 1, confined), p.steady("b", 2, 1, confined), p.steady("free", 8, 1, {}), declared]
	p.verdicts(objects, []) == {"a": "contended", "b": "contended", "free": "fits"}
}

test_sets_that_overlap_are_tested_as_their_union if {
	nodes := [p.node("a", {"x": "1"}), p.node("b", {"x": "1", "y": "1"}), p.node("c", {"y": "1"})]
	objects := [p.steady("x", 7, 1, {"nodeSelector": {"x": "1"}}), p.steady("y", 6, 1, {"nodeSelector": {"y": "1"}})]
	p.verdicts(objects, nodes) == {"x": "contended", "y": "contended"}
}

test_a_large_group_lists_its_largest_members if {
	objects := [p.steady(name, 1, cpu, {}) | some i in numbers.range(10, 21); name := $"w{i}"; cpu := $"{400 + i}m"]
	[finding] := p.found("unschedulable", array.concat(objects, [p.pool(1)]), [])
	finding.resource.name == "w21"
	[finding.overrun.used, finding.overrun.rest, finding.overrun.restCount] == ["4986m", "821m", 2]
}
