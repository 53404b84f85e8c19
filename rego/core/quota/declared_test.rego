package audit.core.quota.declared_test

import data.audit.lib.testing

manifests(group, reserved, limited) := $`apiVersion: audit.k8s.local/v1alpha1
kind: Reservation
metadata: \{name: queue}
spec: \{group: {group}, kind: Queue, resources: \{{reserved}: values.size}}
---
\{apiVersion: {group}/v1, kind: Queue, metadata: \{name: jobs}, spec: \{size: 5}}
---
\{apiVersion: v1, kind: ResourceQuota, metadata: \{name: compute}, spec: \{hard: \{{limited}: 2}}}
---
apiVersion: cozystack.io/v1alpha1
kind: ApplicationDefinition
metadata: \{name: queue}
spec: \{application: \{kind: Queue}}
`

test_a_quota_on_a_reserved_key_is_incomplete if {
	every pair in [
		["requests.cpu", "requests.cpu"], ["requests.cpu", "cpu"], ["cpu", "requests.cpu"], ["memory", "limits.memory"],
		["storage", "requests.storage"], ["nvidia.com/gpu", "requests.nvidia.com/gpu"], ["pods", "pods"],
	] {
		[reserved, limited] := pair
		[finding] := testing.findings("quota/incomplete", manifests("example.com", reserved, limited))
		contains(finding.message, $"Queue/default/jobs reserves 5 of {reserved} by a Reservation")
		contains(finding.help, "leave that much room")
	}
}

test_a_quota_on_other_keys_is_complete if {
	every pair in [["requests.cpu", "limits.cpu"], ["cpu", "memory"], ["licences", "pods"]] {
		[reserved, limited] := pair
		[row] := testing.report(manifests("example.com", reserved, limited)).reservations
		row.complete
		row.reserved == {reserved: "5"}
	}
}

test_an_application_of_cozystack_is_complete if {
	[row] := testing.report(manifests("apps.cozystack.io", "cpu", "cpu")).reservations
	row.complete
	row.reserved == {"cpu": "5"}
}
