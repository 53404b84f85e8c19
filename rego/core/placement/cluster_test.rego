package audit.core.placement.cluster_test

import data.audit.core.fixture_test as fx
import data.audit.core.placement.fixture_test as p

too_many := p.steady("db", 5, 1, {})

test_nodes_without_a_size_place_nothing if {
	unsized := fx.new("Node", "a", {"metadata": {"labels": {"allocatable": "soon"}}})
	report := p.report([too_many, unsized], [])
	[report.placement, report.nodePools] == [[], []]
}

test_a_node_without_a_size_may_hold_the_rest if {
	objects := [too_many, p.node("a", {}), fx.new("Node", "b", {})]
	p.verdicts(objects, []) == {"db": "autoscaler"}
	p.verdicts(array.concat(objects, [p.pool(0)]), []) == {"db": "capacity 4"}
}

labelling := fx.new("Node", "a", {"metadata": {"labels": {"disk": "ssd"}}})

on_ssd(replicas) := p.steady("db", replicas, 1, {"nodeSelector": {"disk": "ssd"}})

test_a_manifest_labels_or_taints_the_node_of_a_snapshot if {
	live := [p.node("a", {}), p.node("b", {}), p.running("big", "a", 2, {})]
	p.verdicts([on_ssd(2), labelling], live) == {"db": "fits"}
	p.verdicts([on_ssd(3), labelling], live) == {"db": "capacity 2"}
	p.verdicts([on_ssd(1), p.tainted(labelling, "dedicated")], live) == {"db": "no-node 0"}
	p.verdicts([on_ssd(9), labelling], [p.node("a", {"karpenter.sh/nodepool": "spot"})]) == {"db": "autoscaler"}
}

test_without_a_snapshot_it_may_label_any_node_of_a_pool if {
	p.verdicts([on_ssd(1), labelling, p.pool(2)], []) == {"db": "undeclared-label"}
	p.verdicts([on_ssd(1), p.pool(2)], []) == {"db": "no-node 0"}
	p.verdicts([on_ssd(1), labelling, p.pools([{"count": 1, "labels": {"disk": "ssd"}}])], []) == {"db": "fits"}
}

test_a_pool_grows_by_workers if {
	[finding] := p.found("needs-nodes", [too_many], [p.tainted(p.node("a", {}), "control-plane"), p.node("b", {})])
	startswith(finding.help, `grow pool "nodes" from 2 to at least 3 nodes`)
}

provisioners := [
	[p.node("a", {}), {"apiVersion": "karpenter.sh/v1", "kind": "NodeClaim", "metadata": {"name": "x"}}],
	[p.node("a", {}), {"apiVersion": "auto.gke.io/v1", "kind": "AllowlistSynchronizer", "metadata": {"name": "x"}}],
	[p.node("gk3-a", {})],
	[p.node("a", {"eks.amazonaws.com/compute-type": "fargate"})],
	[p.node("a", {"karpenter.sh/nodepool": "x"})],
]

test_a_provisioner_outranks_the_pools if {
	p.verdicts([too_many], [p.node("a", {"eks.amazonaws.com/compute-type": "ec2"})]) == {"db": "capacity 4"}
	every exported in provisioners {
		p.verdicts([too_many, p.pool(0)], exported) == {"db": "autoscaler"}
	}
}

with_image(image) := p.running("scaler", "a", 0, {"containers": [{"name": "app", "image": image}]})

group_autoscalers := [
	[fx.annotated(p.node("a", {}), {"cluster-autoscaler.kubernetes.io/scale-down-disabled": "true"})],
	[p.node("a", {}), p.tainted(p.node("b", {}), "ToBeDeletedByClusterAutoscaler")],
	[p.node("a", {}), with_image("example.com:5000/autoscaling/cluster-autoscaler:v1.34.0")],
]

test_the_pools_outrank_a_group_autoscaler if {
	p.verdicts([too_many], [p.node("a", {}), with_image("cluster-autoscaler/exporter:1")]) == {"db": "capacity 4"}
	every exported in group_autoscalers {
		p.verdicts([too_many], exported) == {"db": "autoscaler"}
		p.verdicts([too_many, p.pool(0)], exported) == {"db": "capacity 4"}
	}
}

test_a_group_in_an_elastic_target_is_no_finding if {
	objects := [p.steady("a", 3, 1, {}), p.steady("b", 3, 1, {})]
	p.verdicts(objects, provisioners[2]) == {"a": "autoscaler", "b": "autoscaler"}
	{finding.level | some finding in p.report(objects, provisioners[2]).findings} == {"note"}
}

test_pools_count_a_daemon_set if {
	growing := p.pools([{"min": 2, "max": 5}])
	fx.figures([p.daemon("logs", 1, {}), growing], "pods") == ["2", "5", "5"]
	fx.gaps([p.daemon("logs", 1, {}), growing]) == set()
	fx.figures([p.daemon("logs", 1, {}), growing, p.node("a", {})], "pods") == ["1", "1", "1"]
	picky := p.daemon("logs", 1, {"nodeSelector": {"example.com/gpu": "yes"}})
	fx.gaps([picky, growing]) == {"daemonset-without-nodes"}
	fx.gaps([p.daemon("logs", 1, {"nodeName": "rack-4"}), growing]) == {"daemonset-without-nodes"}
	fx.gaps([p.daemon("logs", 1, {"nodeSelector": {"disk": "${DISK}"}}), growing]) == {"unresolved-value"}
	"quota/invalid-resources" in fx.rules([p.daemon("logs", 1, {"nodeSelector": {"ssd": true}}), growing])
}

test_made_up_nodes_even_out_the_zones_and_take_free_names if {
	declared := p.pools([{"count": 3, "zones": ["a", "b"], "labels": {"pool": "x"}}])
	real := p.node("general-0", {"pool": "x", p.zone: "a"})
	[row] := p.report([p.steady("db", 3, 4, {"nodeSelector": {p.zone: "a"}}), declared], [real]).placement
	row.most == 2
	[other] := p.report([p.steady("db", 1, 4, {"nodeSelector": {p.zone: "b"}}), declared], [real]).placement
	other.nodes == {"general-1": 1}
}

test_the_table_counts_the_nodes_that_the_witness_needs if {
	objects := [p.daemon("logs", 1, {}), p.steady("db", 4, 1, {}), p.pools([{"min": 1, "max": 9}])]
	[row] := p.report(objects, []).nodePools
	[row.nodes, row.maxNodes, row.complete] == [2, 9, true]
	row.allocatable == {"cpu": "8", "memory": "32Gi", "pods": "220"}
	row.total == {"cpu": "6", "pods": "6"}
}

test_the_table_is_a_lower_bound_beside_what_is_not_seen if {
	unseen := {"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": "x"}}
	every other in [unseen, too_many] {
		[row] := p.report([other, p.pool(1)], []).nodePools
		row.complete == false
	}
}

test_nodes_are_filed_by_their_clouds_label if {
	exported := [
		p.node("a", {"eks.amazonaws.com/nodegroup": "web", "node.kubernetes.io/instance-type": "large"}),
		p.node("b", {"node.kubernetes.io/instance-type": "large"}),
		p.node("c", {}),
	]
	[row.name | some row in p.report([too_many], exported).nodePools] == ["large", "nodes", "web"]
}

test_pools_with_no_workload_are_empty if {
	report := p.report([p.class("high", 1), p.pool(2)], [])
	[report.placement, [row.total | some row in report.nodePools]] == [[], [{}]]
}
