package audit.core.quota.placeholders_test

import data.audit.core.fixture_test as fx
import data.audit.core.quota.quotas_test as quotas
import data.audit.core.sidecar.injection_test as sets

unresolved := ["input/unresolved-value"]

bare := fx.asking({}, {})

test_an_unknown_default_is_not_a_missing_one if {
	every item in [
		fx.limit_range({"default": {"cpu": "${CPU}"}}),
		fx.limit_range({"max": {"cpu": "${CPU}"}, "min": {"cpu": "10m"}}),
		fx.limit_range({"default": {"cpu": "${CPU}"}, "max": {"cpu": 8}}),
		fx.limit_range({"default": "${DEFAULTS}"}),
		fx.limit_range({"type": "${TYPE}", "default": {"cpu": 8}}),
		fx.specified("LimitRange", "bounds", {"limits": "${LIMITS}"}),
	] {
		objects := [item, bare, fx.quota({"cpu": 1, "limits.cpu": 1})]
		fx.rules(objects) == unresolved
		fx.total(objects, "requests.cpu") == "0"
		fx.gaps(objects) == {"unresolved-value"}
	}
}

test_the_rest_of_such_a_limit_range_holds if {
	item := fx.limit_range({"default": {"cpu": "${CPU}"}, "defaultRequest": {"cpu": "100m"}, "max": {"cpu": 2}})
	fx.total([item, bare], "requests.cpu") == "100m"
	fx.rules([item, fx.asking({}, {"cpu": 3})]) == ["input/unresolved-value", "quota/limit-range"]
	fx.rules([item, bare, fx.quota({"memory": "1Gi"})]) == ["input/unresolved-value", "quota/must-specify"]
}

test_an_unknown_default_ends_best_effort if {
	none := quotas.scoped({"pods": 0}, {"scopeName": "BestEffort"})
	fx.rules([fx.limit_range({"default": {"cpu": "${CPU}"}}), bare, none]) == unresolved
}

test_an_unknown_default_leaves_a_sidecar_amount_unknown if {
	objects := [fx.limit_range({"default": {"cpu": "${CPU}"}}), sets.injecting(sets.half)]
	fx.rules(array.concat(objects, [bare])) == unresolved
	fx.report(array.concat(objects, [bare])).sidecars[0].unknown == ["requests.cpu"]
	sets.cpu(array.concat(objects, [fx.pod({})])) == {"proxy": "500m"}
}

test_a_placeholder_rejects_no_policy if {
	every item in [
		fx.limit_range({"type": "PersistentVolumeClaim", "max": {"storage": "${SIZE}"}}),
		fx.quota({"${CLASS}.storageclass.storage.k8s.io/requests.storage": "1Gi"}),
		quotas.scoped({"pods": 0}, {"scopeName": "${SCOPE}"}),
		quotas.scoped({"pods": 0}, {"scopeName": "PriorityClass", "operator": "NotIn", "values": ["${CLASS}"]}),
	] {
		fx.rules([item, fx.pod({})]) == unresolved
	}
}

test_a_placeholder_may_name_a_resource if fx.rules([fx.asking({}, {"${GPU}": 1})]) == unresolved

test_an_unknown_class_is_neither_in_a_scope_nor_passed if {
	claim := fx.new("PersistentVolumeClaim", "data", fx.claim("1Gi", {"volumeAttributesClassName": "${CLASS}"}))
	every each in [
		["PriorityClass", "pods", fx.pod({"priorityClassName": "${CLASS}"})],
		["VolumeAttributesClass", "persistentvolumeclaims", claim],
	] {
		[scope, key, item] := each
		none := quotas.scoped({key: 0}, {"scopeName": scope, "operator": "NotIn", "values": ["gold"]})
		fx.rules([item, none]) == ["quota/incomplete"]
	}
}
