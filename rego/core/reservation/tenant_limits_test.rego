package audit.core.reservation.tenant_limits_test

import data.audit.core.fixture_test as fx

tenant(spec) := {
	"apiVersion": "apps.cozystack.io/v1alpha1",
	"kind": "Tenant",
	"metadata": {"name": "a", "namespace": "tenant-root"},
	"spec": spec,
}

bounded := tenant({"resourceQuotas": {"cpu": 40}})

placed(namespace, item) := object.union(item, {"metadata": {"namespace": namespace}})

large := placed("tenant-a", fx.asking({"cpu": "500m"}, {}))

refusals(objects) := [finding | some finding in findings; finding.rule == "quota/invalid-resources"] if {
	findings := fx.report(objects).findings
}

test_a_request_above_the_default_limit_is_refused if {
	[finding] := refusals([bounded, large])
	contains(finding.message, "above its limit of 250m")
	contains(finding.message, "tenant-range-limits of Tenant/tenant-root/a")
}

test_a_request_at_the_default_or_with_its_own_limit_passes if {
	refusals([bounded, placed("tenant-a", fx.asking({"cpu": "250m"}, {}))]) == []
	refusals([bounded, placed("tenant-a", fx.asking({"cpu": "500m"}, {"cpu": 1}))]) == []
}

test_the_defaults_are_charged if {
	some row in fx.report([bounded, placed("tenant-a", fx.asking({}, {}))]).reservations
	row.namespace == "tenant-a"
	[row.total["requests.cpu"], row.total["limits.memory"]] == ["25m", "128Mi"]
	[row.total["requests.ephemeral-storage"], row.total["limits.ephemeral-storage"]] == ["50Mi", "2Gi"]
}

test_only_the_namespace_of_a_tenant_with_quotas_has_them if {
	refusals([tenant({"resourceQuotas": {}}), large]) == []
	refusals([bounded, placed("tenant-a-b", large)]) == []
	refusals([bounded, placed("tenant-root", large)]) == []
}

test_a_limit_range_of_that_name_replaces_them if {
	other := placed("tenant-a", fx.limit_range({"default": {"cpu": 1}}))
	refusals([bounded, large, object.union(other, {"metadata": {"name": "tenant-range-limits"}})]) == []
	"quota/limit-range-conflict" in fx.rules([bounded, large, other])
}
