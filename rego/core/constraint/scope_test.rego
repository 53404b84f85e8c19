package audit.core.constraint.scope_test

import data.audit.lib.testing

stream(documents) := concat("\n---\n", documents)

rows(documents) := sort([concat(" ", [row.document, row.expected, row.status]) |
	some row in testing.report(stream(documents)).constraints
])

rules(report) := {finding.rule | some finding in report.findings}

recipe(kind, name, spec) := sprintf(
	"{apiVersion: aicr.run/v1beta1, kind: %s, metadata: {name: %s}, spec: {%s}}",
	[kind, name, spec],
)

overlay(name, fields, version) := recipe("RecipeMetadata", name, sprintf(
	"constraints: %s, %s",
	[at_least(version), fields],
))

at_least(version) := sprintf(`[{name: K8s.server.version, value: ">= %s"}]`, [version])

measured(provider, os, gpu) := sprintf(
	`measurements:
- type: K8s
  subtypes: [{subtype: server, data: {version: v1.33.1}}, {subtype: node, data: {provider: %q}}]
- {type: OS, subtypes: [{subtype: release, data: {ID: %s}}]}
- {type: GPU, subtypes: [{subtype: smi, data: {gpu.model: %s}}]}`,
	[provider, os, gpu],
)

eks := measured("eks", "ubuntu", "NVIDIA H100 80GB HBM3")

node(name, labels, image) := sprintf(
	"{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {%s}}, status: {nodeInfo: {osImage: %q}}}",
	[name, labels, image],
)

is_chosen(cluster, criteria) if rows(array.concat(cluster, [overlay(
	"o", sprintf(
		"criteria: {%s}",
		[criteria],
	),
	"1.30",
)])) != []

test_criteria_are_derived if {
	is_chosen([measured("ocid1.instance.x", "AMZN", "NVIDIA-GB200")], "service: oke, os: amazonlinux, accelerator: gb200")
	is_chosen([measured("x", "redhat", "NVIDIA RTX PRO 6000 Blackwell")], "os: rhel, accelerator: rtx-pro-6000")
	is_chosen([eks], "service: any, os: '', nodes: 8, platform: dynamo")
	not is_chosen([measured("eks", "ubuntu", "NVIDIA GB200")], "accelerator: b200")
	not is_chosen([measured("eks", "ubuntu", "NVIDIA L40S")], "accelerator: l40")
	not is_chosen([measured("generic", "ubuntu", "x")], "service: generic")
}

test_a_service_goes_by_its_other_names if {
	is_chosen([measured("linode", "ol", "x")], "service: lke, os: ol")
	is_chosen([measured("Linode://1000001", "ol", "x")], "service: lke")
	is_chosen([measured("oci://ocid1.instance.x", "ol", "x")], "service: oke")
	is_chosen([measured("ocp", "rhel", "x")], "service: openshift")
	not is_chosen([measured("linodes", "ol", "x")], "service: lke")
}

test_gpu_nodes_must_agree_on_a_criterion if {
	gpu := `nvidia.com/gpu.present: "true", nvidia.com/gpu.product: NVIDIA-H100`
	one := node("a", gpu, "Ubuntu 24.04")
	is_chosen([one, node("b", "", "Talos (v1.9.2)")], "os: ubuntu, accelerator: h100")
	not is_chosen([one, node("b", gpu, "Talos (v1.9.2)")], "os: ubuntu")
	not is_chosen([one, node("b", replace(gpu, "H100", "A100"), "Ubuntu 24.04")], "accelerator: h100")
}

test_a_descendant_replaces_by_name_unless_the_ancestor_applies_itself if {
	child := overlay("child", "criteria: {}, base: middle", "1.30")
	middle := recipe("RecipeMetadata", "middle", "base: top")
	rows([eks, child, middle, overlay("top", "base: base", "1.35")]) == ["RecipeMetadata/child >= 1.30 pass"]
	rows([eks, child, middle, overlay("top", "criteria: {service: eks}", "1.35")]) == [
		"RecipeMetadata/child >= 1.30 pass",
		"RecipeMetadata/top >= 1.35 fail",
	]
}

test_what_two_overlays_bring_is_checked_once if {
	rows([
		eks,
		recipe("RecipeMetadata", "a", "criteria: {}, base: top"),
		recipe("RecipeMetadata", "b", "criteria: {}, base: top"),
		recipe("RecipeMetadata", "top", sprintf(
			"mixins: [m], validation: {readiness: {constraints: %s}}",
			[at_least("1.31")],
		)),
		recipe("RecipeMixin", "m", sprintf("constraints: %s", [at_least("1.32")])),
	]) == ["RecipeMetadata/top >= 1.31 pass", "RecipeMixin/m >= 1.32 pass"]
}

test_only_the_default_of_a_profile_has_rows if {
	profile := sprintf(
		"profile: {default: a, values: {a: {readinessConstraints: %s}, b: {constraints: %s}}}",
		[at_least("1.31"), at_least("1.99")],
	)
	rows([eks, recipe("RecipeMetadata", "base", profile)]) == ["RecipeMetadata/base >= 1.31 pass"]
}

test_each_snapshot_is_checked_on_its_own if {
	report := testing.report(stream([
		eks,
		eks,
		measured("gke", "cos", "x"),
		overlay("o", "criteria: {os: ubuntu}", "1.34"),
	]))
	[row.status | some row in report.constraints] == ["fail", "fail"]
	count({finding.id | some finding in report.findings; finding.level == "error"}) == 2
}

test_a_node_with_an_error_outranks_one_that_fails if {
	report := testing.report(stream([
		node("a", "", "Talos (v1.9.2)"), node("b", "", "Bottlerocket"), node("c", "", "Ubuntu 24.04"),
		recipe("RecipeMetadata", "base", "constraints: [{name: OS.release.ID, value: ubuntu}]"),
	]))
	rules(report) == {"constraint/missing-reading"}
}

test_recipes_given_as_a_snapshot_still_fail if {
	rules(audit.check(eks, overlay("base", "", "1.34"))) == {"constraint/violated"}
	rules(audit.check(eks, overlay("base", "", "soon"))) == {"constraint/invalid-expression"}
	rules(audit.check(eks, overlay("gke", "criteria: {service: gke}", "soon"))) == {"constraint/wrong-cluster"}
}

test_a_malformed_snapshot_is_one_finding_and_no_pass if {
	report := audit.check(
		overlay("base", "", "1.30"),
		"measurements: [{type: K8s, subtypes: [{subtype: server, data: v1}]}]",
	)
	rules(report) == {"constraint/invalid-document"}
	report.constraints[0].status == "error"
}
