package audit.core.quota.claims_test

import data.audit.core.fixture_test as fx

class := fx.specified("DeviceClass", "gpu", {"extendedResourceName": "example.com/gpu"})

request := {"exactly": {"deviceClassName": "gpu", "count": 2}}

claim := fx.specified("ResourceClaim", "pair", {"devices": {"requests": [request]}})

by_class := "deviceclass.resource.kubernetes.io/gpu"

test_devices_are_extended_resources_from_1_36 if {
	every key in ["requests.example.com/gpu", $"requests.{by_class}"] {
		fx.total([class, claim, fx.kubernetes(36)], key) == "2"
		fx.total([class, claim, fx.kubernetes(35)], key) == "0"
	}
}

test_the_claim_that_the_scheduler_makes_is_charged_with_its_pod if {
	made := fx.annotated(claim, {"resource.kubernetes.io/extended-resource-claim": "true"})
	objects := [class, made, fx.asking({}, {"example.com/gpu": 2}), fx.kubernetes(36)]
	fx.total(objects, "requests.example.com/gpu") == "2"
}

test_an_absent_class_matters_only_to_a_quota_on_extended_resources if {
	quota := fx.quota({"requests.example.com/gpu": 1})
	fx.gaps([claim, quota, fx.kubernetes(36)]) == {"missing-reference"}
	fx.gaps([claim, quota]) == set()
	fx.gaps([claim, quota, fx.kubernetes(36), fx.specified("DeviceClass", "gpu", {})]) == set()
	fx.gaps([claim, fx.quota({"pods": 1}), fx.kubernetes(36)]) == set()
}

test_a_container_asks_by_class_from_1_36 if {
	objects := [fx.asking({}, {by_class: 2}), fx.quota({$"requests.{by_class}": 1})]
	fx.rules(objects) == ["quota/ineffective-key"]
	fx.rules(array.concat(objects, [fx.kubernetes(36)])) == ["quota/exceeded"]
}

test_a_node_need_not_list_the_devices_of_a_class if {
	objects := [class, fx.asking({}, {by_class: 1, "example.com/gpu": 1}), fx.node("a", {})]
	fx.rules(objects) == ["quota/no-node-fits"]
	fx.rules(array.concat(objects, [fx.kubernetes(36)])) == []
}
