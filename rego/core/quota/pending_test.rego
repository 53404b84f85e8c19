package audit.core.quota.pending_test

import data.audit.core.fixture_test as fx
import data.audit.core.quota.quotas_test as quotas
import data.audit.core.sidecar.injection_test as sets

# A Graph whose node can read a live object that is not among the inputs.
with_node(node) := fx.new("Graph", "g", {"apiVersion": "kro.run/v1alpha1", "spec": {"nodes": [_live, node]}})

_live := {"id": "live", "ref": {"apiVersion": "example.com/v1", "kind": "Settings", "metadata": {"name": "live"}}}

pending := "${live.status.value}"

creating(item) := with_node({"id": "made", "template": item})

perhaps(item) := with_node({"id": "made", "includeWhen": ["${live.status.value == 'yes'}"], "template": item})

# The rules outside the graph's own area that fire.
rules(objects) := [rule | some rule in fired; not startswith(rule, "graph/")] if fired := fx.rules(objects)

deployment(fields) := fx.workload("Deployment", {"template": object.union(fx.template({}), fields)})

bare := fx.asking({}, {})

test_a_pending_default_is_not_a_missing_one if {
	every maker in [
		creating(fx.limit_range({"defaultRequest": {"cpu": pending}})),
		creating(fx.limit_range({"defaultRequest": pending})),
		perhaps(fx.limit_range({"defaultRequest": {"cpu": 1}})),
	] {
		rules([maker, bare, fx.quota({"cpu": 1})]) == ["quota/incomplete"]
	}
}

test_an_undecided_limit_range_matters_only_to_a_container_without_values if {
	maker := perhaps(fx.limit_range({"default": {"cpu": 1}}))
	fx.gaps([maker, fx.asking({}, {"cpu": 1, "memory": "1Gi"}), fx.quota({"cpu": 1})]) == set()
	every scope in ["BestEffort", "NotBestEffort"] {
		rules([maker, bare, quotas.scoped({"pods": 0}, {"scopeName": scope})]) == ["quota/incomplete"]
	}
}

test_a_part_that_prices_no_pod_leaves_the_sums_complete if {
	every fields in [
		{"spec": {"affinity": pending}},
		{"spec": {"affinity": {"podAntiAffinity": pending}}},
		{"spec": {"volumes": pending}},
		{"spec": {"volumes": [pending]}},
		{"metadata": pending},
		{"metadata": {"labels": pending}},
		{"metadata": {"annotations": pending}},
	] {
		# Outside a graph the same text is a placeholder.
		every item in [creating(deployment(fields)), deployment(fields)] {
			objects := [item, fx.quota({"cpu": 9})]
			fx.total(objects, "requests.cpu") == "1"
			fx.gaps(objects) == set()
			rules(objects) == []
		}
	}
}

test_such_a_part_leaves_a_gap_where_a_quota_asks_about_it if {
	every each in [
		[{"affinity": pending}, quotas.scoped({"pods": 0}, {"scopeName": "CrossNamespacePodAffinity"})],
		[{"volumes": pending}, fx.quota({"requests.storage": "1Gi"})],
	] {
		objects := [creating(deployment({"spec": each[0]})), each[1]]
		fx.total(objects, "requests.cpu") == "1"
		rules(objects) == ["quota/incomplete"]
	}
}

test_a_rollout_borrows_a_template_with_such_a_part if {
	source := deployment({"spec": {"affinity": "${AFFINITY}"}})
	fx.total([source, fx.specified("Rollout", "web", {"workloadRef": fx.reference(source)})], "requests.cpu") == "2"
}

test_a_part_of_the_wrong_type_is_still_refused if {
	fx.rules([deployment({"spec": {"volumes": "none"}})]) == ["quota/invalid-resources"]
}

test_pending_labels_matter_beside_a_sidecar_set if {
	every metadata in [pending, {"labels": pending}] {
		objects := [creating(deployment({"metadata": metadata})), sets.injecting(sets.half), fx.quota({"cpu": 9})]
		fx.total(objects, "requests.cpu") == "0"
		rules(objects) == ["quota/incomplete"]
	}
}

named(name) := deployment({"spec": {"containers": [fx.container(name, {"cpu": 1}, {})]}})

targeting(re) := sets.injecting(object.union(sets.half, {"resourcesPolicy": {"targetContainersNameRegex": re}}))

test_a_name_to_come_decides_no_target if {
	every each in [["${APP}", "^web$"], ["${APP}", "APP"], ["web${SUFFIX}", "^web$"], ["${PREFIX}web", "^web"]] {
		objects := [named(each[0]), targeting(each[1]), fx.quota({"cpu": 9})]
		fx.rules(objects) == ["input/unresolved-value"]
		fx.total(objects, "requests.cpu") == "1"
		fx.gaps(objects) == {"sidecar-not-sized"}
	}
}

test_a_pending_name_decides_no_target if {
	rules([creating(named(pending)), targeting("^web$"), fx.quota({"cpu": 9})]) == ["quota/incomplete"]
}

test_a_pattern_that_matches_whatever_comes_sizes_the_sidecar if {
	every each in [["${APP}", ""], ["${APP}", "^.*$"], ["web-${ENV}", "^web"], ["${ENV}-web", "web$"]] {
		objects := [named(each[0]), targeting(each[1])]
		sets.cpu(objects) == {"proxy": "500m"}
		fx.rules(objects) == []
	}
}

placements(value) := [
	{"nodeSelector": {"zone": value}},
	{"nodeName": value},
	{"tolerations": value},
	{"affinity": value},
	{"affinity": {"nodeAffinity": value}},
]

daemon(spec) := fx.workload("DaemonSet", {"template": fx.template(spec)})

test_a_pending_placement_raises_only_a_daemon_sets_gap if {
	every spec in placements(pending) {
		rules([creating(deployment({"spec": spec})), fx.node("one", {}), fx.quota({"cpu": 9})]) == []
		objects := [creating(daemon(spec)), fx.node("one", {}), fx.quota({"cpu": 9})]
		rules(objects) == ["quota/incomplete"]
		fx.gaps(objects) == {"pending-value"}
	}
}

test_a_placeholder_in_a_placement_is_no_error if {
	every spec in placements("${ZONE}") {
		fx.rules([daemon(spec), fx.node("one", {})]) == ["quota/no-node-fits"]
		fx.gaps([daemon(spec), fx.node("one", {})]) == {"unresolved-value"}
	}
}
