package audit.core.quota.limit_ranges_test

import data.audit.core.fixture_test as fx

breached := ["quota/limit-range"]

test_min_alone_gives_a_request_and_no_limit if {
	sums := fx.row([fx.limit_range({"min": {"cpu": "100m"}}), fx.asking({}, {})]).total
	sums["requests.cpu"] == "100m"
	not sums["limits.cpu"]
}

test_a_pod_item_gives_no_default_and_leaves_out_overhead if {
	bounds := fx.limit_range({"type": "Pod", "max": {"cpu": 1}})
	fx.rules([bounds, fx.asking({}, {})]) == breached
	class := fx.new("RuntimeClass", "vm", {"overhead": {"podFixed": {"cpu": 1}}})
	fx.rules([bounds, class, object.union(fx.asking({}, {"cpu": 1}), {"spec": {"runtimeClassName": "vm"}})]) == []
}

test_a_ratio_needs_both_values if {
	bounds := fx.limit_range({"maxLimitRequestRatio": {"cpu": 2}})
	fx.rules([bounds, fx.asking({"cpu": 1}, {"cpu": 2})]) == []
	fx.rules([bounds, fx.asking({"cpu": 1}, {})]) == breached
	fx.rules([bounds, fx.asking({"cpu": 0}, {"cpu": 2})]) == breached
}

test_implied_claims_are_judged if {
	bounds := fx.limit_range({"type": "PersistentVolumeClaim", "min": {"storage": "2Gi"}})
	volumes := [{"name": "tmp", "ephemeral": {"volumeClaimTemplate": fx.claim("1Gi", {})}}]
	fx.rules([bounds, fx.pod({"volumes": volumes})]) == breached
}

test_a_claim_lacks_any_other_resource if {
	bounds := fx.limit_range({"type": "PersistentVolumeClaim", "max": {"storage": "2Gi", "cpu": 1}})
	fx.rules([bounds, fx.new("PersistentVolumeClaim", "data", fx.claim("1Gi", {}))]) == breached
}

test_rejected_items if {
	every item in [
		{"defaultRequest": {"cpu": 2}, "max": {"cpu": 1}},
		{"type": "Pod", "default": {"cpu": 1}},
		{"type": "PersistentVolumeClaim"},
		{"type": ""},
		{"maxLimitRequestRatio": {"cpu": "500m"}},
		{"min": {"cpu": 1}, "max": {"cpu": 2}, "maxLimitRequestRatio": {"cpu": 3}},
		{"max": {"memory": "1GB"}},
		{"default": {"pods": 1}},
		{"maxLimitRequestRatio": {"gpu": 1}},
		{"default": {"example.com/gpu": 2}, "defaultRequest": {"example.com/gpu": 1}},
	] {
		fx.rules([fx.limit_range(item)]) == ["quota/invalid-policy"]
	}
}

test_one_item_of_each_type if {
	twice := fx.specified("LimitRange", "twice", {"limits": [{"type": "Pod"}, {"type": "Pod"}]})
	fx.rules([twice]) == ["quota/invalid-policy"]
}

test_a_conflict_counts_the_smaller_and_only_where_it_is_needed if {
	ranges := [
		fx.limit_range({"defaultRequest": {"cpu": 2}}),
		object.union(fx.limit_range({"defaultRequest": {"cpu": "100m"}}), {"metadata": {"name": "small"}}),
	]
	needy := array.concat(ranges, [fx.asking({}, {})])
	fx.total(needy, "requests.cpu") == "100m"
	fx.gaps(needy) == {"limit-range-conflict"}
	fx.gaps(array.concat(ranges, [fx.pod({})])) == set()
}

test_a_ratio_has_no_unit if fx.rules([fx.limit_range({"maxLimitRequestRatio": {"memory": "1500m"}})]) == []

test_a_claim_is_judged_before_it_is_rounded_to_bytes if {
	bounds := fx.limit_range({"type": "PersistentVolumeClaim", "max": {"storage": "0.3Gi"}})
	fx.rules([bounds, fx.new("PersistentVolumeClaim", "data", fx.claim("0.3Gi", {}))]) == []
	fx.rules([bounds, fx.new("PersistentVolumeClaim", "data", fx.claim(322122549, {}))]) == ["quota/limit-range"]
}

test_the_defaults_of_storage_may_differ if {
	defaults := {"default": {"storage": "2Gi"}, "defaultRequest": {"storage": "1Gi"}}
	fx.rules([fx.limit_range(object.union(defaults, {"type": "PersistentVolumeClaim", "max": {"storage": "5Gi"}}))]) == []
}

test_a_custom_type_is_a_qualified_name if {
	fx.rules([fx.limit_range({"type": "openshift.io/Image", "max": {"storage": "1Gi"}})]) == []
	fx.rules([fx.limit_range({"type": "a/b/c"})]) == ["quota/invalid-policy"]
}
