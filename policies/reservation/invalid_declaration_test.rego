package audit.rules.reservation.invalid_declaration_test

import data.audit.core.fixture_test as fx
import data.audit.core.quota.owners
import data.audit.lib.testing

rule := "reservation/invalid-declaration"

example := testing.example(rule)

test_fires if {
	[finding] := testing.findings(rule, example)
	finding.field == "spec.resources.cpu"
	contains(finding.message, `Reservation/shard is invalid: key "cpu": Syntax error`)
}

valid := replace(example, " *", "")

shard := "{apiVersion: db.example.com/v1, kind: Shard, metadata: {name: a}}"

definition(spec) := $`\{apiVersion: cozystack.io/v1alpha1, kind: ApplicationDefinition,
  metadata: \{name: a}, spec: \{{spec}}}`

test_valid_is_quiet if testing.quiet(rule, valid)

test_missing_kind_fires if testing.fires(rule, replace(valid, "kind: Shard, ", ""))

test_group_of_another_type_fires if testing.fires(rule, replace(valid, "db.example.com", "[]"))

test_group_with_a_version_fires if {
	every group in ["db.example.com/v1", "apps.cozystack.io/v1alpha1", "v1"] {
		[finding] := testing.findings(rule, replace(valid, "db.example.com", group))
		finding.field == "spec.group"
	}
}

test_group_that_starts_like_a_version_is_quiet if testing.quiet(rule, replace(valid, "db.", "v1."))

test_group_with_a_version_leaves_its_objects_uncounted if {
	report := audit.check(shard, replace(valid, "db.example.com", "db.example.com/v1"))
	[finding.rule | some finding in report.findings; finding.level == "error"] == [rule]
	[row.complete | some row in report.reservations] == [false]
}

test_misspelt_group_fires if {
	[finding] := testing.findings(rule, replace(valid, "group:", "gruop:"))
	finding.field == "spec.gruop"
	testing.quiet(rule, replace(valid, "group: db.example.com, ", ""))
}

test_kind_in_another_case_leaves_its_objects_uncounted if {
	of_resources := replace(valid, "kind: Shard", "kind: shard")
	of_workloads := json.marshal(workloads_of("db.example.com/shard"))
	every declaration in [of_resources, of_workloads] {
		report := audit.check(shard, declaration)
		[[each.rule, each.field] | some each in report.findings; each.level == "error"] == [[rule, "spec.kind"]]
		[row.complete | some row in report.reservations] == [false]
	}
}

workloads_of(type) := {
	"apiVersion": "audit.k8s.local/v1alpha1",
	"kind": "Reservation",
	"metadata": {"name": "pods"},
	"spec": {"group": group, "kind": kind, "workloads": [{"template": "values.template"}]},
} if {
	[kind, group] := array.slice(array.reverse(split($"/{type}", "/")), 0, 2)
}

test_workloads_of_a_kind_that_is_counted_fire if {
	testing.quiet(rule, json.marshal(workloads_of("apps.kruise.io/UnitedDeployment")))
	every type in owners.modelled {
		testing.fires(rule, json.marshal(workloads_of(type)))
	}
}

test_workloads_of_a_kind_that_is_counted_add_nothing if {
	report := fx.report([workloads_of("apps/Deployment"), fx.workload("Deployment", {})])
	[[row.total.pods, row.complete] | some row in report.reservations] == [["1", true]]
}

test_two_for_one_kind_must_agree if {
	twin := replace(valid, "name: shard", "name: twin")
	testing.quiet(rule, concat("---\n", [valid, twin]))
	[finding] := testing.findings(rule, concat("---\n", [replace(twin, "cpu", "memory"), valid]))
	finding.resource.name == "twin"
}

test_sum_is_not_for_the_cluster if {
	testing.quiet(rule, replace(valid, "values.replicas", "sum([1])"))
	[finding] := testing.findings(rule, definition(`application: {kind: A}, consumption: {resources: {a: "sum([1])"}}`))
	contains(finding.message, "only a Reservation has sum()")
}

test_schema_must_be_json_text if {
	testing.quiet(rule, definition(`application: {kind: A, openAPISchema: " "}`))
	testing.fires(rule, definition(`application: {kind: A, openAPISchema: "{"}`))
	testing.fires(rule, definition(`application: {kind: A, openAPISchema: {type: object}}`))
}

test_a_snapshot_is_reported_only_where_it_is_used if {
	audit.check("{apiVersion: v1, kind: Namespace, metadata: {name: a}}", example).findings == []
	[finding.rule | some finding in audit.check(shard, example).findings; finding.level == "error"] == [rule]
}
