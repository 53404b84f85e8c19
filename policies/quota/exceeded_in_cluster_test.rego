package audit.rules.quota.exceeded_in_cluster_test

import data.audit.lib.testing

rule := "quota/exceeded-in-cluster"

_new(api_version, kind, name, fields) := object.union(
	{"apiVersion": api_version, "kind": kind, "metadata": {"name": name}},
	fields,
)

_text(objects) := concat("\n---\n", [json.marshal(item) | some item in objects])

_workload(name, replicas, pod) := _new("apps/v1", "Deployment", name, {"spec": {
	"replicas": replicas,
	"strategy": {"type": "Recreate"},
	"template": {"spec": object.union(
		{"containers": [{"name": "app", "image": "web", "resources": {"requests": {"cpu": "1"}}}]},
		pod,
	)},
}})

_web(replicas) := _workload("web", replicas, {})

_quota(used) := _new("v1", "ResourceQuota", "compute", {
	"spec": {"hard": {"cpu": "8"}},
	"status": {"used": {"cpu": used}},
})

# Each sum that the rule shows.
_sums(earlier, later, live) := [split(finding.message, ": ")[1] |
	some finding in audit.check_change(_text(earlier), _text(later), _text(live)).findings
	finding.rule == rule
]

test_fires if _sums([_web(1)], [_web(4)], [_quota("7")]) == ["requests.cpu 7 in use + 3 = 10 of 8"]

test_a_full_quota_is_quiet if _sums([_web(1)], [_web(2)], [_quota("7")]) == []

test_no_rise_is_quiet_however_much_is_in_use if _sums([_web(2)], [_web(1)], [_quota("12")]) == []

test_a_total_that_is_over_has_its_own_rule if _sums([_web(1)], [_web(9)], [_quota("7")]) == []

test_a_new_workload_is_a_rise if {
	later := [_web(1), _workload("api", 1, {})]
	_sums([_web(1)], later, [_quota("7500m")]) == ["requests.cpu 7500m in use + 1 = 8500m of 8"]
}

test_a_fall_offsets_a_rise if _sums([_web(3)], [_web(1), _workload("api", 3, {})], [_quota("7")]) == []

test_a_status_in_a_manifest_is_not_the_clusters if _sums([_web(1), _quota("7")], [_web(4), _quota("7")], []) == []

test_a_manifest_of_the_quota_gives_the_limit if {
	raised := _new("v1", "ResourceQuota", "compute", {"spec": {"hard": {"requests.cpu": "9"}}})
	_sums([_web(1)], [_web(4), raised], [_quota("7")]) == ["requests.cpu 7 in use + 3 = 10 of 9"]
}

test_what_the_base_could_not_count_is_no_rise if _sums([_web("${N}")], [_web(4)], [_quota("7")]) == []

test_only_what_is_in_scope_rises if {
	scope := {"scopeName": "PriorityClass", "operator": "In", "values": ["high"]}
	quota := object.union(_quota("7"), {"spec": {"scopeSelector": {"matchExpressions": [scope]}}})
	_sums([_web(1)], [_web(4)], [quota]) == []
	high := _workload("api", 2, {"priorityClassName": "high"})
	_sums([_web(1)], [_web(4), high], [quota]) == ["requests.cpu 7 in use + 2 = 9 of 8"]
}

test_a_run_without_a_base_is_quiet if testing.quiet(rule, _text([_web(4), _quota("7")]))
