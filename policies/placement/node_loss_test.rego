package audit.rules.placement.node_loss_test

import data.audit.core.fixture_test as fx
import data.audit.core.placement.fixture_test as p
import data.audit.lib.testing

rule := "placement/node-loss"

test_fires if {
	[finding] := testing.findings(rule, testing.example(rule))
	startswith(finding.message, `without worker-1, the largest node of pool "nodes", Deployment/default/web does not fit`)
}

test_quiet_with_a_node_to_spare if testing.quiet(rule, replace(testing.example(rule), "replicas: 5", "replicas: 4"))

test_quiet_with_one_node if p.found("node-loss", [p.steady("db", 1, 1, {}), p.pool(1)], []) == []

test_pods_that_are_kept_apart_may_run_short if {
	p.found("node-loss", [p.steady("db", 2, 1, p.avoiding([p.term("db", p.host)])), p.pool(2)], []) == []
}

losses(owner) := count(p.found("node-loss", [p.steady("db", 2, 1, {})], [
	p.node("a", {}), p.node("b", {}),
	fx.owned(p.running("old", "a", 3, {}), fx.new(owner, "old", {})),
]))

test_foreign_pods_move_only_if_a_controller_moves_them if {
	losses("ReplicaSet") == 1
	every owner in ["DaemonSet", "Job", "Node"] {
		losses(owner) == 0
	}
}

pending(workloads) := p.found("node-loss", array.concat(workloads, [p.pool(3)]), [])[0].overrun.excess

test_the_excess_is_the_pods_that_lack_a_place_at_least if {
	pending([p.steady("db", 11, 1, {})]) == "3"
	pending([p.steady("db", 6, 1, {}), p.steady("web", 5, 1, {})]) == "3"
	pending([p.steady("db", 2, 2, {}), p.steady("web", 7, 1, {})]) == "2"
	pending([p.steady("db", 1, 2, {}), p.steady("web", 16, "500m", {}), p.steady("api", 3, "500m", {})]) == "4"
}
