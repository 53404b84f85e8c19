package audit.core.graph.expansion_test

import data.audit.lib.testing

# A Graph with one node that may or may not be included, beside a quota.
undecided(kind, hard) := concat("", [
	`{apiVersion: kro.run/v1alpha1, kind: Graph, metadata: {name: g, namespace: tenant-a}, spec: {nodes: [
	{id: flags, ref: {apiVersion: v1, kind: ConfigMap, metadata: {name: flags}}},
	{id: maybe, includeWhen: ["${flags.data.extra == 'yes'}"], template: {metadata: {name: maybe}, `,
	kind,
	`}}]}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: tenant-a}, spec: {hard: {`,
	hard,
	"}}}",
])

complete(text) := row.complete if {
	some row in testing.report(text).reservations
	row.namespace == "tenant-a"
}

secret := "apiVersion: v1, kind: Secret"

deployment := "apiVersion: apps/v1, kind: Deployment"

test_a_workload_leaves_a_gap if {
	complete(undecided(deployment, "secrets: 9")) == false
	testing.fires("quota/incomplete", undecided(deployment, "secrets: 9"))
}

test_a_kind_that_is_not_counted_leaves_none if complete(undecided(secret, "pods: 9"))

test_a_kind_that_is_counted_leaves_one if {
	complete(undecided(secret, "secrets: 9")) == false
	complete(undecided(secret, "count/secrets: 9")) == false
	complete(undecided("apiVersion: example.com/v1, kind: Policy", "count/policies.example.com: 9")) == false
	complete(undecided("apiVersion: v1, kind: Service", "services.loadbalancers: 9")) == false
}

test_an_error_is_not_repeated_as_a_warning if {
	text := replace(undecided(deployment, "pods: 9"), "flags.data.extra == 'yes'", "1 / 0 == 1")
	complete(text) == false
	[finding.rule | some finding in testing.report(text).findings] == ["graph/evaluation-failed"]
}

tenant := `
---
{apiVersion: apps.cozystack.io/v1alpha1, kind: Tenant, metadata: {name: a, namespace: tenant-root},
  spec: {resourceQuotas: {cpu: 4}}}`

pool_complete(kind) := testing.report(concat("", [undecided(kind, "pods: 9"), tenant])).pools[0].complete

test_an_application_leaves_its_pool_incomplete if {
	pool_complete("apiVersion: apps.cozystack.io/v1alpha1, kind: Redis") == false
	pool_complete(secret)
}
