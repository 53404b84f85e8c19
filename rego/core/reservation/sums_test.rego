package audit.core.reservation.sums_test

import data.audit.lib.testing

# Each of these kinds reserves its size in storage, 1Gi unless it is given.
definition(kind) := $`apiVersion: cozystack.io/v1alpha1
kind: ApplicationDefinition
metadata: \{name: {lower(kind)}}
spec:
  release: \{prefix: app-}
  application: \{kind: {kind}, openAPISchema: '\{"properties": \{"size": \{"default": "1Gi"}}}'}
  consumption: \{resources: \{storage: values.size}}
`

custom(kind, name, spec) := $`\{apiVersion: apps.cozystack.io/v1alpha1, kind: {kind},
  metadata: \{name: {name}, namespace: tenant-a}, spec: \{{spec}}}
`

release(kind, name, labels, values) := $`\{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease,
  metadata: \{name: {name}, namespace: tenant-a, labels: \{{labels}
    apps.cozystack.io/application.group: apps.cozystack.io, apps.cozystack.io/application.kind: {kind}}},
  spec: \{targetNamespace: elsewhere, values: \{{values}}}}
`

tenant(spec) := replace(custom("Tenant", "a", spec), "tenant-a", "tenant-root")

report(documents) := testing.report(concat("---\n", array.concat(documents, [definition(kind) |
	some kind in ["Disk", "Monitoring", "ComputePlane", "KubernetesNodes"]
])))

row(documents) := [each | some each in report(documents).reservations; each.namespace == "tenant-a"][0]

test_the_object_wins_over_its_release if {
	disk := custom("Disk", "x", "size: 2Gi")
	row([disk, release("Disk", "app-x", "", "size: 4Gi")]).reserved == {"storage": "2Gi"}
	row([disk, release("Disk", "x", "", "size: 4Gi")]).reserved == {"storage": "6Gi"}
}

# The first document is a manifest, and the others are a snapshot.
against(manifest, snapshots) := audit.check(manifest, concat("---\n", array.concat(snapshots, [definition("Disk")])))

test_a_manifest_replaces_the_other_form_in_a_snapshot if {
	disk := custom("Disk", "x", "size: 2Gi")
	stored := release("Disk", "app-x", "", "size: 4Gi")
	against(stored, [disk]).reservations[0].reserved == {"storage": "4Gi"}
	against(disk, [stored]).reservations[0].reserved == {"storage": "2Gi"}
	against(tenant(""), [disk, stored]).reservations[0].reserved == {"storage": "2Gi"}
	against(release("Bucket", "app-x", "", ""), [disk]).reservations[0].reserved == {"storage": "2Gi"}
}

test_a_tenant_replaces_the_other_form_in_a_snapshot if {
	written := tenant("resourceQuotas: {cpu: 2}")
	stored := replace(release("Tenant", "tenant-a", "", "resourceQuotas: {cpu: 4}"), "ce: tenant-a", "ce: tenant-root")
	[pool.budget | some pool in against(stored, [written]).pools] == [{"cpu": "4"}]
	[pool.budget | some pool in against(written, [stored]).pools] == [{"cpu": "2"}]
}

test_a_labelled_release_leaves_no_gap if {
	[only] := report([release("Disk", "x", "", "")]).reservations
	only.complete
	[only.total.storage, only.ceiling.storage, only.peak.storage] == ["1Gi", "1Gi", "1Gi"]
}

test_a_flag_implies_a_module if {
	row([tenant("monitoring: true, computeplane: true, etcd: true")]).reserved == {"storage": "2Gi"}
	row([tenant("monitoring: true"), custom("Monitoring", "m", "size: 5Gi")]).reserved == {"storage": "5Gi"}
	[each.namespace | some each in report([tenant("monitoring: false")]).reservations] == ["tenant-root"]
}

test_rendered_pools_stand_for_the_compute_plane if {
	pool := release("KubernetesNodes", "p", "helm.toolkit.fluxcd.io/name: computeplane,", "size: 8Gi")
	row([tenant("computeplane: true"), pool]).reserved == {"storage": "8Gi"}
	row([custom("ComputePlane", "c", ""), pool]).reserved == {"storage": "8Gi"}
	row([tenant("computeplane: true"), replace(pool, ": computeplane", ": other")]).reserved == {"storage": "9Gi"}
}

test_a_failure_leaves_the_rest_standing if {
	documents := [tenant("resourceQuotas: {storage: 1Ti}"), custom("Disk", "x", ""), custom("Disk", "z", "size: big")]
	row(documents).reserved == {"storage": "1Gi"}
	[gap.resource | some gap in row(documents).incomplete] == ["Disk/tenant-a/z"]
	report(documents).pools[0].complete == false
}

test_a_placeholder_is_a_warning_and_a_gap if {
	every document in [custom("Disk", "x", "size: '${SIZE}'"), tenant("monitoring: '${ON}'")] {
		[finding.rule | some finding in report([document]).findings] == ["input/unresolved-value"]
		row([document]).complete == false
	}
}

test_a_tenant_that_waits_for_a_value_is_not_invalid if {
	every document in [
		custom("Tenant", "'${TEAM}'", "resourceQuotas: {cpu: 1}"),
		custom("Tenant", "b", "resourceQuotas: '${QUOTAS}'"),
		release("Tenant", "'tenant-${TEAM}'", "", ""),
		replace(custom("Tenant", "b", ""), "tenant-a", "'${PARENT}'"),
	] {
		result := report([tenant("resourceQuotas: {cpu: 8}"), document])
		[finding.rule | some finding in result.findings] == ["input/unresolved-value"]
		[pool.complete | some pool in result.pools] == [false]
	}
}

test_a_placeholder_in_a_budget_leaves_the_other_keys if {
	result := report([tenant("resourceQuotas: {cpu: '${CPU}', storage: 0}"), custom("Disk", "x", "")])
	{finding.rule | some finding in result.findings} == {"input/unresolved-value", "reservation/over-budget"}
}

test_each_limit_is_held_against_its_own_part if {
	result := testing.report(concat("---\n", [
		tenant("resourceQuotas: {services.loadbalancers: 1}"),
		replace(definition("Disk"), "storage: values.size", `services.loadbalancers: "1"`),
		custom("Disk", "x", ""),
		`{apiVersion: v1, kind: Service, metadata: {name: s, namespace: tenant-a}, spec: {type: LoadBalancer}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: tenant-a},
  spec: {hard: {services.loadbalancers: 1}}}`,
	]))
	result.findings == []
	result.reservations[0].total["services.loadbalancers"] == "2"
}
