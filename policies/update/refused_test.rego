package audit.rules.update.refused_test

import data.audit.lib.testing
import data.audit.rules.update.fixture_test as fixture

rule := "update/refused"

_refusal(earlier, later) := finding if {
	[finding] := fixture.findings(earlier, later, [])
	finding.rule == rule
}

_web := fixture.workload("Deployment", "web")

_store := fixture.workload("Deployment", "store")

test_fires if {
	[finding] := testing.change(rule, fixture.before(rule), fixture.after(rule))
	finding.field == "roleRef.name"
	finding.notes == [`roleRef.name was "view", and is now "edit"`]
}

test_a_default_written_out_is_quiet if {
	spelt := replace(fixture.before(rule), "{kind: C", "{apiGroup: rbac.authorization.k8s.io, kind: C")
	testing.change(rule, fixture.before(rule), spelt) == []
}

test_it_needs_a_base if testing.quiet(rule, testing.example(rule))

test_one_finding_lists_every_field if {
	later := fixture.specified(fixture.claim("5Gi"), {"storageClassName": "other"})
	finding := _refusal([fixture.claim("10Gi")], [later])
	finding.notes == [
		`spec.resources.requests.storage was "10Gi", and is now "5Gi"`,
		`spec.storageClassName was "disk", and is now "other"`,
		"also, spec.storageClassName cannot change",
	]
	contains(finding.help, "copy the data")
}

test_an_added_item_is_named if {
	earlier := fixture.job({"args": ["a", "c"]})
	finding := _refusal([earlier], [fixture.job({"args": ["a", "b", "c"]})])
	finding.notes == [`spec.template.spec.containers[0].args[1] was not set, and is now "b"`]
}

test_a_secret_is_not_shown if {
	secret := fixture.new("v1", "Secret", "token", {"immutable": true, "stringData": {"key": "hunter2"}})
	later := object.union(secret, {"stringData": {"key": "hunter3", "password:hunter4": ""}})
	finding := _refusal([secret], [later])
	not regex.match(`hunter|aHVudGVy`, json.marshal(finding))
	"stringData.key has another value, which is not shown" in finding.notes
}

test_unknown_values_are_passed_over[name] if {
	some name, container in {
		"placeholder": {"image": "${IMAGE}"},
		"placeholder for a number": {"resources": {"limits": {"cpu": "${CPU}"}}},
		"encrypted": {"workingDir": "ENC[AES256_GCM,data:abc]"},
	}
	plain := fixture.job({"imagePullPolicy": "IfNotPresent"})
	fixture.quiet([plain], [fixture.job(container)])
	fixture.quiet([fixture.job(container)], [plain])
}

test_a_placeholder_hides_no_other_field if {
	limits := {"resources": {"limits": {"cpu": "${CPU}"}}}
	finding := _refusal([fixture.job(limits)], [fixture.job(object.union(limits, {"image": "migrate:2"}))])
	finding.field == "spec.template.spec.containers[0].image"
}

test_an_earlier_copy_that_was_never_created_is_passed_over[name] if {
	some name, earlier in {
		"wrong type": fixture.job({"args": "x"}),
		"unknown field": fixture.job({"colour": "red", "image": "migrate:0"}),
		"request above limit": fixture.job({"resources": {"requests": {"cpu": "2"}, "limits": {"cpu": "1"}}}),
		"no restart policy": json.remove(fixture.job({}), ["spec/template/spec/restartPolicy"]),
	}
	fixture.quiet([earlier], [fixture.job({})])
}

test_a_workload_exists_though_a_default_limit_refuses_its_pods if {
	limits := [{"type": "Container", "default": {"cpu": "100m"}}]
	range := fixture.new("v1", "LimitRange", "defaults", {"spec": {"limits": limits}})
	earlier := fixture.job({"resources": {"requests": {"cpu": "1"}}})
	later := fixture.job({"resources": {"requests": {"cpu": "1"}, "limits": {"cpu": "1"}}})
	fixture.rules([range, earlier], [range, later], []) == [rule]

	pods := [fixture.new("v1", "Pod", "one", {"spec": job.spec.template.spec}) | some job in [earlier, later]]
	fixture.quiet([range, pods[0]], [range, pods[1]])
}

test_a_stateful_set_exists_though_its_name_is_too_long_for_its_pods[length] if {
	some length, rules in {63: [rule], 64: []}
	named := {"metadata": {"name": concat("", ["a" | some _ in numbers.range(1, length)])}}
	earlier := object.union(fixture.workload("StatefulSet", "web"), named)
	later := object.union(fixture.workload("StatefulSet", "store"), named)
	fixture.rules([earlier], [later], []) == rules
}

test_a_snapshot_is_no_earlier_copy if fixture.findings([fixture.bystander], [_store], [_web]) == []

test_a_snapshot_excuses_only_its_own_value if {
	fixture.rules([_web], [_store], [_store]) == []
	fixture.rules([_web], [_store], [_web]) == [rule]
}

test_a_claim_may_shrink_to_above_its_capacity if {
	live := object.union(fixture.claim("20Gi"), {"status": {"capacity": {"storage": "10Gi"}}})
	fixture.rules([fixture.claim("20Gi")], [fixture.claim("15Gi")], [live]) == []
	fixture.rules([fixture.claim("20Gi")], [fixture.claim("10Gi")], [live]) == [rule]
}

test_a_claim_of_an_unseen_class_may_grow if fixture.quiet([fixture.claim("1Gi")], [fixture.claim("2Gi")])

test_a_suspended_job_is_resized_from_1_36[minor] if {
	some minor, expected in {"35": [rule], "36": []}
	version := {"serverVersion": {"major": "1", "minor": minor, "gitVersion": $"v1.{minor}.0"}}
	earlier := fixture.specified(fixture.job({}), {"suspend": true})
	later := fixture.specified(fixture.job({"resources": {"limits": {"cpu": "1"}}}), {"suspend": true})
	fixture.rules([earlier], [later], [version]) == expected
}

test_a_marker_counts_on_either_copy[value] if {
	some value, key in {
		"Enabled": "kustomize.toolkit.fluxcd.io/force",
		"Ignore": "kustomize.toolkit.fluxcd.io/ssa",
		"disabled": "kustomize.toolkit.fluxcd.io/reconcile",
		"Force=true": "argocd.argoproj.io/sync-options",
		"Replace=true, Force=true": "argocd.argoproj.io/sync-options",
	}
	fixture.quiet([fixture.annotated(_web, key, value)], [_store])
	fixture.quiet([_web], [fixture.annotated(_store, key, value)])
}

test_a_marker_counts_only_on_the_new_copy[value] if {
	some value, key in {
		"IfNotPresent": "kustomize.toolkit.fluxcd.io/ssa",
		"PreSync": "argocd.argoproj.io/hook",
		"pre-upgrade": "helm.sh/hook",
	}
	_refusal([fixture.annotated(_web, key, value)], [_store])
	fixture.quiet([_web], [fixture.annotated(_store, key, value)])
}

test_flux_reads_labels_too if {
	labels := {"kustomize.toolkit.fluxcd.io/force": "enabled"}
	fixture.quiet([_web], [object.union(_store, {"metadata": {"labels": labels}})])
}

test_replacing_in_place_is_refused if {
	_refusal([_web], [fixture.annotated(_store, "argocd.argoproj.io/sync-options", "Replace=true")])
}

test_flux_does_not_force_what_is_forbidden if {
	grown := fixture.annotated(fixture.claim("2Gi"), "kustomize.toolkit.fluxcd.io/force", "enabled")
	_refusal([fixture.class({}), fixture.claim("1Gi")], [fixture.class({}), grown])
}

test_a_definition_keeps_its_kind if {
	finding := _refusal([fixture.definition({})], [fixture.definition({"kind": "Shop"})])
	finding.field == "spec.schema.kind"
	fixture.quiet([fixture.definition({})], [fixture.definition({"group": "kro.run", "scope": "Namespaced"})])
}

_ruled(expression) := fixture.crd({"type": "object", "properties": {"spec": {
	"type": "object",
	"properties": {"size": {"type": "string"}, "note": {"type": "string"}},
	"x-kubernetes-validations": [{"rule": expression, "message": "no"}],
}}})

_small := fixture.disk({"size": "s"})

_large := fixture.disk({"size": "l"})

test_a_rule_of_a_snapshots_crd_fires if {
	[finding] := fixture.findings([_small], [_large], [_ruled("self.size == oldSelf.size")])
	finding.field == "spec.size"
	endswith(finding.message, "a rule of its kind says: no")
}

test_other_rules_are_silent[expression] if {
	some expression in [
		"self.size == 's'", "self.size == 'oldSelf'", "self.note == oldSelf.note",
		"self.size == oldSelf.", "int(self.size) > int(oldSelf.size)",
	]
	fixture.findings([_small], [_large], [_ruled(expression)]) == []
}

test_a_rule_that_reads_the_status_is_silent if {
	text := {"type": "object", "properties": {"size": {"type": "string"}}}
	crd := fixture.crd({
		"type": "object",
		"properties": {"spec": text, "status": text},
		"x-kubernetes-validations": [{"rule": "has(oldSelf.status) || self.spec == oldSelf.spec"}],
	})
	fixture.findings([_small], [_large], [crd]) == []
}

test_a_rule_passes_over_a_placeholder_and_a_revert if {
	crd := _ruled("self.size == oldSelf.size")
	fixture.findings([_small], [fixture.disk({"size": "${SIZE}"})], [crd]) == []
	fixture.findings([_small], [_large], [crd, _large]) == []
}

test_list_items_are_paired_by_their_keys if {
	fixed := {"type": "integer", "x-kubernetes-validations": [{"rule": "self == oldSelf"}]}
	crd := fixture.crd({"type": "object", "properties": {"spec": {"type": "object", "properties": {"parts": {
		"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"],
		"items": {"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}, "size": fixed}},
	}}}}})
	earlier := fixture.disk({"parts": [{"name": "a", "size": 1}, {"name": "b", "size": 2}]})
	later := fixture.disk({"parts": [{"name": "b", "size": 3}, {"name": "a", "size": 1}]})
	finding := _refusal([crd, earlier], [crd, later])
	finding.notes == ["spec.parts[0].size was 2, and is now 3"]
}

test_an_immutable_field_of_a_kro_instance if {
	definition := fixture.definition({"spec": {"zone": "string | immutable=true", "note": "string"}})
	site := fixture.new("kro.run/v1alpha1", "Site", "one", {"spec": {"zone": "a"}})
	_refusal([definition, site], [definition, fixture.specified(site, {"zone": "b"})])
	fixture.quiet([definition, site], [definition, fixture.specified(site, {"note": "b"})])
}

# These are the API server's answers to a server-side apply.
test_values_that_the_server_keeps[name] if {
	some name, [before, after, expected] in {
		"account removed": [{"template": {"spec": {"serviceAccountName": "a"}}}, {}, []],
		"account added by its old name": [{}, {"template": {"spec": {"serviceAccount": "a"}}}, [rule]],
		"parallelism added": [{}, {"parallelism": 2}, []],
		"parallelism removed": [{"parallelism": 2}, {}, [rule]],
		"completions removed": [{"completions": 1}, {}, [rule]],
	}
	job := fixture.job({})
	fixture.rules([fixture.specified(job, before)], [fixture.specified(job, after)], []) == expected
}

test_a_secrets_value_is_not_shown_in_another_object if {
	secret := fixture.new("v1", "Secret", "token", {"stringData": {"key": "hunter22"}})
	finding := _refusal([secret, fixture.job({"args": ["-p=hunter22"]})], [fixture.job({"args": ["-p"]})])
	finding.notes == [`spec.template.spec.containers[0].args[0] was "-p=<redacted>", and is now "-p"`]
}

test_a_long_value_is_shown_where_it_differs if {
	script := concat("", ["echo; " | some _ in numbers.range(1, 30)])
	finding := _refusal([fixture.job({"args": [$"{script}up"]})], [fixture.job({"args": [$"{script}down"]})])
	endswith(finding.notes[0], `was ...; echo; echo; echo; up", and is now ...; echo; echo; echo; down"`)
}

test_a_written_zero_is_not_called_removed if {
	finding := _refusal([fixture.job({"tty": true})], [fixture.job({"tty": false})])
	finding.notes == ["spec.template.spec.containers[0].tty was true, and is now false"]
}

test_a_misspelt_field_is_not_called_removed if {
	fixture.quiet([fixture.job({"workingDir": "/a"})], [fixture.job({"workingDr": "/a"})])
}
