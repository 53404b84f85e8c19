package audit.rules.update.deletes_data_test

import data.audit.lib.testing
import data.audit.rules.update.fixture_test as fixture

rule := "update/deletes-data"

_claim := fixture.claim("1Gi")

# The findings when some objects are removed, and others stay.
_removing(gone, staying) := fixture.findings(
	array.concat(gone, staying),
	array.concat(staying, [fixture.bystander]),
	[],
)

test_a_rename_is_shown_at_the_new_name if {
	[finding] := testing.change(rule, fixture.before(rule), fixture.after(rule))
	finding.resource.name == "files"
	finding.related[0].location.file == "before.yaml"
}

test_a_removal_is_shown_in_the_base if {
	[finding] := _removing([_claim], [])
	finding.rule == rule
	finding.location.file == "before.yaml"
}

test_other_removals_are_quiet if fixture.quiet([fixture.workload("Deployment", "web")], [fixture.bystander])

test_a_claim_that_only_a_snapshot_still_has_is_removed if {
	fixture.rules([_claim], [fixture.bystander], [_claim]) == [rule]
}

test_what_is_not_pruned_is_quiet[$"{key}: {value}"] if {
	some [key, value] in [
		["kustomize.toolkit.fluxcd.io/prune", "Disabled"],
		["kustomize.toolkit.fluxcd.io/reconcile", "disabled"],
		["kustomize.toolkit.fluxcd.io/ssa", "Ignore"],
		["argocd.argoproj.io/sync-options", "Validate=false,Prune=confirm"],
		["helm.sh/resource-policy", "keep"],
	]
	_removing([fixture.annotated(_claim, key, value)], []) == []
}

_volume(spec) := fixture.new("v1", "PersistentVolume", "nfs", {"spec": spec})

_retaining := fixture.class({"reclaimPolicy": "Retain"})

test_the_volume_decides_before_the_class if {
	_removing([_claim], [_retaining]) == []
	bound := fixture.specified(_claim, {"volumeName": "nfs"})
	_removing([bound, _volume({})], []) == []
	_removing([_claim], [_volume({"claimRef": {"namespace": "default", "name": "data"}})]) == []
	count(_removing([_claim], [fixture.class({})])) == 1
	count(_removing([bound], [_retaining, _volume({"persistentVolumeReclaimPolicy": "Delete"})])) == 1
}

test_a_snapshot_shows_the_volume if {
	live := [fixture.specified(_claim, {"volumeName": "nfs"}), _volume({"persistentVolumeReclaimPolicy": "Retain"})]
	fixture.findings([_claim], [fixture.bystander], live) == []
}

test_the_default_class_counts if {
	classless := json.remove(_claim, ["spec/storageClassName"])
	_removing([classless], [fixture.annotated(_retaining, "storageclass.kubernetes.io/is-default-class", "true")]) == []
	count(_removing([classless], [_retaining])) == 1
}

_shop := fixture.new("v1", "Namespace", "shop", {})

_in_shop(item) := object.union(item, {"metadata": {"namespace": "shop"}})

test_a_namespace_stands_for_its_claims_whatever_their_markers if {
	kept := fixture.annotated(_in_shop(_claim), "kustomize.toolkit.fluxcd.io/prune", "disabled")
	every claim in [kept, _in_shop(_claim)] {
		[finding] := _removing([_shop, claim], [])
		finding.resource.kind == "Namespace"
	}
}

test_a_namespace_counts_only_its_own_claims if {
	fixture.rules([_shop], [fixture.bystander], [_in_shop(_claim)]) == [rule]
	_removing([_shop], [_claim]) == []
}

test_a_crd_with_instances if {
	crd := fixture.crd({"type": "object"})
	[finding] := _removing([crd, fixture.disk({})], [])
	endswith(finding.message, "with Disk/default/one")
	fixture.rules([crd], [fixture.bystander], [fixture.disk({})]) == [rule]
	_removing([crd], []) == []
}

_stateful(app, when_deleted) := fixture.specified(fixture.workload("StatefulSet", app), {
	"persistentVolumeClaimRetentionPolicy": {"whenDeleted": when_deleted},
	"volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": fixture.claim_spec("1Gi")}],
})

test_a_stateful_set_that_takes_its_claims if {
	count(_removing([_stateful("web", "Delete")], [])) == 1
	_removing([_stateful("web", "Retain")], []) == []
}

test_recreating_deletes_too if {
	forced := fixture.annotated(_stateful("store", "Retain"), "argocd.argoproj.io/sync-options", "Force=true")
	fixture.rules([_stateful("web", "Delete")], [forced], []) == [rule]
	fixture.quiet([_stateful("web", "Retain")], [forced])
}

test_what_is_not_read_may_still_hold_it if {
	release := fixture.new("helm.toolkit.fluxcd.io/v2", "HelmRelease", "db", {"spec": {}})
	_removing([_claim], [release]) == []
	count(_removing([_claim], [_in_shop(release)])) == 1
	fixture.quiet([_claim], [object.union(_claim, {"metadata": {"name": "${NAME}"}})])
	testing.change(rule, fixture.before(rule), $"{fixture.before(rule)}\nspec: [") == []
}
