package audit.rules.reservation.no_schema_test

import data.audit.lib.testing

rule := "reservation/no-schema"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "spec.kind"
	contains(finding.message, `the CRD of db.example.com/Shard is not among the inputs`)
}

test_unused_is_quiet if testing.quiet(rule, replace(example, "db.example.com/v1", "other.example.com/v1"))

test_exempt_is_quiet if testing.quiet(rule, replace(example, "resources: {cpu: values.replicas}", "exempt: true"))

with_crd(version) := concat("", [
	example, `---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: shards.db.example.com},
  spec: {group: db.example.com, scope: Namespaced, names: {kind: Shard, plural: shards}, versions: [`,
	version, "]}}",
])

test_the_crd_is_quiet if testing.report(with_crd("{name: v1}")).findings == []

test_a_crd_without_the_version_is_no_definition if {
	testing.quiet(rule, with_crd("{name: v2}"))
	[finding] := testing.findings("reservation/no-definition", with_crd("{name: v2}"))
	finding.help == "use one of db.example.com/v2, or update the CRD"
}

test_a_broken_crd_is_an_invalid_declaration if {
	version := "{name: v1, schema: {openAPIV3Schema: {properties: {spec: {properties: []}}}}}"
	testing.fires("reservation/invalid-declaration", with_crd(version))
}
