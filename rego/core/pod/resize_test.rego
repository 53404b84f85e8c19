package audit.core.pod.resize_test

import data.audit.core.fixture_test as fx

running(name, cpu) := {"name": name, "resources": {"requests": {"cpu": cpu}, "limits": {"cpu": cpu}}}

exported(status) := object.union(fx.asking({"cpu": 2}, {"cpu": 2}), {"status": status})

test_the_larger_of_spec_and_status_is_charged if {
	every cpu, want in {1: "2", 3: "3"} {
		sums := fx.row([exported({"containerStatuses": [running("app", cpu)]})]).total
		[sums["requests.cpu"], sums["limits.cpu"]] == [want, want]
	}
	allocated := object.union(running("app", 1), {"allocatedResources": {"cpu": 4}})
	fx.total([exported({"containerStatuses": [allocated]})], "requests.cpu") == "4"
}

test_an_infeasible_resize_is_not_charged if {
	every reason, want in {"Infeasible": "1", "Deferred": "2"} {
		status := {"containerStatuses": [running("app", 1)], "conditions": [{"type": "PodResizePending", "reason": reason}]}
		fx.total([exported(status)], "requests.cpu") == want
	}
}

test_containers_that_trade_cpu if {
	pod := object.union(
		fx.pod({"containers": [fx.container("a", {"cpu": 1}, {}), fx.container("b", {"cpu": 3}, {})]}),
		{"status": {"containerStatuses": [running("a", 3), running("b", 1)]}},
	)
	fx.total([pod], "requests.cpu") == "6"
	fx.total([pod, fx.kubernetes(37)], "requests.cpu") == "4"
}

test_a_limit_range_judges_the_spec if {
	fx.rules([exported({"containerStatuses": [running("app", 3)]}), fx.limit_range({"max": {"cpu": 2}})]) == []
}

test_a_claim_is_charged_what_was_allocated_if_that_is_more if {
	every allocated, want in {"1Gi": "2Gi", "5Gi": "5Gi"} {
		claim := object.union(fx.claim("2Gi", {}), {"status": {"allocatedResources": {"storage": allocated}}})
		fx.total([fx.new("PersistentVolumeClaim", "data", claim)], "requests.storage") == want
	}
}

test_an_odd_unit_is_reported_in_the_spec_only if {
	status := {"containerStatuses": [{"name": "app", "resources": {"requests": {"memory": "512m"}}}]}
	fx.rules([object.union(fx.asking({"memory": "512m"}, {}), {"status": status})]) == ["quota/suspicious-quantity"]
}

test_the_last_status_of_a_container_counts if {
	fx.total([exported({"containerStatuses": [running("app", 4), running("app", 3)]})], "requests.cpu") == "3"
}
