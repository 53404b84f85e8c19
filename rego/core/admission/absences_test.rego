package audit.core.admission.absences_test

import data.audit.core.admission.fixture_test as given
import data.audit.core.fixture_test as fixture

missing := ["missing-reference"]

misspelt := ["misspelt-reference"]

using(name) := given.deployment({"serviceAccountName": name})

accounts := [given.account("default")]

priorities := [fixture.new("PriorityClass", name, {}) |
	some name in ["system-cluster-critical", "system-node-critical"]
]

runtimes := [fixture.new("RuntimeClass", "runc", {"metadata": {"uid": "1"}})]

urgent := given.deployment({"priorityClassName": "urgent"})

sandboxed := given.deployment({"runtimeClassName": "gvisor"})

test_the_old_field_counts_only_without_the_new_one if {
	[finding] := given.findings([given.deployment({"serviceAccountName": "", "serviceAccount": "api"})], accounts)
	finding.field == "spec.template.spec.serviceAccount"
	given.rules([given.deployment({"serviceAccountName": "default", "serviceAccount": "api"})], accounts) == []
}

test_what_is_no_reference if {
	every name in ["", "${ACCOUNT}", null, 7] {
		given.rules([using(name)], accounts) == []
	}
}

test_only_a_snapshot_lists_a_kind if {
	given.rules(array.flatten([using("api"), accounts]), []) == []
	given.rules(array.flatten([urgent, priorities]), []) == []
	given.rules(array.flatten([sandboxed, runtimes]), []) == []
}

test_a_listing_counts_although_manifests_replace_it if {
	given.rules(array.flatten([using("api"), accounts]), accounts) == missing
	given.rules(array.flatten([urgent, priorities]), priorities) == missing
	given.rules([sandboxed, fixture.new("RuntimeClass", "runc", {})], runtimes) == missing
}

test_what_is_no_listing if {
	given.rules([using("api")], [given.within(accounts[0], "other")]) == []
	given.rules([urgent], [priorities[0]]) == []
	given.rules([sandboxed], [fixture.new("RuntimeClass", "runc", {})]) == []
	page := {"apiVersion": "v1", "kind": "List", "metadata": {"continue": "next"}, "items": accounts}
	given.rules([using("api")], [page]) == []
}

test_a_workload_of_a_snapshot_gets_no_finding if given.rules([given.account("web")], [accounts[0], using("api")]) == []

test_a_template_that_is_borrowed_from_a_snapshot if {
	rollout := fixture.specified("Rollout", "canary", {"workloadRef": {"kind": "Deployment", "name": "web"}})
	given.rules([rollout], [accounts[0], using("api")]) == missing
}

system := fixture.new("Namespace", "kube-system", {})

new_namespace := [given.namespace({}), using("api")]

test_a_namespace_is_new_only_if_the_snapshot_has_nothing_of_it if {
	given.rules(new_namespace, [system]) == missing
	given.rules([using("api")], [system]) == []
	given.rules(new_namespace, [system, given.namespace({})]) == []
	given.rules(new_namespace, [system, fixture.quota({})]) == []
}

test_a_platform_may_add_accounts_to_a_new_namespace if {
	every sign in [
		given.custom("kyverno.io/v1", "ClusterPolicy", {"spec": {"rules": [{"generate": {"kind": "ServiceAccount"}}]}}),
		given.custom("config.openshift.io/v1", "ClusterVersion", {}),
	] {
		given.rules(new_namespace, [system, given.within(sign, "other")]) == []
	}
}

chart := given.custom("helm.toolkit.fluxcd.io/v2", "HelmRelease", {})

machine := given.custom("kubevirt.io/v1", "VirtualMachine", {})

test_what_may_create_an_account_in_its_own_namespace if {
	every maker in [
		chart, machine,
		given.custom("kro.run/v1alpha1", "WebApp", {}),
		given.custom("operators.coreos.com/v1alpha1", "Subscription", {}),
		given.account("${NAME}"),
	] {
		given.rules([using("api"), maker], accounts) == []
		given.rules([using("api"), given.within(maker, "other")], accounts) == missing
	}
}

test_a_chart_in_any_namespace_may_create_a_class if {
	given.rules([urgent, given.within(chart, "other")], priorities) == []
	given.rules([urgent, machine], priorities) == missing
}

test_a_deployer_that_is_not_followed_hides_what_it_deploys if {
	every row in [
		["argoproj.io/v1alpha1", "Application", {"destination": {"namespace": "default"}}, []],
		["argoproj.io/v1alpha1", "Application", {"destination": {"namespace": "other"}}, missing],
		["helm.cattle.io/v1", "HelmChart", {"targetNamespace": "default"}, []],
		["kustomize.toolkit.fluxcd.io/v1", "Kustomization", {}, []],
		["kustomize.toolkit.fluxcd.io/v1", "Kustomization", {"targetNamespace": "other"}, missing],
	] {
		[api_version, kind, spec, want] := row
		deployer := given.within(given.custom(api_version, kind, {"spec": spec}), "deployers")
		given.rules([using("api"), deployer], accounts) == want
		given.rules([urgent, deployer], priorities) == []
		given.rules([urgent], array.flatten([priorities, deployer])) == missing
	}
}

test_a_class_whose_name_is_not_known if {
	given.rules([urgent, fixture.new("PriorityClass", "${NAME}", {})], priorities) == []
}

test_the_gpu_operator_creates_runtime_classes if {
	installer := given.custom("nvidia.com/v1", "ClusterPolicy", {})
	given.rules([sandboxed, installer], runtimes) == []
	given.rules([sandboxed], [runtimes[0], installer]) == missing
}

test_nothing_hides_a_reserved_name if {
	reserved := given.deployment({"priorityClassName": "system-node-critcal"})
	[finding] := given.findings([reserved, chart], [])
	endswith(finding.message, `did you mean "system-node-critical"?`)
	given.rules([reserved, fixture.new("PriorityClass", "system-node-critcal", {})], []) == missing
}

test_a_snapshot_shows_that_a_reserved_name_exists if {
	class := fixture.new("PriorityClass", "system-x", {})
	given.rules([given.deployment({"priorityClassName": "system-x"})], [class]) == []
}

test_the_error_names_other_namespaces_and_the_nearest_name if {
	others := [given.within(given.account("payments"), "bank"), given.account("paymants"), given.account("paimants")]
	[finding] := given.findings(array.flatten([using("payments"), others]), accounts)
	endswith(finding.message, `"payments" in namespace "default", only in "bank"; did you mean "paymants"?`)
}

test_how_near_a_slip_is if {
	every row in [
		["wbe", "web", misspelt],
		["wxx", "web", []],
		["chekcuot", "checkout", misspelt],
		["chekcot", "checkout", []],
		["hcekcuot", "checkout", []],
		["shard-2", "shard-1", []],
		["shard2", "shard-1", []],
		["shards-2", "shard-2", misspelt],
	] {
		[written, known, want] := row
		given.rules([using(written), given.account(known)], []) == want
	}
}

test_only_an_object_shows_a_slip if {
	given.rules([using("defaults")], []) == []
	given.rules([using("defaults"), given.account("default")], []) == misspelt
}

test_a_name_that_any_workload_uses_is_not_suggested if {
	idle := object.union(using("web"), {"metadata": {"name": "idle"}, "spec": {"replicas": 0}})
	given.rules([using("wbe"), given.account("web"), idle], []) == []
	given.rules([using("wbe"), given.account("web")], [idle]) == []
	given.rules([using("wbe"), given.account("web"), given.within(idle, "other")], []) == misspelt
}

test_a_class_is_in_use_from_any_namespace if {
	class := fixture.new("PriorityClass", "urgnet", {})
	given.rules([urgent, class], []) == misspelt
	given.rules([urgent, class, given.within(given.deployment({"priorityClassName": "urgnet"}), "other")], []) == []
}

test_a_slip_is_a_warning_where_objects_may_be_hidden if {
	given.rules([using("wbe"), given.account("web"), chart], accounts) == misspelt
}
